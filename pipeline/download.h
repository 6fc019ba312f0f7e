#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "io/store.h"
#include "parse/random_access.h"
#include "pipeline/budget.h"

namespace sluice::pipeline {

// One file in the lake, fetched in concurrent ranges on the event loop while a worker reads it.
// Memory is reserved before a range is asked for, in the order in which the bytes were announced.
// The bytes that the reader is waiting for are fetched in any case, so it can always go on.
class Download final : public parse::RandomAccess {
 public:
  Download(io::EventLoop& loop, io::Downloader& downloader, const io::FileEntry& file,
           const Budget& budget, std::atomic<std::uint64_t>& bytes_read);

  // The reading side: one thread at a time, and none after `close`.
  std::uint64_t size() const override { return file_.size; }
  std::size_t read_some(std::uint64_t offset, std::span<char> into) override;
  void expect(parse::Extent extent) override;
  void forget_before(std::uint64_t offset) override;

  // Runs until `close` has been called and no request is left in flight.
  // `on_input` tells the reading side that there is more to read, or a failure to find.
  io::Async<> run(io::Semaphore::Permit& reservation, std::function<void()> on_input);

  void close();

 private:
  class Sink;

  // Allocated as its bytes arrive and freed once they have been read, so a reservation is resident
  // only when the workers fall behind.
  struct Block {
    std::size_t size;
    std::size_t unread;
    std::unique_ptr<char[]> bytes = nullptr;
    bool is_ready = false;
  };
  using Blocks = std::map<std::uint64_t, Block>;

  // These need the lock.
  Blocks::iterator block_at(std::uint64_t offset);
  Blocks::iterator release(Blocks::iterator block);
  void tell_loop();
  std::optional<parse::Extent> next_range(io::Semaphore::Permit& reservation);
  parse::Extent take_wanted(std::size_t spare_bytes);
  std::size_t gap_at(std::uint64_t offset, std::uint64_t most) const;

  void request_ranges(io::Semaphore::Permit& reservation, std::size_t minimum);
  io::Async<> fetch(parse::Extent range, std::vector<Block*> own);

  io::EventLoop& loop_;
  io::Downloader& downloader_;
  const io::FileEntry& file_;
  std::size_t range_bytes_;
  std::atomic<std::uint64_t>& bytes_read_;
  std::function<void()> on_input_;

  // Shared with the reader.
  std::mutex mutex_;
  std::deque<parse::Extent> expected_;   // Not yet asked for.
  std::optional<parse::Extent> wanted_;  // What the reader is starved of.
  Blocks blocks_;                        // Asked for and not yet used up. They never overlap.
  std::size_t held_bytes_ = 0;
  std::uint64_t consumed_ = 0;
  std::size_t released_since_told_ = 0;
  bool has_news_ = false;
  bool is_loop_told_ = true;
  std::exception_ptr error_;

  // The event loop's own.
  io::Signal changed_;
  std::size_t in_flight_ = 0;
  bool failed_ = false;
  bool closed_ = false;
};

}  // namespace sluice::pipeline
