#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "parse/read_options.h"

namespace sluice::parse::zip {

struct Member {
  std::string name;
  Extent stored;  // From its local header to whatever follows it in the file.
  std::uint64_t compressed_size = 0;
  std::uint64_t size = 0;
  std::uint32_t crc = 0;
  std::uint16_t method = 0;
  bool is_encrypted = false;
};

// A zip file read by ranges. Its calls may suspend, and throw FormatError.
class Archive {
 public:
  // Reads the directory. `bytes` must outlive the archive's reads.
  Archive(RandomAccess& bytes, const ReadLimits& limits);

  // The regular files, in the order in which they are stored.
  const std::vector<Member>& members() const { return members_; }
  bool has_passed_over_links() const { return has_passed_over_links_; }

  // Ignores letter case, as Office does. Null if there is none.
  const Member* find(std::string_view name) const;

  // Has a member fetched ahead. Call it for each that will be opened, in that order.
  void expect(const Member& member) { bytes_.expect(member.stored); }

  // The member's content. Its size and checksum are verified when its end is read.
  std::unique_ptr<ByteSource> open(const Member& member);

  std::size_t retained_bytes() const { return retained_bytes_; }

 private:
  RandomAccess& bytes_;
  ReadLimits limits_;
  std::vector<Member> members_;
  bool has_passed_over_links_ = false;
  std::size_t retained_bytes_ = 0;
};

}  // namespace sluice::parse::zip
