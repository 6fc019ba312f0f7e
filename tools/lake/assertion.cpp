#include "tools/lake/assertion.h"

#include <algorithm>
#include <fstream>

#include <boost/json/parse.hpp>

#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

namespace json = boost::json;

constexpr double clock_skew_seconds = 300;

std::optional<std::string> from_base64url(std::string_view text) {
  if (text.find_first_of("+/") != std::string_view::npos) return std::nullopt;
  std::string standard(text);
  std::ranges::replace(standard, '-', '+');
  std::ranges::replace(standard, '_', '/');
  standard.resize((standard.size() + 3) / 4 * 4, '=');
  return from_base64(standard);
}

// Empty unless the segment holds a JSON object.
json::object decode_segment(std::string_view segment) {
  boost::system::error_code error;
  const json::value value = json::parse(from_base64url(segment).value_or(""), error);
  return value.is_object() ? value.get_object() : json::object();
}

std::string_view text_of(const json::object& object, std::string_view name) {
  const json::value* value = object.if_contains(name);
  return value && value->is_string() ? std::string_view(value->get_string()) : "";
}

std::optional<double> time_of(const json::object& claims, std::string_view name) {
  const json::value* value = claims.if_contains(name);
  return value && value->is_number() ? std::optional(value->to_number<double>()) : std::nullopt;
}

bool is_federated_token(const Account& account, std::string_view assertion) {
  std::string token;
  std::ifstream(account.federated_token_file) >> token;
  return !token.empty() && assertion.substr(0, assertion.find_last_not_of("\r\n") + 1) == token;
}

bool names_certificate(const json::object& header, const ClientCertificate& certificate) {
  const bool is_sha256 = header.contains("x5t#S256");
  const auto thumbprint = from_base64url(text_of(header, is_sha256 ? "x5t#S256" : "x5t"));
  return thumbprint && to_base64(*thumbprint) == (is_sha256 ? sha256 : sha1)(certificate.der);
}

std::optional<AssertionFlaw> check_claims(const json::object& claims, std::string_view client,
                                          std::string_view token_url) {
  if (text_of(claims, "aud") != token_url) {
    return {{700023, "Client assertion audience claim does not match Realm issuer."}};
  }
  if (text_of(claims, "iss") != client || text_of(claims, "sub") != client) {
    return {{700021, "Client assertion application identifier doesn't match 'client_id'."}};
  }
  if (text_of(claims, "jti").empty()) return {{50027, "JWT token has no 'jti' claim."}};
  // Microsoft's own library sends iat in place of nbf.
  const auto start = time_of(claims, claims.contains("nbf") ? "nbf" : "iat");
  const auto expiry = time_of(claims, "exp");
  const auto current = static_cast<double>(now());
  if (!start || !expiry || *start > current + clock_skew_seconds || *expiry <= current) {
    return {{700024, "Client assertion is not within its valid time range."}};
  }
  return std::nullopt;
}

}  // namespace

std::optional<AssertionFlaw> find_flaw(const Account& account, std::string_view assertion,
                                       std::string_view client, std::string_view token_url) {
  if (is_federated_token(account, assertion)) return std::nullopt;
  const auto [header_text, rest] = split(assertion, '.');
  const auto [claims_text, signature_text] = split(rest, '.');
  const json::object header = decode_segment(header_text);
  if (!header.contains("x5t") && !header.contains("x5t#S256")) {
    return {{700211, "No matching federated identity record found for presented assertion."}};
  }
  if (!names_certificate(header, account.certificate)) {
    return {{700027, "The certificate used to sign the client assertion is not registered."}};
  }
  const std::string_view algorithm = text_of(header, "alg");
  const auto signature = from_base64url(signature_text);
  if ((algorithm != "RS256" && algorithm != "PS256") || !signature ||
      !account.certificate.has_signed(assertion.substr(0, assertion.rfind('.')), *signature,
                                      algorithm == "PS256")) {
    return {{700027, "Client assertion contains an invalid signature."}};
  }
  return check_claims(decode_segment(claims_text), client, token_url);
}

}  // namespace sluice::lake
