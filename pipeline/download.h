#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>

#include <boost/lockfree/spsc_queue.hpp>

#include "io/store.h"
#include "parse/byte_source.h"
#include "pipeline/budget.h"

namespace sluice::pipeline {

// Fetches one file in concurrent ranges on the event loop, and hands them to the workers in order.
// Memory is reserved in file order before a range is asked for, and the file keeps as much of its
// first reservation as it can still use, so the range that is needed next can always be fetched.
class Download {
 public:
  Download(io::EventLoop& loop, io::Downloader& downloader, const io::FileEntry& file,
           const Budget& budget, std::atomic<std::uint64_t>& bytes_read);
  ~Download();

  // The workers' side. It must not be used after `close`.
  std::unique_ptr<parse::ByteSource> make_input();

  // Runs until `close` has been called and no request is left in flight.
  // `on_input` tells the reading side that there is more to read, or a failure to find.
  io::Async<> run(io::Semaphore::Permit& reservation, std::function<void()> on_input);

  void close();

 private:
  class Range;
  class Input;

  void request_ranges(io::Semaphore::Permit& reservation, std::size_t minimum);
  io::Async<> fetch(Range& range);
  void hand_over_finished_ranges();

  io::EventLoop& loop_;
  io::Downloader& downloader_;
  const io::FileEntry& file_;
  std::size_t range_bytes_;
  std::size_t max_ranges_;
  std::atomic<std::uint64_t>& bytes_read_;
  std::function<void()> on_input_;

  // Shared with the workers.
  boost::lockfree::spsc_queue<Range*> ready_;
  std::exception_ptr error_;
  std::atomic<bool> failed_ = false;

  // The event loop's own.
  io::Signal changed_;
  std::deque<std::unique_ptr<Range>> ranges_;  // Asked for and not yet used up, in file order.
  std::size_t handed_over_ = 0;
  std::uint64_t requested_ = 0;
  std::uint64_t consumed_ = 0;
  std::size_t in_flight_ = 0;
  bool closed_ = false;
};

}  // namespace sluice::pipeline
