// The layouts are those of PKWARE's APPNOTE, sections 4.3 and 4.5.3.
#include "parse/archive/zip.h"

#include <algorithm>
#include <utility>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>
#include <isa-l/crc.h>

#include "parse/format_error.h"
#include "parse/layers/compression.h"

namespace sluice::parse::zip {
namespace {

constexpr std::size_t end_record_bytes = 22;
constexpr std::size_t max_comment_bytes = 0xffff;
constexpr std::size_t zip64_locator_bytes = 20;
constexpr std::size_t zip64_end_record_bytes = 56;
constexpr std::size_t entry_bytes = 46;
constexpr std::size_t local_header_bytes = 30;
constexpr std::uint64_t in_zip64_field = 0xffff'ffff;

enum Method { stored = 0, deflate = 8, deflate64 = 9, bzip2 = 12, lzma = 14, zstd = 93, xz = 95 };

[[noreturn]] void fail(std::string_view fault) {
  throw FormatError(fmt::format("{}; have the file written or uploaded again", fault));
}

[[noreturn]] void fail_at(std::uint64_t offset, std::string_view part) {
  fail(fmt::format("the zip file is damaged in {} (near byte {})", part, offset));
}

// The little-endian number of `size` bytes at `offset`.
std::uint64_t number(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint64_t value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), size, offset);
  return value;
}

std::string read_extent(RandomAccess& bytes, Extent extent) {
  std::string copy(extent.size, '\0');
  bytes.read(extent.offset, copy);
  return copy;
}

struct Directory {
  Extent extent;
  std::uint64_t entries;
};

Directory find_directory(RandomAccess& bytes) {
  const std::uint64_t tail_bytes = std::min<std::uint64_t>(
      bytes.size(), zip64_locator_bytes + end_record_bytes + max_comment_bytes);
  const std::uint64_t tail_offset = bytes.size() - tail_bytes;
  const std::string tail = read_extent(bytes, {tail_offset, tail_bytes});
  std::size_t at = tail.size() < end_record_bytes
                       ? std::string::npos
                       : tail.rfind("PK\5\6", tail.size() - end_record_bytes);
  // A comment may hold the signature too.
  while (at != std::string::npos &&
         at + end_record_bytes + number(tail, at + 20, 2) > tail.size()) {
    at = at == 0 ? std::string::npos : tail.rfind("PK\5\6", at - 1);
  }
  if (at == std::string::npos) {
    fail(fmt::format("the zip file is cut short: it ends at byte {} without its directory",
                     bytes.size()));
  }

  Directory directory{{number(tail, at + 16, 4), number(tail, at + 12, 4)},
                      number(tail, at + 10, 2)};
  std::uint64_t disk = number(tail, at + 4, 2);
  std::uint64_t limit = tail_offset + at;
  if (at >= zip64_locator_bytes && tail.compare(at - zip64_locator_bytes, 4, "PK\6\7") == 0) {
    const std::uint64_t offset = number(tail, at - zip64_locator_bytes + 8, 8);
    if (offset > limit || limit - offset < zip64_end_record_bytes) fail_at(limit, "its directory");
    const std::string record = read_extent(bytes, {offset, zip64_end_record_bytes});
    if (!record.starts_with("PK\6\6")) fail_at(offset, "its directory");
    directory = {{number(record, 48, 8), number(record, 40, 8)}, number(record, 32, 8)};
    disk = number(record, 16, 4);
    limit = offset;
  }
  if (disk != 0) {
    throw FormatError("the file is one part of a split zip; join the parts, as with zip -s 0");
  }
  // Bytes between the two would be those of an archive that another was appended to.
  if (directory.extent.offset > limit || directory.extent.size != limit - directory.extent.offset) {
    fail_at(limit, "its directory");
  }
  return directory;
}

// Sizes and offsets that do not fit 32 bits are in an extra field, in this order.
void widen(Member& member, std::string_view extra) {
  while (extra.size() >= 4) {
    std::string_view field = extra.substr(4, number(extra, 2, 2));
    const bool is_zip64 = number(extra, 0, 2) == 1;
    extra.remove_prefix(4 + field.size());
    for (std::uint64_t* const value :
         {&member.size, &member.compressed_size, &member.stored.offset}) {
      if (!is_zip64 || *value != in_zip64_field || field.size() < 8) continue;
      *value = number(field, 0, 8);
      field.remove_prefix(8);
    }
  }
}

bool is_link(std::string_view entry) {
  constexpr std::uint64_t made_on_unix = 3;
  constexpr std::uint64_t symbolic_link = 0xa;
  return number(entry, 5, 1) == made_on_unix && number(entry, 40, 2) >> 12 == symbolic_link;
}

bool is_directory(const Member& member) {
  return member.size == 0 && (member.name.ends_with('/') || member.name.ends_with('\\'));
}

class Verified final : public ByteSource {
 public:
  Verified(std::unique_ptr<ByteSource> content, const Member& member)
      : content_(std::move(content)), left_(member.size), expected_crc_(member.crc) {}

