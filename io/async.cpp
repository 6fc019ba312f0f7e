#include "io/async.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "io/error.h"

namespace sluice::io {

namespace asio = boost::asio;

namespace {

Async<> take_indices(std::size_t& next, std::size_t count, const Tasks& others,
                     const std::function<Async<>(std::size_t)>& task) {
  while (next < count && !others.has_failed()) co_await task(next++);
}

}  // namespace

void spawn(EventLoop& loop, Async<> task) {
  asio::co_spawn(loop, std::move(task), [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  });
}

Async<> for_each_index(EventLoop& loop, std::size_t count, std::size_t width,
                       std::function<Async<>(std::size_t)> task) {
  Tasks workers(loop);
  std::size_t next = 0;
  for (std::size_t left = std::min(count, width); left > 0; --left)
    workers.start(take_indices(next, count, workers, task));
  co_await workers.join();
}

Async<std::exception_ptr> failure_of(Async<> task) {
  try {
    co_await std::move(task);
  } catch (...) {
    co_return std::current_exception();
  }
  co_return nullptr;
}

void Tasks::start(Async<> task) {
  ++running_;
  asio::co_spawn(loop_, std::move(task), [this](const std::exception_ptr& error) {
    if (!failure_) failure_ = error;
    if (--running_ == 0) ended_.notify();
  });
}

Async<> Tasks::join() {
  while (running_ > 0) co_await ended_.wait();
  if (failure_) std::rethrow_exception(failure_);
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
