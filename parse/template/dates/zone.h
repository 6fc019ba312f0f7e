#pragma once

#include <cstdint>
#include <string_view>

namespace sluice::parse::templates {

// Seconds east of UTC at that instant. `zone` is an IANA name, an offset such as +05:30, or empty
// for UTC. Throws Fault.
std::int32_t zone_offset(std::string_view zone, std::int64_t seconds);

// The first instant at which the zone's clocks show `local_seconds`. A time that they skip counts
// on from the change. Throws Fault.
std::int64_t seconds_at_local_time(std::string_view zone, std::int64_t local_seconds);

}  // namespace sluice::parse::templates
