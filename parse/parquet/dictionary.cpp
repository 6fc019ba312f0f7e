#include "parse/parquet/dictionary.h"

#include <algorithm>

namespace sluice::parse::parquet {
namespace {

using binary::throw_damage;

constexpr std::size_t length_bytes = 4;
// Past these, the JSON would take much memory and be slower to fetch than to make again.
constexpr std::size_t max_converted_numbers = 1 << 16;
constexpr std::size_t max_converted_bytes = 2 << 20;

// The room that is set aside for a dictionary as JSON. One that needs more stays as it is.
std::size_t room_for_json(const StoredPage& page) {
  const std::size_t size = page.header.uncompressed_bytes;
  if (size > max_converted_bytes) return 0;
  if (page.leaf.width == 0) return size + size / 3 + 256;
  if (page.header.entries > max_converted_numbers) return 0;
  return (page.leaf.value.form == binary::Form::timestamp ? 4 : 3) * size + 256;
}

// The JSON takes the place of the page, whose size is counted already.
std::size_t extra_cost(const StoredPage& page, std::size_t json_bytes) {
  const std::size_t size = page.header.uncompressed_bytes;
  const bool has_offsets = page.leaf.width == 0 || json_bytes > 0;
  return std::max(json_bytes, size) - size +
         (has_offsets ? sizeof(std::uint32_t) * std::min<std::size_t>(page.header.entries, size)
                      : 0);
}

}  // namespace

Dictionary::Dictionary(StoredPage stored, PageMemory& memory)
    : Dictionary(stored, memory, room_for_json(stored)) {}

Dictionary::Dictionary(StoredPage& stored, PageMemory& memory, std::size_t max_json_bytes)
    : SharedPage({stored.leaf, stored.offset, stored.codec, stored.header, std::move(stored.bytes)},
                 memory, extra_cost(stored, max_json_bytes)),
      max_json_bytes_(max_json_bytes) {}

void Dictionary::parse(PaddedBuffer& bytes) {
  const Encoding encoding = header().encoding;
  if ((encoding != Encoding::plain && encoding != Encoding::plain_dictionary) ||
      leaf().physical == Physical::boolean) {
    throw_damage("it is not a kind of dictionary that Parquet has");
  }
  const std::size_t width = leaf().width;
  if (entries() > bytes.size() / (width == 0 ? length_bytes : width)) binary::throw_out_of_bytes();
  values_ = bytes.data();
  if (width == 0) {
    offsets_.resize(entries() + 1);
    binary::ByteReader in(bytes.view());
    for (std::uint32_t& end : std::span(offsets_).subspan(1)) {
      in.take(in.fixed<std::uint32_t>());
      end = static_cast<std::uint32_t>(in.position() - values_);
    }
  }
  if (max_json_bytes_ > 0) convert(bytes);
}

void Dictionary::convert(PaddedBuffer& bytes) {
  PaddedBuffer json;
  json.reserve(max_json_bytes_);
  std::vector<std::uint32_t> offsets(entries() + 1);
  std::size_t size = 0;
  for (std::size_t index = 0; index < entries(); ++index) {
    const std::string_view stored = value(index);
    const std::size_t most = size + binary::max_json_bytes(stored.size());
    if (most > json.capacity()) {
      if (most > 2 * max_json_bytes_ + 4096) return;
      json.set_size(size);
      json.reserve(2 * max_json_bytes_ + 4096);
    }
    const char* const end = binary::write_stored_as(json.data() + size, leaf().value, stored);
    size = static_cast<std::size_t>(end - json.data());
    if (size > max_json_bytes_) return;
    offsets[index + 1] = static_cast<std::uint32_t>(size);
  }
  bytes = std::move(json);
  values_ = bytes.data();
  offsets_ = std::move(offsets);
  holds_json_ = true;
}

inline std::string_view Dictionary::value(std::size_t index) const {
  if (index >= entries()) throw_damage("it refers to a value that its dictionary lacks");
  if (offsets_.empty()) return {values_ + index * leaf().width, leaf().width};
  const std::size_t begin = offsets_[index] + (holds_json_ ? 0 : length_bytes);
  return {values_ + begin, offsets_[index + 1] - begin};
}

void Dictionary::look_up(Runs& indices, std::span<std::string_view> values) const {
  std::string_view* out = values.data();
  indices.take(
      values.size(),
      [&](std::uint32_t index, std::size_t times) { out = std::fill_n(out, times, value(index)); },
      [&](std::uint32_t index) { *out++ = value(index); });
}

}  // namespace sluice::parse::parquet
