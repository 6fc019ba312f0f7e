#include "engine/deliver/receiver.h"

#include <algorithm>
#include <array>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "engine/fingerprint.h"
#include "io/error.h"
#include "parse/values/text.h"

namespace sluice::engine {
namespace {

namespace http = io::http;
namespace text = boost::algorithm;
using parse::values::is_control;

constexpr std::size_t shown_reply_bytes = 200;
// Anything shorter is no secret, and hiding it would garble the reply.
constexpr std::size_t min_secret_bytes = 4;

constexpr std::array reserved_headers{"Connection", "Content-Encoding",  "Content-Length", "Expect",
                                      "Host",       "Idempotency-Key",   "Keep-Alive",     "TE",
                                      "Trailer",    "Transfer-Encoding", "Upgrade"};

// A credential may be rotated, whereas any other parameter may choose where pages end up.
bool names_credential(std::string_view parameter) {
  const std::string name =
      text::to_lower_copy(std::string(parameter.substr(0, parameter.find('='))));
  constexpr std::array whole{"auth", "code", "key", "se", "sig", "sp", "st", "sv"};
  constexpr std::array endings{"token",  "secret",  "password", "signature",
                               "apikey", "api_key", "api-key"};
  return std::ranges::count(whole, name) > 0 ||
         std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

std::vector<std::string> split(std::string_view whole, std::string_view separators) {
  std::vector<std::string> pieces;
  text::split(pieces, whole,
              [&](char byte) { return separators.find(byte) != std::string_view::npos; });
  std::erase(pieces, "");
  return pieces;
}

}  // namespace

Receiver::Receiver(std::string_view url, http::Pairs headers, Terms terms) {
  url = url.substr(0, url.find('#'));
  const std::string_view base = url.substr(0, url.find('?'));
  const std::string_view query = url.substr(base.size());
  const auto parsed = http::parse_url(base);
  const auto needs_encoding = [](char byte) { return byte <= ' ' || byte >= '\x7f'; };
  if (!parsed || std::ranges::any_of(query, needs_encoding)) {
    throw io::UsageError(
        fmt::format("{} is not a valid URL; it should look like https://HOST/PATH, with spaces "
                    "and other special characters percent-encoded",
                    terms.subject));
  }
  const std::size_t path_start = base.find('/', base.find("://") + 3);
  request_.method = "POST";
  request_.origin = parsed->origin;
  request_.target = fmt::format(
      "{}{}", path_start == std::string_view::npos ? "/" : base.substr(path_start), query);
  identity_ = name_ = fmt::format("{}://{}{}", parsed->origin.tls ? "https" : "http",
                                  parsed->origin.authority(), parsed->path);
  name_ = io::redact(name_);

  std::vector<std::string> parameters = split(query.substr(query.empty() ? 0 : 1), "&");
  for (const std::string& parameter : parameters) {
    const std::string value = parameter.substr(parameter.find('=') + 1);
    add_secret(parameter);
    add_secret(value);
    add_secret(http::percent_decode(value).value_or(""));
  }
  std::erase_if(parameters, names_credential);
  std::ranges::sort(parameters);
  // Too few digits to give the query away, and enough to tell two apart.
  if (!parameters.empty()) {
    identity_ += '#' + fingerprint({text::join(parameters, "&")}).hex().substr(0, 8);
  }

  for (auto& [name, value] : headers) add_header(std::move(name), std::move(value), terms);
  if (std::string user = parsed->user_and_password; !user.empty()) {
    if (!http::find_header(request_.headers, "Authorization").empty()) {
      throw io::UsageError(fmt::format(
          "{} has a user in its URL, and there is an Authorization header too; drop one",
          terms.subject));
    }
    add_secret(std::string_view(user).substr(user.find(':') + 1));
    if (user.find(':') == std::string::npos) user += ':';
    add_header("Authorization", "Basic " + http::base64_encode(user), terms);
  }
  if (http::find_header(request_.headers, "Content-Type").empty()) {
    request_.headers.emplace_back("Content-Type", "application/json");
  }
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
  // Enough that a secret which starts in what is shown is seen whole.
  request_.reply_excerpt_bytes = shown_reply_bytes + (secrets_.empty() ? 4 : secrets_[0].size());
}

void Receiver::add_header(std::string name, std::string value, const Terms& terms) {
  // What is not a name may well be a misplaced secret, so it is not repeated.
  if (!http::is_header_name(name)) {
    throw io::UsageError(fmt::format(
        "a header's name is empty, or holds a space or another character that it may not; write {}",
        terms.header_usage));
  }
  if (std::ranges::any_of(reserved_headers,
                          [&](const char* own) { return text::iequals(name, own); })) {
    throw io::UsageError(
        fmt::format("the header {} is Sluice's own to set or leave out; drop it", name));
  }
  text::trim(value);
  if (std::ranges::any_of(value, [](char byte) { return is_control(byte) && byte != '\t'; })) {
    throw io::UsageError(fmt::format(
        "the value of the header {} holds a line break or another control character", name));
  }
  add_secret(value);
  // The token of "Bearer token", or one cookie of several.
  for (const std::string& word : split(value, " \t,;\"")) {
    if (word.size() <= std::string_view("Bearer").size()) continue;
    add_secret(word);
    add_secret(std::string_view(word).substr(word.find('=') + 1));
  }
  request_.headers.emplace_back(std::move(name), std::move(value));
}

void Receiver::add_secret(std::string_view secret) {
  if (secret.size() < min_secret_bytes) return;
  // Also as a reply in JSON or a URL would echo it.
  secrets_.emplace_back(secret);
  secrets_.push_back(text::replace_all_copy(std::string(secret), "/", "\\/"));
  secrets_.push_back(http::encode_component(secret));
}

http::Request Receiver::request_for(std::string_view id, std::string_view page) const {
  http::Request request = request_;
  request.headers.emplace_back("Idempotency-Key", id);
  request.set_body(io::Content(page));
  return request;
}

std::string Receiver::describe(const http::Response& response) const {
  // A refusal of a credential may quote any part of it.
  if (response.status == 401 || response.status == 403)
    return fmt::format("status {}", response.status);
  const std::string_view location = response.header("Location");
  std::string_view rest =
      response.status / 100 == 3 ? location.substr(0, location.find('?')) : response.body;
  std::string shown;
  const auto is_next = [&](const std::string& secret) { return rest.starts_with(secret); };
  for (const char* const start = rest.data(); !rest.empty();) {
    const bool is_mid_character = (rest[0] & 0xc0) == 0x80;
    if (static_cast<std::size_t>(rest.data() - start) >= shown_reply_bytes && !is_mid_character)
      break;
    if (const auto secret = std::ranges::find_if(secrets_, is_next); secret != secrets_.end()) {
      shown += "REDACTED";
      rest.remove_prefix(secret->size());
    } else {
      shown += is_control(rest[0]) ? ' ' : rest[0];
      rest.remove_prefix(1);
    }
  }
  text::trim(shown);
  return fmt::format("status {}{}{}", response.status, shown.empty() ? "" : ": ", shown);
}

}  // namespace sluice::engine
