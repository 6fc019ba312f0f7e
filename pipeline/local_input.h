#pragma once

#include <atomic>
#include <memory>

#include "io/entry.h"
#include "io/local/file.h"
#include "parse/byte_source.h"

namespace sluice::pipeline {

using ByteCounter = std::atomic<std::uint64_t>;

// A range of one version of a local file, read by the workers straight into their chunks.
// Failures are StoreError, with Failure::changed if the file is not the version that was listed.
class LocalInput final : public parse::ByteSource {
 public:
  LocalInput(const io::FileEntry& entry, std::uint64_t begin, std::uint64_t end,
             ByteCounter& counter)
      : entry_(entry), position_(begin), end_(end), counter_(counter) {}

  parse::Pulled read(std::span<char> into) override;

  // For splitting the file: a look at any part of it, and an earlier end for this range.
  std::size_t peek(std::uint64_t offset, std::span<char> into);
  std::uint64_t position() const { return position_; }
  void end_at(std::uint64_t end) { end_ = end; }

 private:
  void require_same_version() const;

  const io::FileEntry& entry_;
  io::File file_;
  std::uint64_t position_;
  std::uint64_t end_;
  ByteCounter& counter_;
};

// Standard input or a named pipe. A read waits for its bytes, and throws Cancelled on `stopping`.
std::unique_ptr<parse::ByteSource> open_pipe_input(const io::FileEntry& entry, ByteCounter& counter,
                                                   const std::atomic<bool>& stopping);

}  // namespace sluice::pipeline
