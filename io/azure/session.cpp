#include "io/azure/session.h"

#include <fmt/core.h>

#include "io/http/date.h"

namespace sluice::io::azure {
namespace {

// Microsoft's published DFS recordings and OneLake sample use this version, and Azurite accepts it.
constexpr std::string_view api_version = "2021-06-08";
constexpr int max_tokens_refused = 2;

}  // namespace

Session::Session(EventLoop& loop, Account account, const Access& access,
                 const Environment& environment)
    : account_(std::move(account)), client_(loop, access.http, environment) {
  if (const auto* const key = std::get_if<SharedKey>(&account_.credential))
    signer_.emplace(key->key);
  if (const auto* const principal = std::get_if<ServicePrincipal>(&account_.credential)) {
    tokens_.emplace(loop, client_, *principal);
  }
}

Async<http::Request> Session::Call::prepare() {
  if (session_.tokens_) token_ = co_await session_.tokens_->token();

  const Account& account = session_.account_;
  const http::Url& endpoint = (request.api == Api::dfs ? account.dfs : account.blob).value();
  const std::string path = endpoint.path + '/' + http::encode_path(request.path);
  http::Request wire{request.method, endpoint.origin, path, request.headers, {}};
  const auto add_query = [&](const std::string& text) {
    wire.target.append(wire.target.size() == path.size() ? "?" : "&").append(text);
  };
  for (const auto& [name, value] : request.query)
    add_query(name + '=' + http::encode_component(value));
  if (request.method == "PUT" || request.method == "PATCH") wire.set_body(request.body);
  wire.headers.emplace_back("x-ms-date", http::current_date());
  wire.headers.emplace_back("x-ms-version", api_version);

  if (session_.tokens_) {
    wire.headers.emplace_back("Authorization", "Bearer " + token_);
  } else if (session_.signer_) {
    std::string_view name = account.name;
    if (name.ends_with("-secondary")) name = name.substr(0, name.rfind('-'));
    const std::string signature = session_.signer_->sign(
        string_to_sign(name, wire.method, path, request.query, wire.headers));
    wire.headers.emplace_back("Authorization", fmt::format("SharedKey {}:{}", name, signature));
  } else if (const auto* const sas = std::get_if<Sas>(&account.credential)) {
    add_query(sas->query);
  }
  co_return wire;
}

// A token can be revoked, or expire on the way.
bool Session::Call::should_retry(const http::Response& response) {
  if (response.status != 401 || !session_.tokens_ || tokens_refused_++ >= max_tokens_refused) {
    return http::Call::should_retry(response);
  }
  session_.tokens_->discard(token_);
  return true;
}

}  // namespace sluice::io::azure
