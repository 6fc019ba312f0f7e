#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "parse/lookahead.h"

namespace sluice::parse::tar {

inline constexpr std::size_t block_bytes = 512;

// Whether `bytes` start with a header whose checksum holds.
bool starts_with_header(std::string_view bytes);

// A ustar, pax or GNU tar file, read from start to end. Its calls may suspend, and throw
// FormatError.
class Archive {
 public:
  explicit Archive(Lookahead& input) : input_(input) {}

  // Passes over the rest of the last member, and returns the name of the next regular file.
  std::optional<std::string> next();

  bool has_passed_over_links() const { return has_passed_over_links_; }  // Or devices.

  // That file's content, until `next` is called again.
  std::unique_ptr<ByteSource> open();

 private:
  class Content;

  // What extension headers say of the member that follows them.
  struct Overrides {
    std::optional<std::string> name;
    std::optional<std::uint64_t> size;
    bool is_sparse = false;
  };

  void skip(std::uint64_t count);
  std::string_view extension(std::uint64_t size);
  void read_pax_records(std::string_view records, Overrides& overrides) const;
  [[noreturn]] void fail(std::string_view fault) const;

  Lookahead& input_;
  std::uint64_t position_ = 0;
  std::uint64_t content_end_ = 0;
  bool is_sparse_ = false;
  bool has_passed_over_links_ = false;
};

}  // namespace sluice::parse::tar
