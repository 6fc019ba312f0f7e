#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace sluice::engine {

enum class Detection : std::uint8_t { listing, log_analytics };

// The options of --follow, as they were typed.
struct FollowSettings {
  bool is_on = false;
  std::optional<std::chrono::milliseconds> poll_interval;
  std::optional<Detection> detection;
  std::string workspace;
  std::string log_analytics_url;
  std::optional<std::chrono::milliseconds> list_interval;
  std::optional<std::chrono::milliseconds> outage_wait;
  std::optional<std::uint64_t> outage_retries;

  std::chrono::milliseconds between_polls() const {
    return poll_interval.value_or(std::chrono::seconds(5));
  }
  std::chrono::milliseconds between_listings() const {
    return list_interval.value_or(std::chrono::hours(1));
  }
  std::chrono::milliseconds between_attempts() const {
    return outage_wait.value_or(std::chrono::seconds(30));
  }

  bool operator==(const FollowSettings&) const = default;
};

}  // namespace sluice::engine
