// Entra ID's client-credentials flow.
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "tools/lake/assertion.h"
#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"
#include "tools/lake/operations.h"
#include "tools/lake/url.h"

namespace sluice::lake {
namespace {

Reply json_reply(const boost::json::object& body) {
  Reply reply{.text = boost::json::serialize(body)};
  reply.set("Content-Type", json_type);
  reply.set("Cache-Control", "no-store, no-cache");
  return reply;
}

Reply failure(std::string_view error, int code, std::string_view description) {
  const std::string trace = random_uuid();
  const std::string correlation = random_uuid();
  const std::string timestamp = iso_date(now()).replace(10, 1, " ");
  Reply reply = json_reply(
      {{"error", error},
       {"error_description",
        fmt::format("AADSTS{}: {}\r\nTrace ID: {}\r\nCorrelation ID: {}\r\nTimestamp: {}", code,
                    description, trace, correlation, timestamp)},
       {"error_codes", boost::json::array(1, code)},
       {"timestamp", timestamp},
       {"trace_id", trace},
       {"correlation_id", correlation}});
  const bool is_unauthorized = error == "invalid_client";
  reply.status = is_unauthorized ? 401 : 400;
  reply.reason = is_unauthorized ? "Unauthorized" : "Bad Request";
  return reply;
}

Reply unknown_tenant(std::string_view error, const Call& call) {
  return failure(error, 90002, fmt::format("Tenant '{}' not found.", call.container));
}

std::optional<Reply> check_credential(const Account& account, const Call& call,
                                      const Fields& form) {
  const std::string_view secret = value_of(form, "client_secret");
  const std::string_view assertion = value_of(form, "client_assertion");
  if (secret.empty() == assertion.empty()) {
    return failure("invalid_client", 7000218,
                   "The request body must contain either 'client_assertion' or 'client_secret'.");
  }
  if (assertion.empty()) {
    if (secret == account.client_secret) return std::nullopt;
    return failure("invalid_client", 7000215, "Invalid client secret provided.");
  }
  if (value_of(form, "client_assertion_type") !=
      "urn:ietf:params:oauth:client-assertion-type:jwt-bearer") {
    return failure("invalid_request", 900144,
                   "The request body must contain a valid 'client_assertion_type'.");
  }
  const std::string url = fmt::format("https://{}{}", call.header("host"), call.raw_path);
  const auto flaw = find_flaw(account, assertion, value_of(form, "client_id"), url);
  if (!flaw) return std::nullopt;
  return failure("invalid_client", flaw->code, flaw->description);
}

}  // namespace

Reply issue_token(Account& account, const Call& call) {
  if (call.container != account.tenant_id) return unknown_tenant("invalid_request", call);
  const bool is_form = call.header("content-type").starts_with("application/x-www-form-urlencoded");
  const Fields form = is_form ? decode_form(call.request.body).value_or(Fields{}) : Fields{};
  for (const char* name : {"grant_type", "client_id", "scope"}) {
    if (!value_of(form, name).empty()) continue;
    return failure(
        "invalid_request", 900144,
        fmt::format("The request body must contain the following parameter: '{}'.", name));
  }
  if (value_of(form, "grant_type") != "client_credentials") {
    return failure("unsupported_grant_type", 70003, "The app requested an unsupported grant type.");
  }
  const std::string_view client = value_of(form, "client_id");
  if (!account.knows_client(client)) {
    return failure("unauthorized_client", 700016,
                   fmt::format("Application with identifier '{}' was not found.", client));
  }
  if (auto refusal = check_credential(account, call, form)) return std::move(*refusal);
  const std::string_view scope = value_of(form, "scope");
  if (!scope.ends_with("/.default")) {
    return failure("invalid_scope", 1002012,
                   fmt::format("The provided value for scope {} is not valid.", scope));
  }
  const auto audience = audience_of(scope.substr(0, scope.rfind('/')));
  if (!audience) {
    return failure("invalid_resource", 500011,
                   fmt::format("The resource principal named {} was not found.", scope));
  }

  const unsigned lifetime = account.settings.token_lifetime;
  return json_reply({{"token_type", "Bearer"},
                     {"expires_in", lifetime},
                     {"ext_expires_in", lifetime},
                     {"access_token", account.grant_token(client, *audience)}});
}

// Microsoft's identity libraries ask for this before they ask for a token.
Reply describe_tenant(Account& account, const Call& call) {
  if (call.container != account.tenant_id) return unknown_tenant("invalid_tenant", call);
  const std::string tenant = fmt::format("https://{}/{}", call.header("host"), account.tenant_id);
  return json_reply({{"issuer", tenant + "/v2.0"},
                     {"authorization_endpoint", tenant + "/oauth2/v2.0/authorize"},
                     {"token_endpoint", tenant + "/oauth2/v2.0/token"}});
}

}  // namespace sluice::lake
