#include "engine/select/times.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "io/error.h"
#include "parse/calendar_text.h"
#include "parse/template/dates/zone.h"
#include "parse/template/fault.h"

namespace sluice::engine {
namespace {

namespace chrono = std::chrono;
using parse::templates::RunFacts;
using parse::templates::seconds_at_local_time;
using parse::templates::zone_offset;

constexpr std::int64_t hour = 3600;
constexpr std::int64_t day = 24 * hour;

std::int64_t floor_to(std::int64_t time, std::int64_t unit) {
  return time - (time % unit + unit) % unit;
}

std::int64_t start_of_month(std::int64_t local, int months_later) {
  const chrono::year_month_day date(chrono::sys_days(chrono::days(floor_to(local, day) / day)));
  const chrono::sys_days first = (date.year() / date.month() + chrono::months(months_later)) / 1;
  return first.time_since_epoch().count() * day;
}

std::int64_t start_after(std::int64_t time, BackfillStep step, std::string_view zone, int steps) {
  const std::int64_t local = time + zone_offset(zone, time);
  // Hours are counted as they pass, since clocks repeat and skip them.
  if (step == BackfillStep::hour) return time - (local - floor_to(local, hour)) + steps * hour;
  return seconds_at_local_time(zone, step == BackfillStep::day ? floor_to(local, day) + steps * day
                                                               : start_of_month(local, steps));
}

// In `shape`, a 0 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char byte, char wanted) {
    return wanted == '0' ? byte >= '0' && byte <= '9' : byte == wanted;
  });
}

[[noreturn]] void refuse(std::string_view option, std::string_view text, std::string_view fault) {
  throw io::UsageError(fmt::format("{}: '{}' {}", option, text, fault));
}

}  // namespace

RunFacts in_chosen_zone(RunFacts run, const Options& options) {
  run.zone = options.select.timezone;
  try {
    zone_offset(run.zone, 0);
  } catch (const parse::templates::Fault& fault) {
    throw io::UsageError(fmt::format("--timezone: {}", fault.what()));
  }
  return run;
}

Period parse_period(std::string_view option, const std::string& text, const RunFacts& run) {
  const bool is_year = has_shape(text, "0000");
  const bool is_month = has_shape(text, "0000-00") || has_shape(text, "0000/00");
  const bool is_hour = has_shape(text, "0000-00-00T00") || has_shape(text, "0000-00-00 00");
  std::string whole = is_hour ? text + ":00" : text;
  if (is_year || is_month)
    whole = fmt::format("{}-{}-01", text.substr(0, 4), is_year ? "01" : text.substr(5));
  const parse::values::ParsedInstant parsed = parse::values::parse_instant(whole, run.date_order);
  if (!parsed.fault.empty()) refuse(option, text, parsed.fault);

  const std::int64_t written = parsed.instant.seconds;
  constexpr std::int64_t year_1900 = -2'208'988'800;
  constexpr std::int64_t year_2200 = 7'258'118'400;
  if (written < year_1900 || written >= year_2200)
    refuse(option, text, "is not within the years 1900 to 2199");
  const std::string_view zone = parsed.has_zone ? std::string_view() : run.zone;
  const std::int64_t first = seconds_at_local_time(zone, written);
  if (parsed.has_time) return {first, first};
  const std::int64_t end =
      is_year || is_month ? start_of_month(written, is_year ? 12 : 1) : written + day;
  return {first, seconds_at_local_time(zone, end) - 1};
}

std::int64_t parse_moment(std::string_view option, const std::string& text, const RunFacts& run) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const std::string_view unit(end, text.data() + text.size());
  const bool is_age =
      error == std::errc() && !unit.empty() &&
      std::ranges::all_of(unit, [](unsigned char byte) { return std::isalpha(byte); });
  if (!is_age) {
    // --modified-before 2000 could as well be meant as seconds.
    if (has_shape(text, "0000"))
      refuse(option, text, "needs a month, as in 2024-01, or a unit, as in 7d");
    return parse_period(option, text, run).first;
  }
  for (const auto& [name, seconds] : {std::pair<std::string_view, std::int64_t>{"s", 1},
                                      {"min", 60},
                                      {"h", hour},
                                      {"d", day},
                                      {"w", 7 * day}}) {
    if (unit == name) return run.started.seconds - count * seconds;
  }
  refuse(
      option, text,
      "is not an age in s, min, h, d or w; m could be minutes or months, so write 30min or 180d");
}

std::int64_t start_of_step(std::int64_t time, BackfillStep step, std::string_view zone) {
  return start_after(time, step, zone, 0);
}

std::int64_t start_of_next_step(std::int64_t time, BackfillStep step, std::string_view zone) {
  return std::max(start_after(time, step, zone, 1), time + 1);
}

std::string utc_text(std::int64_t time) {
  std::array<char, parse::max_date_bytes + parse::max_time_bytes + 2> text{};
  const std::int64_t midnight = floor_to(time, day);
  char* end = parse::write_date(text.data(), midnight / day);
  *end++ = 'T';
  end = parse::write_time_of_day(end, static_cast<std::uint64_t>(time - midnight) * 1'000'000'000);
  *end++ = 'Z';
  return {text.data(), end};
}

std::string utc_text(std::chrono::system_clock::time_point time) {
  const std::int64_t milliseconds = time.time_since_epoch() / std::chrono::milliseconds(1);
  std::string text = utc_text(milliseconds / 1000);
  return text.insert(text.size() - 1, fmt::format(".{:03}", milliseconds % 1000));
}

}  // namespace sluice::engine
