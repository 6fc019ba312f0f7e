#include "parse/archive/tar.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "parse/format_error.h"

namespace sluice::parse::tar {
namespace {

constexpr std::size_t max_extension_bytes = 1 << 20;
constexpr std::uint64_t max_member_bytes = std::uint64_t{1} << 56;

std::string_view text_field(std::string_view header, std::size_t offset, std::size_t size) {
  const std::string_view field = header.substr(offset, size);
  return field.substr(0, field.find('\0'));
}

std::optional<std::uint64_t> number(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || value > max_member_bytes) return std::nullopt;
  return value;
}

// Octal, or for sizes of 8 GiB and more a big-endian number behind the byte 0x80.
std::optional<std::uint64_t> number_field(std::string_view field) {
  if (!field.starts_with('\x80')) {
    return number(field.substr(std::min(field.find_first_not_of(' '), field.size())), 8);
  }
  std::uint64_t value = 0;
  for (const char byte : field.substr(1)) {
    value = (value << 8) | static_cast<unsigned char>(byte);
    if (value >= max_member_bytes) return std::nullopt;
  }
  return value;
}

std::string name_in(std::string_view header) {
  using namespace std::string_view_literals;
  // GNU's own format keeps times where POSIX has the start of the name.
  const std::string_view prefix =
      header.substr(257, 6) == "ustar\0"sv ? text_field(header, 345, 155) : "";
  return fmt::format("{}{}{}", prefix, prefix.empty() ? "" : "/", text_field(header, 0, 100));
}

}  // namespace

bool starts_with_header(std::string_view bytes) {
  constexpr std::size_t checksum_offset = 148;
  constexpr std::size_t checksum_bytes = 8;
  if (bytes.size() < block_bytes || bytes.substr(0, block_bytes).find('\0') == std::string::npos) {
    return false;
  }
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < block_bytes; ++index) {
    const bool is_checksum = index >= checksum_offset && index < checksum_offset + checksum_bytes;
    sum += is_checksum ? ' ' : static_cast<unsigned char>(bytes[index]);
  }
  return number_field(bytes.substr(checksum_offset, checksum_bytes)) == sum;
}

class Archive::Content final : public ByteSource {
 public:
  explicit Content(Archive& archive) : archive_(archive) {}

  Pulled read(std::span<char> into) override {
    const std::uint64_t left = archive_.content_end_ - archive_.position_;
    const Pulled pulled =
        archive_.input_.read(into.first(std::min<std::uint64_t>(into.size(), left)));
    archive_.position_ += pulled.size;
    if (pulled.ended && pulled.size < left) archive_.fail("is cut short");
    return {pulled.size, pulled.size == left};
  }

 private:
  Archive& archive_;
};

std::optional<std::string> Archive::next() {
  Overrides overrides;
  // Blocks of zeros end an archive. Another may follow, as when two are joined with cat.
  bool may_end = false;
  while (true) {
    skip((content_end_ + block_bytes - 1) / block_bytes * block_bytes - position_);
    const std::string header(input_.need(block_bytes).substr(0, block_bytes));
    if (header.find_first_not_of('\0') == std::string::npos) {
      if (header.size() < block_bytes && may_end) return std::nullopt;
      may_end = true;
      content_end_ = position_ + block_bytes;
      continue;
    }
    if (header.size() < block_bytes) fail("is cut short");
    const auto size = number_field(std::string_view(header).substr(124, 12));
    if (!starts_with_header(header) || !size) fail("has a damaged header");
    may_end = false;
    skip(block_bytes);

    const char kind = header[156];
    content_end_ = position_ + *size;
    if (kind == 'x') {
      read_pax_records(extension(*size), overrides);
    } else if (kind == 'L') {
      overrides.name = text_field(extension(*size), 0, *size);
    } else if (kind != 'g' && kind != 'K') {
      // Links, devices and directories have no content, whatever size they state.
      const bool is_special = kind >= '1' && kind <= '6';
      content_end_ = position_ + (is_special ? 0 : overrides.size.value_or(*size));
      is_sparse_ = overrides.is_sparse || kind == 'S';
      std::string name = overrides.name.value_or(name_in(header));
      if (!is_special && kind != 'D' && kind != 'V' && !name.ends_with('/')) return name;
      if (is_special && kind != '5') has_passed_over_links_ = true;
      overrides = {};
    }
  }
}

std::unique_ptr<ByteSource> Archive::open() {
  if (is_sparse_) throw FormatError("the tar member is stored sparse; pack it without --sparse");
  return std::make_unique<Content>(*this);
}

void Archive::skip(std::uint64_t count) {
  while (count > 0) {
    const std::size_t step = std::min<std::uint64_t>(count, input_.need(1).size());
    if (step == 0) fail("is cut short");
    input_.skip(step);
    position_ += step;
    count -= step;
  }
}

std::string_view Archive::extension(std::uint64_t size) {
  if (size > max_extension_bytes) fail("has a header of more than 1 MiB");
  const std::string_view bytes = input_.need(size);
  if (bytes.size() < size) fail("is cut short");
  return bytes.substr(0, size);
}

// Each record is "LENGTH key=value\n", where the length is that of the whole record.
void Archive::read_pax_records(std::string_view records, Overrides& overrides) const {
  while (!records.empty() && records.front() != '\0') {
    const std::size_t length = number(records, 10).value_or(0);
    const std::size_t key = records.find(' ') + 1;
    if (key == 0 || length <= key || length > records.size()) fail("has a damaged header");
    const std::string_view record = records.substr(key, length - key - 1);
    records.remove_prefix(length);
    if (record.starts_with("path=")) overrides.name = record.substr(5);
    if (record.starts_with("size=")) overrides.size = number(record.substr(5), 10);
    if (record.starts_with("GNU.sparse.")) overrides.is_sparse = true;
  }
}

void Archive::fail(std::string_view fault) const {
  throw FormatError(fmt::format(
      "the tar file {} (near byte {}); have the file written or uploaded again", fault, position_));
}

}  // namespace sluice::parse::tar
