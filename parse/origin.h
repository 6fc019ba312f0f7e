#pragma once

#include <cstdint>

namespace sluice::parse {

// Where a record came from. That of a group or a page is its first record's.
struct Origin {
  std::uint32_t source = 0;   // Which document, where several are mixed.
  std::uint32_t records = 1;  // How many a group or a page holds.
  std::uint64_t line = 0;
  std::uint64_t number = 0;  // Among the document's records, rejected and filtered ones too.

  // From a place in a batch to one in the document, given all that lies above the batch.
  void move_below(const Origin& above) {
    source = above.source;
    line += above.line;
    number += above.number;
  }
};

}  // namespace sluice::parse
