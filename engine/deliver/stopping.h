#pragma once

#include <chrono>

// How a destination on the network heeds RemoteSettings::stopping.
namespace sluice::engine {

inline constexpr std::chrono::milliseconds stop_check_interval{50};

// How long what is in progress may go on.
inline constexpr std::chrono::seconds stop_grace{3};

}  // namespace sluice::engine
