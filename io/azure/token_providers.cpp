#include "io/azure/token_providers.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "io/azure/certificate.h"
#include "io/azure/replies.h"
#include "io/azure/secrets.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

using http::encode_component;

// A request for a token, and what to say if none comes.
class TokenCall : public http::Call {
 public:
  Role role() const override { return Role::sign_in; }

  Async<AccessToken> fetch(http::Client& client) {
    http::Response response;
    try {
      response = co_await client.perform(*this);
    } catch (const StoreError& error) {
      throw StoreError(Failure::whole_run, fmt::format("{} failed: {}", name(), error.what()),
                       error.is_passing());
    }
    if (!response.ok()) throw refusal(std::move(response));
    auto token = parse_token_reply(response.body, std::time(nullptr));
    if (!token) {
      throw StoreError(Failure::whole_run,
                       fmt::format("the reply to {} holds no token; check {}", name(), address()));
    }
    co_return std::move(*token);
  }

 protected:
  virtual std::string_view name() const = 0;
  virtual std::string_view address() const = 0;
  virtual std::string_view cure() const = 0;

  std::string secret;  // Of the last attempt.

 private:
  StoreError refusal(http::Response response) const {
    if (!secret.empty()) {
      // Before the message is cut short, which could leave half of the secret.
      for (const std::string& form : {secret, encode_component(secret)})
        boost::algorithm::replace_all(response.body, form, "REDACTED");
    }
    const ServiceError error = parse_error(response);
    return {Failure::whole_run,
            fmt::format("{} was refused; {} ({}{}{}{}{})", name(), cure(), response.status,
                        error.code.empty() ? "" : " ", error.code,
                        error.message.empty() ? "" : ": ", error.message),
            http::is_transient(response.status)};
  }
};

// POST {authority}/{tenant}/oauth2/v2.0/token
class EntraCall final : public TokenCall {
 public:
  EntraCall(const ServicePrincipal& principal, std::string scope)
      : principal_(principal), scope_(std::move(scope)) {}

  Async<http::Request> prepare() override {
    http::Request request;
    request.method = "POST";
    request.origin = principal_.authority.origin;
    request.target = fmt::format("{}/{}/oauth2/v2.0/token", principal_.authority.path,
                                 encode_component(principal_.tenant_id));
    request.headers.emplace_back("Content-Type", "application/x-www-form-urlencoded");
    secret = proof_for(request);
    const std::string_view field =
        std::holds_alternative<ClientSecret>(principal_.proof)
            ? "client_secret"
            : "client_assertion_type=urn%3Aietf%3Aparams%3Aoauth%3Aclient-assertion-type%3Ajwt-"
              "bearer&client_assertion";
    form_ = fmt::format("grant_type=client_credentials&client_id={}&scope={}&{}={}",
                        encode_component(principal_.client_id), encode_component(scope_), field,
                        encode_component(secret));
    request.set_body(Content(form_));
    co_return request;
  }

 private:
  std::string proof_for(const http::Request& request) const {
    if (const auto* const shared = std::get_if<ClientSecret>(&principal_.proof))
      return shared->text;
    if (const auto* const own = std::get_if<ClientCertificate>(&principal_.proof)) {
      const std::string url = fmt::format("{}://{}{}", request.origin.tls ? "https" : "http",
                                          request.origin.authority(), request.target);
      return own->certificate->assertion(principal_.client_id, url, own->sends_chain);
    }
    std::string token = boost::algorithm::trim_copy(
        read_secret_file(std::get<FederatedToken>(principal_.proof).file).value_or(""));
    if (token.empty()) {
      throw StoreError(Failure::whole_run,
                       "cannot read a token from the file that AZURE_FEDERATED_TOKEN_FILE names");
    }
    return token;
  }

  std::string_view name() const override { return "sign-in"; }
  std::string_view address() const override { return "AZURE_AUTHORITY_HOST"; }

  std::string_view cure() const override {
    if (std::holds_alternative<ClientSecret>(principal_.proof))
      return "check AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET";
    if (std::holds_alternative<ClientCertificate>(principal_.proof)) {
      return "check AZURE_TENANT_ID and AZURE_CLIENT_ID, and that the certificate in "
             "AZURE_CLIENT_CERTIFICATE_PATH is in date and registered for the application";
    }
    return "check AZURE_TENANT_ID and AZURE_CLIENT_ID, and that the application has a federated "
           "credential for the token in AZURE_FEDERATED_TOKEN_FILE";
  }

  const ServicePrincipal& principal_;
  std::string scope_;
  std::string form_;
};

// GET {endpoint}?api-version=V&resource=R&client_id=C
class ManagedCall final : public TokenCall {
 public:
  ManagedCall(const ManagedIdentity& identity, const std::string& scope)
      : identity_(identity), resource_(scope.substr(0, scope.rfind("/.default"))) {
    secret = identity.app_service_secret;
  }

  Async<http::Request> prepare() override {
    http::Request request;
    request.method = "GET";
    request.origin = identity_.endpoint.origin;
    const std::string& path = identity_.endpoint.path;
    request.target =
        fmt::format("{}?api-version={}&resource={}", path.empty() ? "/" : path,
                    is_vm() ? "2018-02-01" : "2019-08-01", encode_component(resource_));
    if (!identity_.client_id.empty())
      request.target += "&client_id=" + encode_component(identity_.client_id);
    request.headers.emplace_back(is_vm() ? "Metadata" : "X-IDENTITY-HEADER",
                                 is_vm() ? "true" : secret);
    co_return request;
  }

  // A VM's endpoint gives 404 and 410 while it is being updated.
  bool should_retry(const http::Response& response) override {
    return (is_vm() && (response.status == 404 || response.status == 410)) ||
           TokenCall::should_retry(response);
  }

  // Outside Azure nothing answers, and that should not take minutes to find.
  std::chrono::milliseconds patience() const override {
    return is_vm() ? std::chrono::seconds(5) : TokenCall::patience();
  }

 private:
  bool is_vm() const { return identity_.app_service_secret.empty(); }

  std::string_view name() const override { return "sign-in with a managed identity"; }

  std::string_view address() const override {
    return is_vm() ? "that this is an Azure VM" : "IDENTITY_ENDPOINT";
  }

  std::string_view cure() const override {
    return "check that one is assigned here, and that AZURE_CLIENT_ID names it if it is "
           "user-assigned and is unset if not";
  }

  const ManagedIdentity& identity_;
  std::string resource_;
};

}  // namespace

Async<AccessToken> fetch_token(http::Client& client, const ServicePrincipal& principal,
                               std::string scope) {
  EntraCall call(principal, std::move(scope));
  co_return co_await call.fetch(client);
}

Async<AccessToken> fetch_token(http::Client& client, const ManagedIdentity& identity,
                               std::string scope) {
  ManagedCall call(identity, scope);
  co_return co_await call.fetch(client);
}

}  // namespace sluice::io::azure
