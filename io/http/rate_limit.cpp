#include "io/http/rate_limit.h"

#include <algorithm>

namespace sluice::io::http {

RateLimit::Clock::duration RateLimit::reserve(Clock::time_point now, std::uint64_t units) {
  const std::chrono::duration<double> cost(static_cast<double>(units) /
                                           static_cast<double>(per_second_));
  const std::lock_guard lock(mutex_);
  const Clock::time_point start = std::max(booked_until_, now - slack);
  booked_until_ = start + std::chrono::ceil<Clock::duration>(cost);
  return std::max(start, now) - now;
}

}  // namespace sluice::io::http
