// The local token services of a virtual machine (IMDS) and of App Service.
#include <algorithm>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"
#include "tools/lake/operations.h"

namespace sluice::lake {
namespace {

Reply json_reply(int status, const boost::json::object& body) {
  const char* reason = status == 200 ? "OK" : status == 401 ? "Unauthorized" : "Bad Request";
  Reply reply{.status = status, .reason = reason, .text = boost::json::serialize(body)};
  reply.set("Content-Type", json_type);
  return reply;
}

Reply imds_failure(std::string_view error, std::string_view description) {
  return json_reply(400, {{"error", error}, {"error_description", description}});
}

Reply app_service_failure(int status, std::string_view message) {
  return json_reply(
      status, {{"statusCode", status}, {"message", message}, {"correlationId", random_uuid()}});
}

bool has_version_from(const Call& call, std::string_view earliest) {
  const std::string_view version = call.parameter("api-version");
  return parse_iso_date(version) && version >= earliest;
}

// Empty if the call names an identity that is not assigned. Only client ids are.
std::string_view chosen_client(const Account& account, const Call& call) {
  for (const char* name : {"object_id", "principal_id", "msi_res_id", "mi_res_id"}) {
    if (!call.parameter(name).empty()) return {};
  }
  if (std::ranges::count(call.query, "client_id", &Field::name) == 0) return account.client_id;
  return account.knows_client(call.parameter("client_id")) ? call.parameter("client_id") : "";
}

// Both services send their numbers as strings.
boost::json::object grant(Account& account, const Call& call, std::string_view client,
                          Audience audience) {
  return {{"access_token", account.grant_token(client, audience)},
          {"client_id", client},
          {"expires_on", std::to_string(now() + account.settings.token_lifetime)},
          {"not_before", std::to_string(now())},
          {"resource", call.parameter("resource")},
          {"token_type", "Bearer"}};
}

}  // namespace

Reply issue_imds_token(Account& account, const Call& call) {
  if (call.header("metadata") != "true" || !call.header("x-forwarded-for").empty()) {
    return imds_failure("invalid_request", "Required metadata header not specified");
  }
  if (!has_version_from(call, "2018-02-01")) {
    return imds_failure("invalid_request", "api-version is missing or invalid");
  }
  const auto audience = audience_of(call.parameter("resource"));
  if (!audience) {
    return imds_failure("invalid_resource", "AADSTS500011: The resource principal was not found.");
  }
  const std::string_view client = chosen_client(account, call);
  if (client.empty()) return imds_failure("invalid_request", "Identity not found");
  boost::json::object body = grant(account, call, client, *audience);
  body["expires_in"] = std::to_string(account.settings.token_lifetime);
  return json_reply(200, body);
}

Reply issue_app_service_token(Account& account, const Call& call) {
  if (call.header("x-identity-header") != account.identity_header) {
    return app_service_failure(401, "The X-IDENTITY-HEADER header is missing or wrong.");
  }
  if (!has_version_from(call, "2019-08-01")) {
    return app_service_failure(400, "api-version is missing or invalid.");
  }
  const auto audience = audience_of(call.parameter("resource"));
  if (!audience) return app_service_failure(400, "The resource was not found.");
  const std::string_view client = chosen_client(account, call);
  if (client.empty()) {
    return app_service_failure(400, "Unable to load the proper Managed Identity.");
  }
  return json_reply(200, grant(account, call, client, *audience));
}

}  // namespace sluice::lake
