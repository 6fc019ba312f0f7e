#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parse/template/arena.h"
#include "parse/values/instant.h"

// Dates in the formats of moment.js, in English. An offset is in seconds east of UTC.
namespace sluice::parse::templates {

std::string format_date(values::Instant instant, std::int32_t offset, std::string_view format);

// With milliseconds, and with Z if there is no offset.
std::string_view iso_text(values::Instant instant, std::optional<std::int32_t> offset,
                          Arena& arena);

// The rest throw Fault.
values::Instant parse_date(std::string_view text, std::string_view format);
values::Instant instant_after(values::Instant instant, std::int64_t milliseconds);

// These refuse what is surely a mistake, such as Java's yyyy-MM-dd.
void check_format(std::string_view format);
void check_input_format(std::string_view format);

}  // namespace sluice::parse::templates
