#pragma once

#include <cstddef>

#include "parse/read_options.h"

namespace sluice::pipeline {

inline constexpr std::size_t min_memory_bytes = 64 << 20;

// What a run does beyond reading, which needs memory of its own.
struct Demands {
  bool shapes = false;  // Records are rewritten, or need their origins.
  bool sorts = false;
  bool holds_output = false;  // Row groups, compressors, pages on their way.
};

struct SortBudget {
  std::size_t run_bytes = 0;      // What is sorted at a time. There is one more such than threads.
  std::size_t block_bytes = 0;    // What is compressed at a time.
  std::size_t spare_bytes = 0;    // For runs that stay in memory.
  std::size_t range_entries = 0;  // The fewest that are worth merging on a thread of their own.
};

// One memory limit, shared out. Each use has a pool of its own, so that none can starve another.
struct Budget {
  std::size_t threads;
  std::size_t connections;
  std::size_t open_files;  // Files being downloaded or read at one time.

  std::size_t chunk_bytes;    // The text that a worker takes at a time.
  std::size_t batch_bytes;    // The records that it may turn into.
  std::size_t chunks_ahead;   // Chunks that may be finished before their turn.
  std::size_t section_bytes;  // The least that is worth splitting off a local file.

  std::size_t download_bytes;
  std::size_t range_bytes;
  std::size_t listing_bytes;
  std::size_t retained_bytes;  // What files hold between chunks; see RetentionGate.
  parse::ReadLimits limits;

  SortBudget sort;
  std::size_t writer_bytes;    // For each writer of parts.
  std::size_t delivery_bytes;  // For what is on its way to a remote destination.
  std::size_t group_bytes;     // The longest group that stays in memory.

  // What a file must reserve from `download_bytes` before it starts.
  std::size_t reservation_for(std::uint64_t file_bytes, bool is_local) const;
};

// `set_aside` is memory already in other use. The threads are reduced if they would not fit.
Budget plan_budget(std::size_t memory_bytes, std::size_t set_aside, std::size_t threads,
                   Demands demands = {});

// The cores that this process may use, by its affinity mask and its container's quota.
std::size_t available_cores();

}  // namespace sluice::pipeline
