#include "engine/archive_progress.h"

#include <fmt/core.h>

namespace sluice::engine {

ArchiveProgress::ArchiveProgress(const Destination& destination, std::string_view identity,
                                 std::string_view etag)
    : destination_(destination), identity_(identity), etag_(etag) {
  // A pipe has no version, and brings other bytes each time.
  while (!etag.empty() &&
         destination.find(identity, etag_of(passes_ + 1)) == Exported::this_version) {
    ++passes_;
  }
}

bool ArchiveProgress::is_left(std::uint64_t member) const {
  return !has_begun() ||
         destination_.find(identity_of(member), etag_of(passes_)) == Exported::this_version;
}

bool ArchiveProgress::lets_source_go() const {
  for (std::uint64_t pass = 1; pass <= passes_; ++pass) {
    if (!destination_.lets_source_go(identity_, etag_of(pass))) return false;
  }
  return true;
}

JournalEntry ArchiveProgress::entry_for_pass(std::uint64_t records, std::uint64_t rejected) const {
  return {std::string(identity_), etag_of(passes_ + 1), records, rejected};
}

JournalEntry ArchiveProgress::entry_for_left(std::uint64_t member) const {
  return {identity_of(member), etag_of(passes_ + 1)};
}

std::string ArchiveProgress::etag_of(std::uint64_t pass) const {
  return fmt::format("{} pass {}", etag_, pass);
}

std::string ArchiveProgress::identity_of(std::uint64_t member) const {
  return fmt::format("{}!/left/{}", identity_, member);
}

}  // namespace sluice::engine
