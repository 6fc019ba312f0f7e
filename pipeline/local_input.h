#pragma once

#include <atomic>
#include <memory>

#include "io/entry.h"
#include "io/local/file.h"
#include "parse/random_access.h"

namespace sluice::pipeline {

using ByteCounter = std::atomic<std::uint64_t>;

// One version of a local file, read by the workers straight into their chunks. Failures are
// StoreError, with Failure::changed if the file is not the version that was listed, and Cancelled.
class LocalFile final : public parse::RandomAccess {
 public:
  LocalFile(const io::FileEntry& entry, ByteCounter& counter, const std::atomic<bool>& stopping)
      : entry_(entry), counter_(counter), stopping_(stopping) {}

  std::uint64_t size() const override { return entry_.size; }
  std::size_t read_some(std::uint64_t offset, std::span<char> into) override;

  // A read that does not count as progress.
  void peek(std::uint64_t offset, std::span<char> into);

  // Checks that what was read is all of one version.
  void close();

 private:
  const io::FileEntry& entry_;
  io::File file_;
  ByteCounter& counter_;
  const std::atomic<bool>& stopping_;
};

// Whether a read waits until its span is full, or only for a moment.
enum class PipeReads { full, prompt };

// Standard input or a named pipe. A read waits for its bytes, and throws Cancelled on `stopping`.
std::unique_ptr<parse::ByteSource> open_pipe_input(const io::FileEntry& entry, ByteCounter& counter,
                                                   const std::atomic<bool>& stopping,
                                                   PipeReads reads = PipeReads::full);

}  // namespace sluice::pipeline
