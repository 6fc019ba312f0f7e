#include "pipeline/budget.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <fstream>

namespace sluice::pipeline {
namespace {

// The program, its libraries and stacks, and one listing page being parsed.
constexpr std::size_t base_bytes = 32 << 20;
constexpr std::size_t connection_bytes = 128 << 10;
constexpr std::size_t max_connections = 512;

// A chunk and its records stay in cache from the read to the write.
constexpr std::size_t best_chunk_bytes = 256 << 10;
constexpr std::size_t min_chunk_bytes = 32 << 10;
constexpr std::size_t batch_to_chunk = 8;
// Text, records, and a quarter as much again for their offsets.
constexpr std::size_t footprint_to_chunk = 1 + batch_to_chunk + batch_to_chunk / 4;
// The records twice, and their origins.
constexpr std::size_t shaping_to_chunk = 1 + 2 * batch_to_chunk + batch_to_chunk / 2;

// A run of this size is sorted within the last cache.
constexpr std::size_t best_run_bytes = 32 << 20;

std::size_t descriptor_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : 1024;
}

}  // namespace

std::size_t Budget::reservation_for(std::uint64_t file_bytes, bool is_local) const {
  // A local file needs no buffer. Its reservation only keeps large files from all starting at once,
  // which would put off every commit.
  const std::size_t most =
      is_local ? download_bytes / (threads + 1)
               : std::clamp(download_bytes / (2 * threads), range_bytes, 4 * range_bytes);
  return static_cast<std::size_t>(std::min<std::uint64_t>(file_bytes, most));
}

// The shares add up to 0.6 of what is usable. The rest is for what one file at a time may take: a
// zstd window, and a largest record with its worst-case JSON. Sorting and output take theirs first.
Budget plan_budget(std::size_t memory_bytes, std::size_t set_aside, std::size_t threads,
                   Demands demands) {
  const std::size_t memory = std::max(memory_bytes - set_aside, min_memory_bytes * 3 / 4);
  std::size_t usable = memory - base_bytes;
  const std::size_t output_share = demands.holds_output ? usable / (demands.sorts ? 6 : 4) : 0;
  usable -= output_share;
  // Reading gains nothing from more than a few hundred megabytes, and sorting gains from all.
  const std::size_t sort_share =
      demands.sorts ? usable - std::min(usable * 9 / 20, usable / 4 + (96 << 20)) : 0;
  usable -= sort_share;
  Budget budget{};

  const std::size_t chunk_share =
      usable / (demands.sorts ? 4 : 8) / (demands.shapes ? shaping_to_chunk : footprint_to_chunk);
  budget.threads = std::clamp<std::size_t>(chunk_share / min_chunk_bytes / 3, 1, threads);
  budget.chunks_ahead = 2 * budget.threads;
  budget.chunk_bytes =
      std::min(std::bit_floor(chunk_share / (3 * budget.threads)), best_chunk_bytes);
  budget.batch_bytes = batch_to_chunk * budget.chunk_bytes;
  budget.section_bytes = 16 << 20;

  budget.download_bytes = usable / 5;
  budget.range_bytes =
      std::clamp<std::size_t>(std::bit_floor(budget.download_bytes / 16), 256 << 10, 4 << 20);
  budget.listing_bytes = usable / 12;
  budget.retained_bytes = usable / 12 + output_share * 3 / 4;
  budget.connections = std::max<std::size_t>(
      1, std::min({usable / 10 / connection_bytes, max_connections, descriptor_limit() / 2}));
  budget.open_files = 2 * budget.connections + 2 * budget.threads;

  budget.sort.run_bytes = std::min(sort_share * 3 / 4 / (budget.threads + 1), best_run_bytes);
  // A merge holds a block of each run, so small blocks put off the need for a second merge.
  budget.sort.block_bytes = 16 << 10;
  budget.sort.spare_bytes = sort_share - (budget.threads + 1) * budget.sort.run_bytes;
  budget.sort.range_entries = 50'000;
  budget.writer_bytes = std::min<std::size_t>(output_share / 2 / budget.threads, 128 << 20);
  budget.delivery_bytes = std::max<std::size_t>(output_share / 4, 4 << 20);
  budget.group_bytes = budget.batch_bytes;

  // Offsets within a batch are 32 bits wide, which bounds a record however much memory there is.
  budget.limits.max_record_bytes = std::min<std::size_t>(memory / 64, 512 << 20);
  budget.limits.max_window_bytes = memory / 8;
  return budget;
}

std::size_t available_cores() {
  cpu_set_t allowed;
  std::size_t cores = 1;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    cores = static_cast<std::size_t>(CPU_COUNT(&allowed));
  }
  // With no quota the file starts with "max", and the read fails.
  std::size_t quota = 0;
  std::size_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && quota > 0 && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return cores;
}

}  // namespace sluice::pipeline