  Pulled read(std::span<char> into) override {
    const Pulled pulled = content_->read(into);
    if (pulled.size > left_ || (pulled.ended && pulled.size < left_)) {
      fail("the zip member does not have the size that the directory gives");
    }
    left_ -= pulled.size;
    crc_ = crc32_gzip_refl(crc_, reinterpret_cast<const unsigned char*>(into.data()), pulled.size);
    if (pulled.ended && crc_ != expected_crc_) fail("the zip member fails its checksum");
    return pulled;
  }

  std::size_t retained_bytes() const override { return content_->retained_bytes(); }

 private:
  std::unique_ptr<ByteSource> content_;
  std::uint64_t left_;
  std::uint32_t expected_crc_;
  std::uint32_t crc_ = 0;
};

std::unique_ptr<ByteSource> decode(std::unique_ptr<ByteSource> data, std::uint16_t method,
                                   std::size_t max_window_bytes) {
  if (method == stored) return data;
  auto input = std::make_unique<Lookahead>(std::move(data));
  if (method == deflate) return decode_deflate(std::move(input));
  if (method == bzip2) return decode_bzip2(std::move(input));
  if (method == zstd) return decode_zstd(std::move(input), max_window_bytes);
  if (method == xz) return decode_xz(std::move(input), max_window_bytes);
  throw FormatError(fmt::format(
      "the zip member is compressed with method {}{}, which Sluice does not read; zip it again "
      "with Deflate",
      method,
      method == deflate64 ? " (Deflate64, as Windows Explorer picks for large files)"
      : method == lzma    ? " (LZMA)"
                          : ""));
}

}  // namespace

Archive::Archive(RandomAccess& bytes, const ReadLimits& limits) : bytes_(bytes), limits_(limits) {
  const Directory directory = find_directory(bytes);
  bytes.expect(directory.extent);
  Lookahead input(stream_of(bytes, directory.extent));
  std::uint64_t entries = 0;
  for (std::uint64_t offset = directory.extent.offset; offset < directory.extent.end(); ++entries) {
    std::string_view entry = input.need(entry_bytes);
    if (entry.size() < entry_bytes || !entry.starts_with("PK\1\2"))
      fail_at(offset, "its directory");
    const std::size_t name_bytes = number(entry, 28, 2);
    const std::size_t extra_bytes = number(entry, 30, 2);
    const std::size_t length = entry_bytes + name_bytes + extra_bytes + number(entry, 32, 2);
    entry = input.need(length);
    if (entry.size() < length) fail_at(offset, "its directory");

    Member member{.name = std::string(entry.substr(entry_bytes, name_bytes)),
                  .stored = {number(entry, 42, 4)},
                  .compressed_size = number(entry, 20, 4),
                  .size = number(entry, 24, 4),
                  .crc = static_cast<std::uint32_t>(number(entry, 16, 4)),
                  .method = static_cast<std::uint16_t>(number(entry, 10, 2)),
                  .is_encrypted = (number(entry, 8, 2) & 1) != 0};
    if (member.name.starts_with('/')) member.name.erase(0, 1);
    widen(member, entry.substr(entry_bytes + name_bytes, extra_bytes));
    if (member.stored.offset > directory.extent.offset) fail_at(offset, "its directory");
    if (is_link(entry)) {
      has_passed_over_links_ = true;
    } else if (!is_directory(member)) {
      retained_bytes_ += 2 * sizeof member + name_bytes;
      members_.push_back(std::move(member));
    }
    if (retained_bytes_ > limits.max_window_bytes) {
      throw FormatError(fmt::format(
          "the zip file lists {} members, and only about {} fit in memory; raise --memory",
          directory.entries, members_.size()));
    }
    input.skip(length);
    offset += length;
  }
  // Without Zip64, some writers let the count wrap.
  if ((entries - directory.entries) % 0x10000 != 0)
    fail_at(directory.extent.end(), "its directory");

  // Each member must end before the next begins, so no bytes can be made to count twice.
  std::ranges::stable_sort(members_, {}, [](const Member& member) { return member.stored.offset; });
  std::uint64_t end = directory.extent.offset;
  for (std::size_t index = members_.size(); index-- > 0;) {
    Extent& stored = members_[index].stored;
    stored.size = std::exchange(end, stored.offset) - stored.offset;
  }
}

const Member* Archive::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      members_, [&](const Member& member) { return boost::algorithm::iequals(member.name, name); });
  return found == members_.end() ? nullptr : &*found;
}

std::unique_ptr<ByteSource> Archive::open(const Member& member) {
  if (member.is_encrypted) {
    throw FormatError("the zip member has a password, which Sluice does not take; unzip it first");
  }
  const Extent& stored = member.stored;
  if (stored.size < local_header_bytes) fail_at(stored.offset, "a member's header");
  const std::string header = read_extent(bytes_, {stored.offset, local_header_bytes});
  const std::uint64_t header_bytes =
      local_header_bytes + number(header, 26, 2) + number(header, 28, 2);
  if (!header.starts_with("PK\3\4") || header_bytes > stored.size ||
      member.compressed_size > stored.size - header_bytes) {
    fail_at(stored.offset, "a member's header");
  }
  auto data = stream_of(bytes_, {stored.offset + header_bytes, member.compressed_size});
  return std::make_unique<Verified>(
      decode(std::move(data), member.method, limits_.max_window_bytes), member);
}

}  // namespace sluice::parse::zip
