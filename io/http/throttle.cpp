#include "io/http/throttle.h"

#include <algorithm>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "io/error.h"

namespace sluice::io::http {

Async<> Throttle::spend(std::uint64_t units) {
  const Semaphore::Permit turn = co_await front_.acquire(1);
  if (cancelled_) throw Cancelled();
  const auto wait = limit_->reserve(RateLimit::Clock::now(), units);
  if (wait.count() == 0) co_return;
  ++waits_;
  // Oversleeping is made good, so fewer and longer sleeps give the same rate.
  timer_.expires_after(std::max<RateLimit::Clock::duration>(wait, RateLimit::slack / 10));
  boost::system::error_code woken;
  co_await timer_.async_wait(boost::asio::redirect_error(boost::asio::use_awaitable, woken));
  if (cancelled_) throw Cancelled();
}

std::size_t Throttle::slice_bytes() const {
  return std::clamp<std::size_t>(limit_->per_second() / 10, 1, 64 << 10);
}

void Throttle::cancel() {
  cancelled_ = true;
  front_.close();
  timer_.cancel();
}

}  // namespace sluice::io::http
