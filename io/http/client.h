#pragma once

#include <memory>
#include <set>

#include "io/async.h"
#include "io/environment.h"
#include "io/http/message.h"
#include "io/http/pacing.h"
#include "io/http/settings.h"

namespace sluice::io::http {

class Pool;
class Throttle;

// One logical request, which may take several attempts.
class Call {
 public:
  enum class Role {
    transfer,  // Waits for its turn, and its latency steers the number of turns.
    query,     // Waits for its turn.
    sign_in,   // Never waits for a turn or a rate limit, since other calls wait for it.
    probe,     // A question that can go unanswered: a short timeout and few attempts.
  };

  virtual ~Call() = default;

  virtual Role role() const = 0;

  // Builds the next attempt afresh, so that its date, token and range are current.
  virtual Async<Request> prepare() = 0;

  virtual BodySink* sink() { return nullptr; }

  // Bytes kept so far. An attempt that adds to them does not count as a failed one.
  virtual std::uint64_t progress() const { return 0; }

  // Asked of every reply.
  virtual bool should_retry(const Response& response) { return is_transient(response.status); }

  // Asked when a request may have arrived and no whole reply came.
  virtual bool may_repeat() const { return true; }

  // Shortens the client's timeout.
  virtual std::chrono::milliseconds patience() const { return std::chrono::milliseconds::max(); }
};

// How a client treats its service. The defaults suit Azure.
struct Manners {
  std::size_t first_connections = ConcurrencyLimit::usual_start;
  // A longer Retry-After is cut down to this.
  std::chrono::seconds longest_pause{120};
  // Whether a Retry-After holds back every request, and not only the one that got it.
  bool pauses_together = false;
};

// Carries calls out with retries, back-off and a limit on concurrency.
class Client {
 public:
  Client(EventLoop& loop, const Settings& settings, const Environment& environment,
         Manners manners = {});
  ~Client();

  // The final reply, whatever its status. Throws StoreError if there was none, or Cancelled.
  Async<Response> perform(Call& call);

  // Throws Cancelled.
  Async<> sleep(std::chrono::milliseconds delay);

  const Settings& settings() const { return settings_; }

  void cancel();

 private:
  // Either a reply or the reason there was none.
  struct Attempt {
    Origin origin;
    std::optional<Response> response;
    TransportError::Kind kind = TransportError::Kind::broken;
    std::string cause;
  };

  Async<Attempt> attempt(Call& call, int number);
  void adapt(Call::Role role, const Response& response, bool was_held_back);
  int retries_allowed(Call::Role role, const Attempt& last) const;
  std::chrono::milliseconds pause_after(const Response& response) const;
  std::uint64_t throttle_waits() const;

  EventLoop& loop_;
  Settings settings_;
  Manners manners_;
  std::unique_ptr<Pool> pool_;
  std::unique_ptr<Throttle> byte_throttle_;
  std::unique_ptr<Throttle> request_throttle_;
  ConcurrencyLimit limit_;
  Semaphore turns_;
  std::set<boost::asio::steady_timer*> sleepers_;
  std::set<Origin> reached_;
  std::minstd_rand random_{std::random_device()()};
  std::chrono::steady_clock::time_point paused_until_;
  std::uint64_t final_replies_ = 0;
  bool cancelled_ = false;
};

}  // namespace sluice::io::http
