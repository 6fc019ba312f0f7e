#pragma once

#include <memory>

#include "io/async.h"
#include "io/http/rate_limit.h"

namespace sluice::io::http {

// One client's queue for a shared RateLimit. Only the first in the queue holds a booking, so a
// client with hundreds of requests does not keep one with a few waiting behind them all.
class Throttle {
 public:
  Throttle(EventLoop& loop, std::shared_ptr<RateLimit> limit)
      : limit_(std::move(limit)), front_(loop, 1), timer_(loop) {}

  // Throws Cancelled.
  Async<> spend(std::uint64_t units);

  // The most bytes to move at once if their flow is to be even.
  std::size_t slice_bytes() const;

  // How many waits there have been.
  std::uint64_t waits() const { return waits_; }

  void cancel();

 private:
  std::shared_ptr<RateLimit> limit_;
  Semaphore front_;
  boost::asio::steady_timer timer_;
  std::uint64_t waits_ = 0;
  bool cancelled_ = false;
};

}  // namespace sluice::io::http
