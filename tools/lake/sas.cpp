// Account and service shared access signatures, from version 2018-11-09 on.
#include <fmt/core.h>

#include "tools/lake/auth.h"
#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"
#include "tools/lake/text.h"
#include "tools/lake/url.h"

namespace sluice::lake {
namespace {

constexpr std::string_view first_version_with_encryption_scope = "2020-12-06";

bool is_account_sas(const Call& call) {
  return call.parameter("sr").empty();
}

// The named parameters' values, a line each.
std::string lines(const Fields& sas, std::initializer_list<std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) {
    if (name == "ses" && value_of(sas, "sv") < first_version_with_encryption_scope) continue;
    text.append(value_of(sas, name)).append("\n");
  }
  return text;
}

std::string account_string_to_sign(const Account& account, const Fields& sas) {
  return account.settings.account + '\n' +
         lines(sas, {"sp", "ss", "srt", "st", "se", "sip", "spr", "sv", "ses"});
}

// The resource is taken from the request, so a SAS made for another one fails to verify.
std::string signed_resource(const Call& call) {
  const std::string_view kind = call.parameter("sr");
  if (kind == "c" && call.level() != Level::account) return call.container;
  if (kind == "b" && call.level() == Level::object) return call.subject();
  const auto depth = parse_number(call.parameter("sdd"));
  if (kind != "d" || !depth || call.level() == Level::account) {
    throw authentication_failed(
        "The specified signed resource is not allowed for this resource level");
  }
  std::string directory = call.subject();
  std::size_t end = call.container.size();
  for (std::uint64_t level = 0; level < *depth && end < directory.size(); ++level) {
    end = directory.find('/', end + 1);
  }
  return directory.substr(0, end);
}

std::string service_string_to_sign(const Account& account, const Call& call) {
  std::string text =
      fmt::format("{}/blob/{}/{}\n{}", lines(call.query, {"sp", "st", "se"}),
                  account.settings.account, signed_resource(call),
                  lines(call.query, {"si", "sip", "spr", "sv", "sr", "snapshot", "ses", "rscc",
                                     "rscd", "rsce", "rscl", "rsct"}));
  text.pop_back();
  return text;
}

}  // namespace

void verify_sas(const Account& account, const Call& call) {
  const std::string_view start_text = call.parameter("st");
  const std::time_t current = now();
  const auto start = start_text.empty() ? std::optional(current) : parse_iso_date(start_text);
  const auto expiry = parse_iso_date(call.parameter("se"));
  if (!start || !expiry || call.parameter("sv").empty() || call.parameter("sp").empty()) {
    throw authentication_failed("Signature fields not well formed.");
  }
  const std::string text = is_account_sas(call) ? account_string_to_sign(account, call.query)
                                                : service_string_to_sign(account, call);
  if (call.parameter("sig") != hmac_sha256(account.key, text)) {
    throw authentication_failed("Signature did not match. String to sign used was " + text);
  }
  if (*expiry <= *start) {
    throw authentication_failed(
        fmt::format("Signed expiry time [{}] must be after signed start time [{}]",
                    http_date(*expiry), http_date(*start)));
  }
  if (current < *start || current >= *expiry) {
    throw authentication_failed(fmt::format(
        "Signature not valid in the specified time frame: Start [{}] - Expiry [{}] - Current [{}]",
        http_date(*start), http_date(*expiry), http_date(current)));
  }
}

void check_sas_permissions(const Call& call, const Route& route) {
  if (is_account_sas(call)) {
    if (!contains(call.parameter("ss"), "b")) throw Refusal{errors::service_mismatch};
    if (route.level &&
        call.parameter("srt").find(static_cast<char>(*route.level)) == std::string_view::npos) {
      throw Refusal{errors::resource_type_mismatch};
    }
  }
  const std::string_view needed = is_account_sas(call) ? route.account_sas : route.service_sas;
  if (needed == never) throw Refusal{errors::not_authorized};
  if (!needed.empty() && call.parameter("sp").find_first_of(needed) == std::string_view::npos) {
    throw Refusal{errors::permission_mismatch};
  }
}

std::string make_account_sas(const Account& account, std::string_view permissions,
                             std::time_t expiry) {
  const Fields sas{{"sv", "2021-06-08"},     {"ss", "b"},
                   {"srt", "sco"},           {"sp", std::string(permissions)},
                   {"se", iso_date(expiry)}, {"spr", "https"}};
  std::string query;
  for (const auto& [name, value] : sas) query += fmt::format("{}={}&", name, percent_encode(value));
  const std::string signature = hmac_sha256(account.key, account_string_to_sign(account, sas));
  return fmt::format("{}sig={}", query, percent_encode(signature));
}

}  // namespace sluice::lake
