#include "io/azure/session.h"

#include <fmt/core.h>

#include "io/azure/refusal.h"
#include "io/azure/replies.h"
#include "io/http/date.h"

namespace sluice::io::azure {
namespace {

// Microsoft's published DFS recordings and OneLake sample use this version, and Azurite accepts it.
constexpr std::string_view api_version = "2021-06-08";
constexpr int max_tokens_refused = 2;
constexpr std::time_t copy_source_seconds = 3600;

void add_query(std::string& target, const std::string& text) {
  target.append(target.find('?') == std::string::npos ? "?" : "&").append(text);
}

void append(http::Pairs& headers, const http::Pairs& more) {
  headers.insert(headers.end(), more.begin(), more.end());
}

}  // namespace

Session::Session(EventLoop& loop, Account account, const Access& access,
                 const Environment& environment)
    : account_(std::move(account)), client_(loop, access.http, environment) {
  if (const auto* const key = std::get_if<SharedKey>(&account_.credential))
    signer_.emplace(key->key);
  if (const auto* const identity = std::get_if<Identity>(&account_.credential)) {
    tokens_.emplace(loop, client_, *identity, storage_scope);
  }
}

Async<std::optional<http::Pairs>> Session::as_copy_source(std::string path) {
  if (!account_.blob || has_encryption_key()) co_return std::nullopt;
  const http::Url& endpoint = *account_.blob;
  std::string url =
      fmt::format("{}://{}{}/{}", endpoint.origin.tls ? "https" : "http",
                  endpoint.origin.authority(), endpoint.path, http::encode_path(path));
  std::string token;
  if (signer_) {
    add_query(url, read_only_sas(*signer_, signing_name(), path,
                                 std::time(nullptr) + copy_source_seconds));
  } else if (const auto* const sas = std::get_if<Sas>(&account_.credential)) {
    add_query(url, sas->query);
  } else if (tokens_ && !is_public_) {
    token = co_await token_for_reading();
  }
  http::Pairs headers;
  headers.emplace_back("x-ms-copy-source", std::move(url));
  if (!token.empty()) headers.emplace_back("x-ms-copy-source-authorization", "Bearer " + token);
  co_return headers;
}

bool Session::may_see_credentials_of(const Session& source) const {
  if (!account_.blob) return false;
  const http::Origin& origin = account_.blob->origin;
  return is_in_azure(origin) || (source.account_.blob && source.account_.blob->origin == origin);
}

Async<std::string> Session::token_for_reading() {
  try {
    if (account_.sign_in_failure.empty()) co_return co_await tokens_->token();
  } catch (const StoreError& error) {
    if (!account_.identity_is_guess || tokens_->has_had_token()) throw;
    account_.sign_in_failure = error.what();
  }
  co_return std::string();
}

std::string_view Session::signing_name() const {
  const std::string_view name = account_.name;
  return name.ends_with("-secondary") ? name.substr(0, name.rfind('-')) : name;
}

Async<http::Request> Session::Call::prepare() {
  http::Pairs late;
  if (request.late_headers) late = co_await request.late_headers();

  const Account& account = session_.account_;
  if (session_.is_public_ && is_read() && !was_refused_as_public_) tries_as_public_ = true;
  token_.clear();
  if (session_.tokens_ && !is_read()) {
    if (!account.sign_in_failure.empty())
      throw StoreError(Failure::whole_run, account.sign_in_failure);
    token_ = co_await session_.tokens_->token();
  } else if (session_.tokens_ && !tries_as_public_) {
    token_ = co_await session_.token_for_reading();
  }

  const http::Url& endpoint = (request.api == Api::dfs ? account.dfs : account.blob).value();
  const std::string path = endpoint.path + '/' + http::encode_path(request.path);
  http::Request wire{request.method, endpoint.origin, path, request.headers, {}};
  append(wire.headers, late);
  for (const auto& [name, value] : request.query)
    add_query(wire.target, http::encode_component(name) + '=' + http::encode_component(value));
  if (request.method == "PUT" || request.method == "PATCH" || request.method == "POST" ||
      request.body.size() > 0) {
    wire.set_body(request.body);
  }
  if (account.encryption_key && !omits_encryption_key_ &&
      takes_encryption_key(request.method, request.path, request.query, wire.headers)) {
    append(wire.headers, account.encryption_key->headers);
  }
  wire.headers.emplace_back("x-ms-date", http::current_date());
  if (http::find_header(request.headers, "x-ms-version").empty())
    wire.headers.emplace_back("x-ms-version", api_version);
  authorise(wire, path);
  co_return wire;
}

void Session::Call::authorise(http::Request& wire, const std::string& path) const {
  if (!token_.empty()) {
    wire.headers.emplace_back("Authorization", "Bearer " + token_);
  } else if (session_.signer_) {
    const std::string_view name = session_.signing_name();
    const std::string signature = session_.signer_->sign(
        string_to_sign(name, wire.method, path, request.query, wire.headers));
    wire.headers.emplace_back("Authorization", fmt::format("SharedKey {}:{}", name, signature));
  } else if (const auto* const sas = std::get_if<Sas>(&session_.account_.credential)) {
    add_query(wire.target, sas->query);
  }
}

bool Session::Call::should_retry(const http::Response& response) {
  if (session_.account_.identity_is_guess && is_read() && should_switch_identity(response))
    return true;
  // Files with and without the key may lie side by side.
  if (session_.has_encryption_key() && is_read() && !omits_encryption_key_ &&
      error_code(response).ends_with("DoesNotUseCustomerSpecifiedEncryption")) {
    omits_encryption_key_ = true;
    return true;
  }
  // A token can be revoked, or expire on the way.
  if (response.status == 401 && !token_.empty() && tokens_refused_++ < max_tokens_refused) {
    session_.tokens_->discard(token_);
    return true;
  }
  return http::Call::should_retry(response);
}

// Someone else's public container refuses a token and serves a request that has none. If it refuses
// both, the token is sent once more, so that the refusal which is reported is the token's.
bool Session::Call::should_switch_identity(const http::Response& response) {
  if (tries_as_public_) {
    if (http::is_transient(response.status)) return false;
    if (response.ok() || error_code(response) == "BlobNotFound") session_.is_public_ = true;
    was_refused_as_public_ = !session_.is_public_ || asks_for_credentials(response);
    tries_as_public_ = !was_refused_as_public_;
    return was_refused_as_public_;
  }
  if (token_.empty()) return false;
  if (response.ok()) session_.token_has_served_ = true;
  tries_as_public_ = (response.status == 401 || response.status == 403) &&
                     !session_.token_has_served_ && !was_refused_as_public_;
  return tries_as_public_;
}

}  // namespace sluice::io::azure
