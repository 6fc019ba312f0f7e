#pragma once

#include <functional>
#include <memory>

namespace sluice::parse {

// Runs code that is written as if it could wait for its input, on a stack of its own, so that the
// worker is free while it waits. It may be resumed on another thread each time, so the code must
// hold no lock, no thread-local and no caught exception across a wait.
class Fiber {
 public:
  // Unwinds a fiber that is destroyed before its body has returned. Do not swallow it.
  struct Abandoned {};

  explicit Fiber(std::function<void()> body);
  ~Fiber();

  // Runs the body until it suspends or returns, and says whether it has returned. Throws what the
  // body throws.
  bool resume();

  // Goes back to the caller of `resume` on the innermost fiber.
  static void suspend();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice::parse
