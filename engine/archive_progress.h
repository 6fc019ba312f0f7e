#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/destination.h"

namespace sluice::engine {

// What the journal knows of an archive whose members were not all exported. Each pass that exports
// some of them records itself and the members that are left, so the journal grows with the failures
// and not with the archive. docs/journal.md gives the entries.
class ArchiveProgress {
 public:
  ArchiveProgress(const Destination& destination, std::string_view identity, std::string_view etag);

  bool has_begun() const { return passes_ > 0; }
  bool is_left(std::uint64_t member) const;

  // Whether the earlier passes delivered all that they read.
  bool lets_source_go() const;

  JournalEntry entry_for_pass(std::uint64_t records, std::uint64_t rejected) const;
  JournalEntry entry_for_left(std::uint64_t member) const;

 private:
  std::string etag_of(std::uint64_t pass) const;
  std::string identity_of(std::uint64_t member) const;

  const Destination& destination_;
  std::string_view identity_;
  std::string_view etag_;
  std::uint64_t passes_ = 0;
};

}  // namespace sluice::engine
