#pragma once

#include <functional>
#include <memory>

#include "io/async.h"

namespace sluice::io {

// Threads for what would hold the event loop up: the disk, hashing and decoding.
class Background {
 public:
  Background(EventLoop& loop, std::size_t threads);
  ~Background();

  // Throws what `work` throws.
  Async<> run(std::function<void()> work);

 private:
  struct Threads;

  EventLoop& loop_;
  std::unique_ptr<Threads> threads_;
};

}  // namespace sluice::io
