#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parse/random_access.h"
#include "pipeline/sort/entry.h"

namespace sluice::pipeline {

// Entries in order: in memory as they are, or in a spill file as compressed blocks. Its samples
// follow them, so that a run on disk takes next to no memory however long it is.
struct Run {
  // Keys are cut to this length in samples, and so in the bounds that are made from them.
  static constexpr std::size_t max_sample_bytes = 128;

  struct Sample {
    std::string key;
    std::uint64_t offset;   // Of a block that starts with this key.
    std::uint64_t entries;  // From there to the next sample.
  };

  std::vector<Sample> samples() const;

  parse::PaddedBuffer memory;
  std::shared_ptr<parse::Scratch> file;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::size_t sample_bytes = 0;
  std::size_t block_bytes = 0;  // The largest, which a cursor must hold; 0 in memory.
};

struct BlockHeader {
  std::int32_t packed_bytes;
  std::int32_t bytes;
};

class RunWriter {
 public:
  // To memory, for entries that come to exactly `bytes`.
  RunWriter(std::size_t bytes, std::size_t block_bytes);
  // To the end of a file, which nothing else may append to meanwhile.
  RunWriter(std::shared_ptr<parse::Scratch> file, std::size_t block_bytes);

  void add(Entry entry) {
    if (buffer_.size() >= block_end_) [[unlikely]] {
      start_block(entry);
    }
    buffer_.append(entry.bytes());
    ++samples_.back().entries;
  }

  Run finish();

 private:
  void start_block(Entry first);
  void write_block();

  Run run_;
  std::size_t block_bytes_;
  parse::PaddedBuffer buffer_;  // A block, or all of a run that stays in memory.
  std::size_t block_end_ = 0;
  parse::PaddedBuffer packed_;

  std::vector<Run::Sample> samples_;
  std::uint64_t blocks_ = 0;
  std::uint64_t blocks_per_sample_ = 1;
};

// Goes through a run, which must outlive it.
class RunCursor {
 public:
  // Starts at or before the first key that is not below `bound`.
  RunCursor(const Run& run, std::string_view bound);

  // Null after the last. An entry lasts until the next call. `packed` is scratch.
  const char* next(parse::PaddedBuffer& packed) {
    if (at_ == end_ && !read_block(packed)) return nullptr;
    const char* const entry = at_;
    at_ += Entry(entry).bytes().size();
    // The processor cannot follow as many streams as there are runs.
    for (std::size_t ahead = 128; ahead < 448; ahead += 64) __builtin_prefetch(at_ + ahead);
    return entry;
  }

 private:
  bool read_block(parse::PaddedBuffer& packed);

  const Run* run_;
  std::uint64_t offset_;
  BlockHeader header_{};  // Of the block at `offset_`, once one has been read.
  parse::PaddedBuffer block_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace sluice::pipeline
