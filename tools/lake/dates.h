#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace sluice::lake {

std::time_t now();

// Mon, 01 Jan 2024 00:00:00 GMT
std::string http_date(std::time_t time);
std::optional<std::time_t> parse_http_date(std::string_view text);

// 2024-01-01T00:00:00Z; the parser also takes the other forms that a SAS allows.
std::string iso_date(std::time_t time);
std::optional<std::time_t> parse_iso_date(std::string_view text);

// Log Analytics counts in steps of 100 ns: 2024-01-01T00:00:00.1234567Z
using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
using Instant = std::chrono::sys_time<Ticks>;
Instant this_instant();
std::string iso_instant(Instant time);
std::optional<Instant> parse_iso_instant(std::string_view text);

}  // namespace sluice::lake
