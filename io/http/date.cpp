#include "io/http/date.h"

#include <ctime>

#include <fmt/chrono.h>

namespace sluice::io::http {

std::string current_date() {
  return fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(std::time(nullptr)));
}

std::optional<std::int64_t> parse_date(std::string_view text) {
  std::tm fields{};
  if (strptime(std::string(text).c_str(), "%a, %d %b %Y %H:%M:%S GMT", &fields) == nullptr) {
    return std::nullopt;
  }
  return timegm(&fields);
}

}  // namespace sluice::io::http
