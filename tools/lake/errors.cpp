#include "tools/lake/errors.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "tools/lake/dates.h"
#include "tools/lake/xml.h"

namespace sluice::lake {

Reply render(const Refusal& refusal, Api api, std::string_view request_id) {
  const Error& error = refusal.error;
  Reply reply{error.status, std::string(error.message), refusal.headers};
  reply.set("x-ms-error-code", error.code);
  if (error.status == errors::not_modified.status) return reply;

  const std::string message =
      fmt::format("{}\nRequestId:{}\nTime:{}", error.message, request_id, iso_date(now()));
  if (api == Api::dfs) {
    const boost::json::object body{{"error", {{"code", error.code}, {"message", message}}}};
    reply.text = boost::json::serialize(body);
    reply.set("Content-Type", json_type);
    return reply;
  }
  pugi::xml_document document;
  const pugi::xml_node root = add_element(document.root(), "Error");
  add_element(root, "Code", error.code);
  add_element(root, "Message", message);
  for (const auto& [name, value] : refusal.details) add_element(root, name.c_str(), value);
  set_xml_body(reply, document);
  return reply;
}

Refusal bad_parameter(std::string_view name, std::string_view value) {
  return {{400, "InvalidQueryParameterValue",
           "Value for one of the query parameters specified in the request URI is invalid."},
          {{"QueryParameterName", std::string(name)}, {"QueryParameterValue", std::string(value)}}};
}

Refusal bad_header(std::string_view name, std::string_view value) {
  return {{400, "InvalidHeaderValue",
           "The value for one of the HTTP headers is not in the correct format."},
          {{"HeaderName", std::string(name)}, {"HeaderValue", std::string(value)}}};
}

Refusal authentication_failed(std::string detail) {
  return {{403, "AuthenticationFailed",
           "Server failed to authenticate the request. Make sure the value of Authorization header "
           "is formed correctly including the signature."},
          {{"AuthenticationErrorDetail", std::move(detail)}}};
}

}  // namespace sluice::lake
