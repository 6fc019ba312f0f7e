#include "io/async.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "io/error.h"

namespace sluice::io {

namespace asio = boost::asio;

namespace {

// The indices of one `for_each_index`, which its workers take in turn.
struct Indices {
  Async<> work(const std::function<Async<>(std::size_t)>& task) {
    try {
      while (next < count && !failure) co_await task(next++);
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
    if (--workers == 0) done.notify();
  }

  std::size_t count;
  std::size_t workers;
  Signal done;
  std::size_t next = 0;
  std::exception_ptr failure = nullptr;
};

}  // namespace

void spawn(EventLoop& loop, Async<> task) {
  asio::co_spawn(loop, std::move(task), [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  });
}

Async<> for_each_index(EventLoop& loop, std::size_t count, std::size_t width,
                       std::function<Async<>(std::size_t)> task) {
  Indices indices{count, std::min(count, width), Signal(loop)};
  for (std::size_t left = indices.workers; left > 0; --left) spawn(loop, indices.work(task));
  while (indices.workers > 0) co_await indices.done.wait();
  if (indices.failure) std::rethrow_exception(indices.failure);
}

Async<> Signal::wait() {
  boost::system::error_code cancelled;
  co_await timer_.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
}

Semaphore::Permit& Semaphore::Permit::operator=(Permit&& other) noexcept {
  std::swap(owner_, other.owner_);
  std::swap(units_, other.units_);
  return *this;
}

void Semaphore::Permit::shrink_to(std::size_t units) {
  if (units >= units_) return;
  owner_->held_ -= std::exchange(units_, units) - units;
  owner_->serve_waiters();
}

bool Semaphore::Permit::try_grow_to(std::size_t units) {
  if (units <= units_) return true;
  if (owner_->has_waiters() || !owner_->fits(units - units_)) return false;
  owner_->held_ += units - std::exchange(units_, units);
  return true;
}

Async<Semaphore::Permit> Semaphore::acquire(std::size_t units) {
  if (closed_) throw Cancelled();
  if (waiters_.empty() && fits(units)) {
    held_ += units;
    co_return Permit(*this, units);
  }
  Waiter waiter{units, Signal(loop_)};
  waiters_.push_back(&waiter);
  co_await waiter.signal.wait();
  if (!waiter.granted) throw Cancelled();
  co_return Permit(*this, units);
}

void Semaphore::set_capacity(std::size_t capacity) {
  capacity_ = capacity;
  serve_waiters();
}

void Semaphore::close() {
  closed_ = true;
  for (Waiter* waiter : std::exchange(waiters_, {})) waiter->signal.notify();
}

void Semaphore::serve_waiters() {
  while (!waiters_.empty() && fits(waiters_.front()->units)) {
    Waiter& waiter = *waiters_.front();
    waiters_.pop_front();
    held_ += waiter.units;
    waiter.granted = true;
    waiter.signal.notify();
  }
}

}  // namespace sluice::io
