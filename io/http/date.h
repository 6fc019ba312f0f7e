#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Dates as HTTP writes them: Mon, 01 Jan 2024 00:00:00 GMT
namespace sluice::io::http {

std::string current_date();

// Unix seconds.
std::optional<std::int64_t> parse_date(std::string_view text);

}  // namespace sluice::io::http
