#include "tools/lake/routes.h"

#include <array>

#include <fmt/core.h>

#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

using enum Api;
using enum Level;

// clang-format off
constexpr auto routes = std::to_array<Route>({
  {dfs,   "GET",      object,    "",                                "read",       read_path, "r", "r"},
  {dfs,   "HEAD",     object,    "",                                "properties", read_path, "r", "r"},
  {dfs,   "HEAD",     object,    "action=getStatus",                "properties", read_path, "r", "r"},
  {dfs,   "HEAD",     object,    "action=getAccessControl",         "acl",        get_access_control, "r", "e"},
  {dfs,   "GET",      container, "resource=filesystem",             "list",       list_paths, "l", "l"},
  {dfs,   "HEAD",     container, "resource=filesystem",             "container",  get_container_properties, "r", never},
  {dfs,   "GET",      account,   "resource=account",                "list_containers", list_filesystems, "l", never},
  {blob,  "GET",      object,    "",                                "read",       read_path, "r", "r"},
  {blob,  "HEAD",     object,    "",                                "properties", read_path, "r", "r"},
  {blob,  "GET",      container, "restype=container&comp=list",     "list",       list_blobs, "l", "l"},
  {blob,  "GET HEAD", container, "restype=container",               "container",  get_container_properties, "r", never},
  {blob,  "GET",      account,   "comp=list",                       "list_containers", list_blob_containers, "l", never},
  {blob,  "GET HEAD", {},        "restype=account&comp=properties", "account",    get_account_information},
  {token, "POST",     {},        "oauth2/v2.0/token",               "token",      issue_token},
  {token, "GET",      {},        "v2.0/.well-known/openid-configuration", "discovery", describe_tenant},
});
// clang-format on

std::string selector_of(const Call& call) {
  if (call.api == token) return call.path;
  std::string selector;
  for (const char* name : {"restype", "comp", "resource", "action"}) {
    const std::string_view value = call.parameter(name);
    if (!value.empty())
      selector += fmt::format("{}{}={}", selector.empty() ? "" : "&", name, value);
  }
  return selector;
}

}  // namespace

const Route* find_route(const Call& call) {
  if (!call.is_valid) return nullptr;
  const std::string selector = selector_of(call);
  for (const Route& route : routes) {
    if (route.api == call.api && route.selector == selector &&
        contains(route.methods, call.request.method) &&
        route.level.value_or(call.level()) == call.level()) {
      return &route;
    }
  }
  return nullptr;
}

Refusal no_route(const Call& call) {
  if (call.request.method != "GET" && call.request.method != "HEAD") {
    return {errors::unsupported_verb};
  }
  const std::string selector = selector_of(call);
  if (call.api != dfs || selector.empty()) return {errors::invalid_uri};
  const auto [name, value] = split(split(selector, '&').first, '=');
  return bad_parameter(name, value);
}

}  // namespace sluice::lake
