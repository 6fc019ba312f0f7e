#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace sluice::pipeline {

// Bounds the memory that files hold between chunks: zstd windows, long records, open pages. None
// of it is known when a file starts, but it grows by little with each chunk. So while the total is
// over the limit, a file that has grown must wait, except for one. That one can always finish and
// free its share, which is why files cannot deadlock each holding half of what they need.
class RetentionGate {
 public:
  class Holder {
   public:
    virtual ~Holder() = default;
    virtual void wake() = 0;
  };

  explicit RetentionGate(std::size_t limit) : limit_(limit) {}

  // If false, the holder is woken when it is worth asking again.
  bool may_grow(const std::shared_ptr<Holder>& holder);

  // These wake other holders, so the caller must hold no lock that `wake` takes.
  void adjust(std::size_t old_bytes, std::size_t new_bytes);
  void leave(const Holder& holder, std::size_t bytes);

 private:
  void reopen(const Holder* leaving);

  std::size_t limit_;
  std::atomic<std::size_t> total_ = 0;
  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  const Holder* exempt_ = nullptr;
  std::vector<std::weak_ptr<Holder>> waiting_;
};

}  // namespace sluice::pipeline
