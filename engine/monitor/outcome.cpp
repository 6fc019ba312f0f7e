#include "engine/monitor/outcome.h"

#include "io/error.h"
#include "parse/json_text.h"

namespace sluice::engine {

std::string_view outcome_of(const Summary& summary) {
  if (summary.all_delivered()) return outcomes::succeeded;
  return summary.stopped_because.empty() ? outcomes::incomplete : outcomes::stopped;
}

Summary abridged(Summary summary) {
  constexpr std::size_t max_failures = 20;
  if (summary.failures.size() > max_failures) summary.failures.resize(max_failures);
  for (Problem& failure : summary.failures) {
    failure.path = io::redact(std::move(failure.path));
    failure.cause = io::redact(std::move(failure.cause));
  }
  summary.stopped_because = io::redact(std::move(summary.stopped_because));
  return summary;
}

std::string json_text_or_null(const std::string& text) {
  return text.empty() ? "null" : parse::json_string(io::redact(text));
}

}  // namespace sluice::engine
