#include "tools/lake/call.h"

#include <fmt/core.h>

#include "tools/lake/account.h"
#include "tools/lake/errors.h"
#include "tools/lake/text.h"
#include "tools/lake/url.h"

namespace sluice::lake {

Call::Call(const Request& received, std::string_view account_name)
    : request(received), api(received.port) {
  if (api == Api::proxy) return;
  const auto [encoded_path, encoded_query] = split(request.target, '?');
  raw_path = encoded_path;

  const std::string host = lower_case(header("host"));
  const auto [first_label, domain] = split(host, '.');
  if (is_storage() && (domain.starts_with("dfs.") || domain.starts_with("blob."))) {
    is_path_style = false;
    api = domain.starts_with("dfs.") ? Api::dfs : Api::blob;
  }

  const auto decoded = decode_path(raw_path);
  auto parameters = decode_form(encoded_query);
  if (!decoded || !parameters || !decoded->starts_with('/')) return;
  query = std::move(*parameters);

  std::string_view rest = std::string_view(*decoded).substr(1);
  if (api == Api::identity) {
    path = rest;
    is_valid = true;
    return;
  }
  std::string_view addressed = first_label;
  if (is_path_style) {
    const auto [first, below] = split(rest, '/');
    addressed = first;
    if (first != account_name && (below.starts_with("oauth2/") || below.starts_with("v2.0/"))) {
      api = Api::token;
    } else if (first == "v1" && below.starts_with("workspaces/")) {
      api = Api::logs;
      rest = split(below, '/').second;
    } else {
      rest = below;
    }
  }
  const auto [container_name, inside] = split(rest, '/');
  container = container_name;
  path = api == Api::dfs ? trim_slashes(inside) : inside;
  is_valid = !is_storage() || (addressed == account_name && (!container.empty() || path.empty()));
}

std::string_view Call::required_header(std::string_view name) const {
  const std::string_view value = header(name);
  if (value.empty()) throw Refusal{errors::missing_header, {{"HeaderName", std::string(name)}}};
  return value;
}

Level Call::level() const {
  if (container.empty()) return Level::account;
  // Actions work on paths, and a filesystem's root directory is one.
  return path.empty() && parameter("action").empty() ? Level::container : Level::object;
}

Scheme Call::scheme() const {
  if (header("authorization").starts_with("SharedKey ")) return Scheme::shared_key;
  if (header("authorization").starts_with("Bearer ")) return Scheme::bearer;
  return parameter("sig").empty() ? Scheme::none : Scheme::sas;
}

std::string_view Call::range_header() const {
  return api == Api::blob && !header("x-ms-range").empty() ? "x-ms-range" : "range";
}

std::string Call::subject() const {
  if (api == Api::identity) return path;
  std::string_view inside = path;
  if (level() == Level::container) {
    inside = api == Api::dfs ? trim_slashes(parameter("directory")) : parameter("prefix");
  }
  return inside.empty() ? container : fmt::format("{}/{}", container, inside);
}

Properties require_container(const Account& account, const Call& call) {
  if (const auto found = account.folder.properties(call.container + '/')) return *found;
  throw Refusal{call.api == Api::dfs ? errors::filesystem_not_found : errors::container_not_found};
}

void refuse_as_missing(const Account& account, const Call& call) {
  require_container(account, call);
  throw Refusal{call.api == Api::dfs ? errors::path_not_found : errors::blob_not_found};
}

}  // namespace sluice::lake
