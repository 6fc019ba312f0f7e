#include "tools/lake/dates.h"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr const char* http_format = "%a, %d %b %Y %H:%M:%S GMT";
constexpr const char* iso_format = "%Y-%m-%dT%H:%M:%SZ";

std::string print(std::time_t time, const char* format) {
  std::tm parts{};
  gmtime_r(&time, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::optional<std::time_t> parse(const std::string& text, const char* format) {
  std::tm parts{};
  if (strptime(text.c_str(), format, &parts) != text.c_str() + text.size()) return std::nullopt;
  return timegm(&parts);
}

}  // namespace

std::time_t now() {
  return std::time(nullptr);
}

std::string http_date(std::time_t time) {
  // Listings and replies ask for the same second again and again.
  thread_local std::pair<std::time_t, std::string> last;
  if (last.second.empty() || last.first != time) last = {time, print(time, http_format)};
  return last.second;
}

std::optional<std::time_t> parse_http_date(std::string_view text) {
  return parse(std::string(text), http_format);
}

std::string iso_date(std::time_t time) {
  return print(time, iso_format);
}

std::optional<std::time_t> parse_iso_date(std::string_view text) {
  std::string whole_seconds(text);
  if (const auto dot = text.find('.'); dot != std::string_view::npos) {
    whole_seconds.erase(dot, text.find_first_not_of("0123456789", dot + 1) - dot);
  }
  for (const char* format : {iso_format, "%Y-%m-%dT%H:%MZ", "%Y-%m-%d"}) {
    if (const auto time = parse(whole_seconds, format)) return time;
  }
  return std::nullopt;
}

Instant this_instant() {
  return std::chrono::floor<Ticks>(std::chrono::system_clock::now());
}

std::string iso_instant(Instant time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{}.{:07}Z", print(whole.time_since_epoch().count(), "%Y-%m-%dT%H:%M:%S"),
                     (time - whole).count());
}

std::optional<Instant> parse_iso_instant(std::string_view text) {
  const auto whole = parse_iso_date(text);
  std::string fraction(split(split(text, '.').second, 'Z').first);
  fraction.resize(7, '0');
  const auto ticks = parse_number(fraction);
  if (!whole || !ticks) return std::nullopt;
  return Instant(std::chrono::seconds(*whole)) + Ticks(*ticks);
}

}  // namespace sluice::lake
