#include "io/azure/token_reply.h"

#include <algorithm>
#include <charconv>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace sluice::io::azure {
namespace {

namespace json = boost::json;
using Seconds = std::int64_t;

constexpr Seconds longest_life = 86'400;
constexpr Seconds renewal_margin = 300;
// Of a token that has expired by this machine's clock, which is more likely wrong than the
// issuer's.
constexpr Seconds doubtful_life = 60;

// Numbers come as numbers from some issuers and as strings from others.
std::string text_of(const json::object& reply, std::string_view key) {
  const json::value* const value = reply.if_contains(key);
  if (value == nullptr) return {};
  if (value->is_string()) return std::string(value->get_string());
  return value->is_number() ? json::serialize(*value) : "";
}

std::optional<Seconds> to_seconds(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_in_range = number >= 0 && number < 1e15;
  if (error != std::errc() || end != text.data() + text.size() || !is_in_range) return std::nullopt;
  return static_cast<Seconds>(number);
}

// Unix seconds, a date as App Service writes it on Windows or Linux, or an ISO date. Only the Azure
// CLI gives one without an offset, and means local time.
std::optional<Seconds> to_time(std::string text) {
  if (const auto seconds = to_seconds(text)) return seconds;
  if (const std::size_t point = text.find('.'); point != std::string::npos)
    text.erase(point, text.find_first_not_of("0123456789", point + 1) - point);
  for (const char* format : {"%m/%d/%Y %I:%M:%S %p", "%m/%d/%Y %T", "%FT%T", "%F %T"}) {
    std::tm fields{};
    const char* const rest = strptime(text.c_str(), format, &fields);
    if (rest == nullptr) continue;
    fields.tm_isdst = -1;
    if (*rest == '\0') return std::mktime(&fields);
    std::tm zone{};
    if (strptime(rest, " %z", &zone) != nullptr) return timegm(&fields) - zone.tm_gmtoff;
  }
  return std::nullopt;
}

std::optional<Seconds> lifetime_of(const json::object& reply, std::time_t now) {
  const auto stated = to_seconds(text_of(reply, "expires_in"));
  auto end = to_time(text_of(reply, "expires_on"));
  if (!end) end = to_time(text_of(reply, "expiresOn"));
  if (!end) return stated;
  if (*end <= now) return stated.value_or(doubtful_life);
  // A token from a cache may have less left than the life that it was issued with.
  return std::min(*end - now, stated.value_or(longest_life));
}

}  // namespace

std::optional<AccessToken> parse_token_reply(std::string_view text, std::time_t now) {
  json::error_code error;
  const json::value parsed = json::parse(text, error);
  const json::object* const reply = parsed.if_object();
  if (reply == nullptr) return std::nullopt;
  std::string value = text_of(*reply, "access_token");
  if (value.empty()) value = text_of(*reply, "accessToken");
  const auto stated = lifetime_of(*reply, now);
  if (value.empty() || !stated) return std::nullopt;

  const Seconds lifetime = std::min(*stated, longest_life);
  // Five minutes early, or at half the life of a short token.
  const Seconds early = lifetime - std::min(renewal_margin, (lifetime + 1) / 2);
  const Seconds refresh =
      std::min(early, to_seconds(text_of(*reply, "refresh_in")).value_or(early));
  return AccessToken{std::move(value), std::chrono::seconds(lifetime),
                     std::chrono::seconds(refresh)};
}

}  // namespace sluice::io::azure
