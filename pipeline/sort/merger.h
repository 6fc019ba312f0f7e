#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "pipeline/record_buffer.h"
#include "pipeline/sort/run.h"

namespace sluice::pipeline {

// For each source, its place among records with equal keys.
using Ranks = std::span<const std::uint32_t>;
inline constexpr std::uint32_t withdrawn_rank = std::numeric_limits<std::uint32_t>::max();

// The keys from one bound up to, and not including, another.
struct KeyRange {
  std::string from;
  std::optional<std::string> to;
};

// Merges one range of some runs with a loser tree, leaving out the sources that were withdrawn.
class Merger {
 public:
  Merger(std::span<const Run> runs, Ranks ranks, KeyRange range);

  // Null after the last. An entry lasts until the next call.
  const char* next();

  // Adds records until there is a usual buffer's worth. Returns whether there may be more.
  bool fill(RecordBuffer& records, bool with_origins);

  // Gives `take` all the records that are left, a usual buffer's worth at a time.
  void drain(bool with_origins, const std::function<void(const Records&)>& take);

 private:
  // The next entry of a run. Most comparisons need only the start of its key.
  struct Head {
    std::uint64_t high;
    std::uint64_t low;
    const char* entry;
  };

  void advance(std::size_t run);
  bool goes_before(const Head& left, const Head& right) const;
  bool wins_tie(const Head& left, const Head& right) const;
  std::uint32_t play(std::size_t node);

  Ranks ranks_;
  KeyRange range_;
  std::vector<RunCursor> cursors_;
  parse::PaddedBuffer packed_;
  std::vector<Head> heads_;
  std::vector<std::uint32_t> losers_;  // The children of node N are 2N and 2N + 1, then the runs.
  std::uint32_t winner_ = 0;
  bool has_begun_ = false;
  std::uint64_t end_word_;  // The start of the upper bound.
};

}  // namespace sluice::pipeline
