#include "parse/binary/snappy.h"

#include <snappy.h>

#include <algorithm>

#include "parse/binary/byte_reader.h"

namespace sluice::parse::binary {
namespace {

constexpr std::size_t fragment_bytes = 64 << 10;
constexpr std::size_t max_size_bytes = 5;

// Passes a literal or a copy, and returns how much it stands for.
std::size_t pass_element(ByteReader& in) {
  const auto tag = in.fixed<std::uint8_t>();
  std::size_t length = tag >> 2;
  if (const unsigned kind = tag & 3; kind != 0) {
    in.take(std::size_t{1} << (kind - 1));
    return kind == 1 ? 4 + (length & 7) : 1 + length;
  }
  if (length >= 60) {
    const std::string_view stated = in.take(length - 59);
    length = 0;
    std::memcpy(&length, stated.data(), stated.size());
  }
  return in.take(length + 1).size();
}

// The library only decompresses data whole. But its compressor, like most ports of it, treats each
// 64 KiB on its own, so each such fragment can be given to it as if that were all.
class SnappyStream final : public ByteSource {
 public:
  explicit SnappyStream(Lookahead& stored) : stored_(stored) {
    const std::string_view start = stored_.need(max_size_bytes);
    ByteReader in(start);
    left_ = size_ = in.varint();
    stored_.skip(start.size() - in.left());
    plain_.reserve(fragment_bytes);
  }

  Pulled read(std::span<char> into) override {
    std::size_t size = 0;
    while (size < into.size() && (!unread_.empty() || left_ > 0)) {
      if (unread_.empty()) next_fragment();
      const std::size_t copied = unread_.copy(into.data() + size, into.size() - size);
      unread_.remove_prefix(copied);
      size += copied;
    }
    return {size, unread_.empty() && left_ == 0};
  }

  std::size_t retained_bytes() const override { return packed_.capacity() + plain_.capacity(); }

 private:
  void next_fragment() {
    const std::size_t size = std::min<std::uint64_t>(left_, fragment_bytes);
    const std::string_view available = stored_.need(snappy::MaxCompressedLength(size));
    ByteReader in(available);
    try {
      for (std::size_t passed = 0; passed < size;) passed += pass_element(in);
    } catch (const OutOfBytes&) {
      fail();
    }
    const std::string_view elements = available.substr(0, available.size() - in.left());
    const char stated[] = {static_cast<char>(size | 0x80), static_cast<char>(size >> 7 | 0x80),
                           static_cast<char>(size >> 14)};
    packed_.set_size(0);
    packed_.append({stated, sizeof stated});
    packed_.append(elements);
    if (!decompress_snappy(packed_.view(), {plain_.data(), size})) fail();
    stored_.skip(elements.size());
    unread_ = {plain_.data(), size};
    left_ -= size;
  }

  [[noreturn]] void fail() const {
    throw Damage("its snappy data is damaged, or can only be read whole (for that, " +
                 memory_for_window(2 * size_) + ")");
  }

  Lookahead& stored_;
  std::uint64_t size_ = 0;
  std::uint64_t left_ = 0;
  PaddedBuffer packed_;
  PaddedBuffer plain_;
  std::string_view unread_;
};

}  // namespace

std::optional<std::size_t> snappy_size(std::string_view stored) {
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(stored.data(), stored.size(), &size)) return std::nullopt;
  return size;
}

bool decompress_snappy(std::string_view stored, std::span<char> into) {
  return snappy_size(stored) == into.size() &&
         snappy::RawUncompress(stored.data(), stored.size(), into.data());
}

std::unique_ptr<ByteSource> stream_snappy(Lookahead& stored) {
  return std::make_unique<SnappyStream>(stored);
}

}  // namespace sluice::parse::binary
