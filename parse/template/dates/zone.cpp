#include "parse/template/dates/zone.h"

#include <absl/time/time.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/values/instant.h"
#include "parse/values/text.h"

// The rules are the system's tzdata, which gets updates. The copy inside ICU does not.
namespace sluice::parse::templates {
namespace {

// Its lines "Z NAME ..." are the zones, and "L ZONE NAME" their other names.
constexpr const char* zone_list = "/usr/share/zoneinfo/tzdata.zi";

std::vector<std::string> read_names() {
  std::vector<std::string> names;
  std::ifstream list(zone_list);
  for (std::string line; std::getline(list, line);) {
    if (!line.starts_with("Z ") && !line.starts_with("L ")) continue;
    std::istringstream words(line.substr(2));
    std::string name;
    words >> name;
    if (line.front() == 'L') words >> name;
    // These are meant for New York and Denver, but have no summer time.
    if (name != "EST" && name != "MST") names.push_back(std::move(name));
  }
  return names;
}

// Only a listed name is loaded, since a name may come from a record and is opened as a path.
absl::TimeZone load(std::string_view zone) {
  static const std::vector<std::string> names = read_names();
  if (names.empty()) throw Fault("named time zones need tzdata; install it, or use an offset");
  const auto known = std::ranges::find_if(
      names, [&](std::string_view name) { return values::equals_in_any_case(name, zone); });
  absl::TimeZone rules;
  if (known != names.end() && absl::LoadTimeZone(*known, &rules)) return rules;
  constexpr std::string_view cure = "use a name such as America/New_York, or +05:30";
  const std::vector<std::string_view> all(names.begin(), names.end());
  throw Fault(fmt::format("there is no time zone {}; {}", excerpt(zone),
                          zone.size() > 4 ? suggest(zone, all, cure) : std::string(cure)));
}

}  // namespace

std::int32_t zone_offset(std::string_view zone, std::int64_t seconds) {
  if (zone.empty() || values::equals_in_any_case(zone, "UTC")) return 0;
  if (zone.starts_with('+') || zone.starts_with('-')) {
    const auto parsed = values::parse_instant(fmt::format("1970-01-01T00:00{}", zone), {});
    if (parsed.fault.empty()) return parsed.offset_seconds;
  }
  constexpr std::size_t max_loaded = 1024;
  thread_local std::map<std::string, absl::TimeZone, std::less<>> loaded;
  auto found = loaded.find(zone);
  if (found == loaded.end()) {
    if (loaded.size() == max_loaded) loaded.clear();
    found = loaded.emplace(zone, load(zone)).first;
  }
  return found->second.At(absl::FromUnixSeconds(seconds)).offset;
}

std::int64_t seconds_at_local_time(std::string_view zone, std::int64_t local_seconds) {
  constexpr std::int64_t day = 86'400;
  const std::int32_t before = zone_offset(zone, local_seconds - day);
  const std::int32_t after = zone_offset(zone, local_seconds + day);
  const auto holds = [&](std::int32_t offset) {
    return zone_offset(zone, local_seconds - offset) == offset;
  };
  return local_seconds - (!holds(before) && holds(after) ? after : before);
}

}  // namespace sluice::parse::templates
