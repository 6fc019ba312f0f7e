#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/options.h"
#include "parse/template/template.h"

// The times that selectors take, as Unix seconds. Each fault is a UsageError.
namespace sluice::engine {

// The run's facts with --timezone as the zone of its dates.
parse::templates::RunFacts in_chosen_zone(parse::templates::RunFacts run, const Options& options);

// The first and the last second of a year, a month or a day, or twice one instant.
struct Period {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// From 2024, 2024-02, 2024-02-29T10, or a date in any usual spelling.
Period parse_period(std::string_view option, const std::string& text,
                    const parse::templates::RunFacts& run);

// The start of such a period, or the time that is an age such as 7d before the run.
std::int64_t parse_moment(std::string_view option, const std::string& text,
                          const parse::templates::RunFacts& run);

// By the zone's clocks: the start of the step that holds `time`, and of the one after it.
std::int64_t start_of_step(std::int64_t time, BackfillStep step, std::string_view zone);
std::int64_t start_of_next_step(std::int64_t time, BackfillStep step, std::string_view zone);

// 2024-02-29T10:30:00Z
std::string utc_text(std::int64_t time);
// The same with milliseconds, for logs.
std::string utc_text(std::chrono::system_clock::time_point time);

}  // namespace sluice::engine
