#pragma once

#include "engine/lookup/readers.h"
#include "engine/lookup/window.h"
#include "engine/transfer/turns.h"

namespace sluice::engine::lookup {

// Reads the files of the source one after the other, and hands their rows to the window. It has a
// worker of its own, since that waits while the window is full.
class Incoming {
 public:
  // `options` and `plan` say how the source is read.
  Incoming(Context& context, io::Store& store, const Options& options, const Plan& plan,
           Window& window);

  // Waits only if many files are ahead of this one. Throws Cancelled.
  io::Async<> add(io::FileEntry file);
  io::Async<> join() { return files_.join(); }
  void cancel();

  Readers& readers() { return readers_; }
  std::uint64_t files_done() const { return files_done_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  class Packer;

  io::Async<> take(io::FileEntry file, std::size_t number, io::Semaphore::Permit place);
  io::Async<> fetch_start(FileStart& start);
  void report(const io::FileEntry& file, const std::exception_ptr& failure);

  Context& context_;
  io::Store& store_;
  Window& window_;
  std::atomic<std::uint64_t> files_done_ = 0;
  pipeline::ByteCounter bytes_read_ = 0;
  Readers readers_;
  io::Semaphore places_;
  Turns turns_;
  std::size_t files_added_ = 0;
  io::Tasks files_;
};

}  // namespace sluice::engine::lookup
