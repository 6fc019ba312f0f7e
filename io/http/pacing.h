#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <random>

#include "io/http/message.h"

// When to try again and how many requests to have in flight. These are plain decisions with no
// clock or socket; the client carries them out.
namespace sluice::io::http {

bool is_throttling(int status);
bool is_transient(int status);

// The wait that a reply asks for, as a length of time or as a date, or zero.
std::chrono::milliseconds requested_delay(const Response& response);

// The wait before retry number `retry`, counted from 0: exponential, with half of it random so
// that requests which failed together do not return together.
std::chrono::milliseconds backoff_delay(int retry, std::minstd_rand& random);

// Finds the number of concurrent requests that a service and a network can take. It is revised
// once per round, a round being about as many replies as there are requests in flight.
class ConcurrencyLimit {
 public:
  static constexpr std::size_t usual_start = 64;

  explicit ConcurrencyLimit(std::size_t maximum, std::size_t start = usual_start);

  std::size_t value() const { return static_cast<std::size_t>(limit_); }

  // `wanted_more` says that other requests were waiting for their turn.
  void on_reply(std::chrono::steady_clock::duration latency, bool wanted_more);
  void on_throttled();

 private:
  struct Round {
    double replies = 0;
    double throttled = 0;
    double latency_ms = 0;
    bool wanted_more = false;
  };

  void end_round_if_due();
  void follow_latency(double mean_ms, bool wanted_more);

  double maximum_;
  double limit_;
  bool doubling_ = true;
  std::optional<double> baseline_ms_;
  Round round_;
};

}  // namespace sluice::io::http
