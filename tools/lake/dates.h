#pragma once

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

}  // namespace sluice::lake
