#pragma once

#include <cstddef>

#include "parse/read_options.h"

namespace sluice::pipeline {

inline constexpr std::size_t min_memory_bytes = 64 << 20;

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

  // What a file must reserve from `download_bytes` before it starts.
  std::size_t reservation_for(std::uint64_t file_bytes, bool is_local) const;
};

// `set_aside` is memory already in other use. The threads are reduced if they would not fit.
Budget plan_budget(std::size_t memory_bytes, std::size_t set_aside, std::size_t threads);

// The cores that this process may use, by its affinity mask and its container's quota.
std::size_t available_cores();

}  // namespace sluice::pipeline
