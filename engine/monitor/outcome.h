// What logs, notifications and the state directory say of a run.
#pragma once

#include <string>
#include <string_view>

#include "engine/summary.h"

namespace sluice::engine {

namespace outcomes {

constexpr std::string_view succeeded = "succeeded";
constexpr std::string_view incomplete = "incomplete";  // It reached its end, and left something.
constexpr std::string_view stopped = "stopped";
constexpr std::string_view failed = "failed";  // It threw.
constexpr std::string_view running = "running";
constexpr std::string_view outage = "outage";
constexpr std::string_view killed = "killed";

}  // namespace outcomes

std::string_view outcome_of(const Summary& summary);

// With few enough failures for one line of a log, and no secrets in them.
Summary abridged(Summary summary);

// Redacted, and null if it is empty.
std::string json_text_or_null(const std::string& text);

}  // namespace sluice::engine
