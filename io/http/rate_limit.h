#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>

namespace sluice::io::http {

// A budget of bytes or requests a second, which any number of threads may share.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;

  // How much idle time is saved up: enough to make good a late timer, and no burst to speak of.
  static constexpr std::chrono::milliseconds slack{50};

  explicit RateLimit(std::uint64_t per_second) : per_second_(per_second) {}

  std::uint64_t per_second() const { return per_second_; }

  // Books `units`, and says how long to wait before using them.
  Clock::duration reserve(Clock::time_point now, std::uint64_t units);

 private:
  std::uint64_t per_second_;
  std::mutex mutex_;
  Clock::time_point booked_until_ = Clock::time_point::min();
};

}  // namespace sluice::io::http
