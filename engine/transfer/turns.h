#pragma once

#include "io/async.h"

namespace sluice::engine {

// Lets tasks that run side by side do one part of their work in the order of their numbers.
class Turns {
 public:
  explicit Turns(io::EventLoop& loop) : changed_(loop) {}

  // False once one of them has given up.
  io::Async<bool> wait_for(std::size_t number) {
    while (next_ != number && !is_abandoned_) co_await changed_.wait();
    co_return !is_abandoned_;
  }

  void pass_on() {
    ++next_;
    changed_.notify();
  }

  // Runs a task, and if that fails, frees those that would wait for it for ever.
  io::Async<> guard(io::Async<> task) {
    try {
      co_await std::move(task);
    } catch (...) {
      is_abandoned_ = true;
      changed_.notify();
      throw;
    }
  }

 private:
  io::Signal changed_;
  std::size_t next_ = 0;
  bool is_abandoned_ = false;
};

}  // namespace sluice::engine
