#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

namespace sluice::io::http {

class Observer;
class RateLimit;

template <class Number>
struct BasicCounts {
  Number requests = 0;
  Number retries = 0;
  Number throttled = 0;
  Number connections = 0;
};

using Counts = BasicCounts<std::uint64_t>;

// Any thread may add to it or read it.
struct Tally : BasicCounts<std::atomic<std::uint64_t>> {
  Counts read() const { return {requests, retries, throttled, connections}; }
};

struct Settings {
  std::size_t max_connections = 256;
  bool adaptive = true;  // Whether to find the best number of connections up to the maximum.
  int max_retries = 12;
  std::chrono::milliseconds timeout{30'000};  // For connecting, and for silence in mid-request.
  std::string ca_file;
  // Null for no limit. Every copy of the settings, and so every client, draws on the same budget.
  std::shared_ptr<RateLimit> byte_rate{};
  std::shared_ptr<RateLimit> request_rate{};
  std::shared_ptr<Tally> tally = std::make_shared<Tally>();  // Shared in the same way.
  std::shared_ptr<Observer> observer{};
};

}  // namespace sluice::io::http
