#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

// Coroutine primitives. Each belongs to one event loop and is used only from its thread.
namespace sluice::io {

template <class T = void>
using Async = boost::asio::awaitable<T>;
using EventLoop = boost::asio::io_context;

// Runs `task` on the loop, perhaps starting at once. An exception that escapes it leaves
// `EventLoop::run`.
void spawn(EventLoop& loop, Async<> task);

// Runs `task` for each index below `count`, up to `width` at a time. After a failure no more are
// started, and the first exception is thrown once the others have ended.
Async<> for_each_index(EventLoop& loop, std::size_t count, std::size_t width,
                       std::function<Async<>(std::size_t)> task);

// Runs `task`, and returns what it threw. A catch block cannot wait, so this is how to clean up.
Async<std::exception_ptr> failure_of(Async<> task);

// Wakes every coroutine that is waiting. Waiters check their condition again.
class Signal {
 public:
  explicit Signal(EventLoop& loop) : timer_(loop, std::chrono::steady_clock::time_point::max()) {}

  Async<> wait();
  void notify() { timer_.cancel(); }

 private:
  boost::asio::steady_timer timer_;
};

// Coroutines that run side by side, and can be waited for.
class Tasks {
 public:
  explicit Tasks(EventLoop& loop) : loop_(loop), ended_(loop) {}

  void start(Async<> task);
  bool has_failed() const { return failure_ != nullptr; }

  // Waits until all have ended, and throws the first failure. It must come before destruction.
  Async<> join();

 private:
  EventLoop& loop_;
  Signal ended_;
  std::size_t running_ = 0;
  std::exception_ptr failure_;
};

// Counts units of anything, bytes or requests, and serves waiters in order of arrival.
class Semaphore {
 public:
  // Units that go back when the permit is destroyed.
  class Permit {
   public:
    Permit() = default;
    Permit(Permit&& other) noexcept
        : owner_(other.owner_), units_(std::exchange(other.units_, 0)) {}
    Permit& operator=(Permit&& other) noexcept;
    ~Permit() { shrink_to(0); }

    std::size_t units() const { return units_; }
    void shrink_to(std::size_t units);
    // Takes more only if they are free and nobody is waiting.
    bool try_grow_to(std::size_t units);

   private:
    friend class Semaphore;
    Permit(Semaphore& owner, std::size_t units) : owner_(&owner), units_(units) {}

    Semaphore* owner_ = nullptr;
    std::size_t units_ = 0;
  };

  Semaphore(EventLoop& loop, std::size_t capacity) : loop_(loop), capacity_(capacity) {}

  // A request for more than the capacity is served when nothing else is held.
  Async<Permit> acquire(std::size_t units);

  void set_capacity(std::size_t capacity);
  bool has_waiters() const { return !waiters_.empty(); }

  // Makes every waiting and future `acquire` throw Cancelled.
  void close();

 private:
  struct Waiter {
    std::size_t units;
    Signal signal;
    bool granted = false;
  };

  bool fits(std::size_t units) const { return held_ == 0 || held_ + units <= capacity_; }
  void serve_waiters();

  EventLoop& loop_;
  std::size_t capacity_;
  std::size_t held_ = 0;
  std::deque<Waiter*> waiters_;
  bool closed_ = false;
};

}  // namespace sluice::io
