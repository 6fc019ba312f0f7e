#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include <fmt/format.h>

#include "tools/lake/auth.h"
#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"

namespace sluice::lake {
namespace {

constexpr std::time_t max_clock_skew = 15 * 60;

// The service collates as .NET's en-US does: first without hyphens and with '_' lowest, then by
// where the hyphens are, later ones first.
std::pair<std::string, std::string> collation_key(std::string_view name) {
  std::string letters;
  std::string hyphens;
  for (const char letter : name) {
    hyphens += letter == '-' ? '1' : '0';
    if (letter != '-') letters += letter == '_' ? '\1' : letter;
  }
  return {letters, hyphens};
}

std::string canonical_headers(const Fields& headers) {
  std::map<std::pair<std::string, std::string>, const Field*> sorted;
  for (const Field& header : headers) {
    if (header.name.starts_with("x-ms-") &&
        !sorted.emplace(collation_key(header.name), &header).second) {
      throw bad_header(header.name, header.value);
    }
  }
  std::string text;
  for (const auto& [key, header] : sorted) {
    text += fmt::format("{}:{}\n", header->name, header->value);
  }
  return text;
}

std::string canonical_query(const Fields& query) {
  std::map<std::string_view, std::multiset<std::string_view>> sorted;
  for (const auto& [name, value] : query) sorted[name].insert(value);
  std::string text;
  for (const auto& [name, values] : sorted) {
    text += fmt::format("\n{}:{}", name, fmt::join(values, ","));
  }
  return text;
}

std::string string_to_sign(const Account& account, const Call& call) {
  std::string text = call.request.method + '\n';
  for (const std::string_view name :
       {"content-encoding", "content-language", "content-length", "content-md5", "content-type",
        "date", "if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"}) {
    const std::string_view value = call.header(name);
    const bool is_blank = (name == "content-length" && value == "0") ||
                          (name == "date" && !call.header("x-ms-date").empty());
    text.append(is_blank ? "" : value).append("\n");
  }
  return fmt::format("{}{}/{}{}{}", text, canonical_headers(call.request.headers),
                     account.settings.account, call.raw_path, canonical_query(call.query));
}

}  // namespace

void verify_shared_key(const Account& account, const Call& call) {
  const std::string_view date =
      call.header(call.header("x-ms-date").empty() ? "date" : "x-ms-date");
  const auto sent = parse_http_date(date);
  if (!sent) throw authentication_failed("The Date header in the request is incorrect.");
  if (std::abs(now() - *sent) > max_clock_skew) {
    throw authentication_failed(fmt::format("Request date header too old: '{}'", date));
  }
  const std::string text = string_to_sign(account, call);
  if (call.header("authorization") !=
      fmt::format("SharedKey {}:{}", account.settings.account, hmac_sha256(account.key, text))) {
    throw authentication_failed(
        fmt::format("The MAC signature found in the HTTP request is not the same as any computed "
                    "signature. Server used following string to sign: '{}'.",
                    text));
  }
}

}  // namespace sluice::lake
