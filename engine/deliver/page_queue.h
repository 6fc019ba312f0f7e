#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "engine/deliver/endpoint.h"
#include "engine/fingerprint.h"

namespace sluice::engine {

// What the pages of one series have come to so far.
struct Tally {
  // Under the queue's lock.
  std::uint64_t pending = 0;
  Endpoint::Outcome outcome;

  // On the senders' thread: the id of the refused page that holds the rest back.
  std::optional<std::string> held_by;
};

struct QueuedPage {
  std::string text;
  std::uint32_t records = 0;
  std::shared_ptr<Tally> tally;
  std::optional<Fingerprint> kept_as;  // If an earlier run kept it.
};

enum class Fate { acknowledged, kept, unsent };

// Pages on their way to an endpoint. Each counts against the capacity until it meets its fate.
class PageQueue {
 public:
  // `wake` is called, by the thread that adds a page, if the last `take` found none.
  PageQueue(std::size_t capacity_bytes, std::function<void()> wake)
      : capacity_(capacity_bytes), wake_(std::move(wake)) {}

  // Waits for room. A page larger than the capacity goes alone. Throws Cancelled once closed.
  void add(QueuedPage page);

  // Does not wait.
  std::optional<QueuedPage> take();
  void settle(QueuedPage page, Fate fate);

  // The pages that have not been taken are unsent.
  void close();

  Endpoint::Outcome wait_for(const Tally& tally);

 private:
  void count(const QueuedPage& page, Fate fate);

  std::size_t capacity_;
  std::function<void()> wake_;

  std::mutex turn_;  // Held while waiting for room, so that small pages cannot starve a large one.
  std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable settled_;
  std::deque<QueuedPage> pages_;
  std::size_t held_ = 0;
  std::optional<std::size_t> awaited_level_;
  bool is_watched_ = true;
  bool is_closed_ = false;
};

}  // namespace sluice::engine
