#include "tools/lake/dates.h"

#include <array>
#include <utility>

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

}  // namespace sluice::lake
