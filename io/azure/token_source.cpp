#include "io/azure/token_source.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "io/azure/replies.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

constexpr std::chrono::seconds pause_after_failed_renewal{10};

class TokenCall final : public http::Call {
 public:
  explicit TokenCall(const ServicePrincipal& principal) : principal_(principal) {}

  Role role() const override { return Role::sign_in; }

  Async<http::Request> prepare() override {
    http::Request request;
    request.method = "POST";
    request.origin = principal_.authority.origin;
    request.target = fmt::format("{}/{}/oauth2/v2.0/token", principal_.authority.path,
                                 http::encode_component(principal_.tenant_id));
    request.headers.emplace_back("Content-Type", "application/x-www-form-urlencoded");
    form_ = fmt::format("grant_type=client_credentials&client_id={}&client_secret={}&scope={}",
                        http::encode_component(principal_.client_id),
                        http::encode_component(principal_.client_secret),
                        http::encode_component("https://storage.azure.com/.default"));
    request.set_body(Content(form_));
    co_return request;
  }

 private:
  const ServicePrincipal& principal_;
  std::string form_;
};

StoreError sign_in_refused(const http::Response& response, const ServicePrincipal& principal) {
  ServiceError error = parse_error(response);
  boost::algorithm::replace_all(error.message, principal.client_secret, "REDACTED");
  return {Failure::whole_run,
          fmt::format("sign-in was refused; check AZURE_TENANT_ID, AZURE_CLIENT_ID and "
                      "AZURE_CLIENT_SECRET ({} {}: {})",
                      response.status, error.code, error.message)};
}

}  // namespace

Async<std::string> TokenSource::token() {
  const auto now = Clock::now();
  if (now >= refresh_at_ && !renewing_) {
    renewing_ = true;
    spawn(loop_, renew());
  }
  if (now >= expires_at_) {
    if (renewing_) co_await renewed_.wait();
    if (failure_) std::rethrow_exception(failure_);
  }
  co_return token_;
}

void TokenSource::discard(std::string_view token) {
  if (token == token_) refresh_at_ = expires_at_ = {};
}

Async<> TokenSource::renew() {
  failure_ = nullptr;
  try {
    const auto asked = Clock::now();
    TokenCall call(principal_);
    const http::Response response = co_await client_.perform(call);
    if (!response.ok()) throw sign_in_refused(response, principal_);
    Token fresh = parse_token(response);
    token_ = std::move(fresh.value);
    refresh_at_ = asked + fresh.refresh_after;
    expires_at_ = asked + fresh.lifetime;
  } catch (const StoreError& error) {
    // Without a token nothing can be read, whichever request happened to ask for it.
    failure_ = std::make_exception_ptr(StoreError(Failure::whole_run, error.what()));
  } catch (const Cancelled&) {
    failure_ = std::current_exception();
  }
  if (failure_) refresh_at_ = std::min(expires_at_, Clock::now() + pause_after_failed_renewal);
  renewing_ = false;
  renewed_.notify();
}

}  // namespace sluice::io::azure
