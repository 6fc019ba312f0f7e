#pragma once

#include <string>
#include <string_view>

#include "engine/summary.h"

namespace sluice::engine {

constexpr std::string_view metrics_content_type = "text/plain; version=0.0.4; charset=utf-8";

// In the text format of Prometheus. It holds numbers only, and no name of a file or an account.
std::string metrics_text(const Summary& summary, const Progress& progress);

}  // namespace sluice::engine
