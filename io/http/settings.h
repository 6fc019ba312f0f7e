#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

namespace sluice::io::http {

class RateLimit;

struct Settings {
  std::size_t max_connections = 256;
  bool adaptive = true;  // Whether to find the best number of connections up to the maximum.
  int max_retries = 12;
  std::chrono::milliseconds timeout{30'000};  // For connecting, and for silence in mid-request.
  std::string ca_file;
  // Null for no limit. Every copy of the settings, and so every client, draws on the same budget.
  std::shared_ptr<RateLimit> byte_rate{};
  std::shared_ptr<RateLimit> request_rate{};
};

struct Counts {
  std::uint64_t requests = 0;
  std::uint64_t retries = 0;
  std::uint64_t throttled = 0;
  std::uint64_t connections = 0;
};

inline Counts operator+(const Counts& left, const Counts& right) {
  return {left.requests + right.requests, left.retries + right.retries,
          left.throttled + right.throttled, left.connections + right.connections};
}

}  // namespace sluice::io::http
