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
  {dfs,   "PUT",      container, "resource=filesystem",             "create_container", create_container, "cw", never},
  {dfs,   "PUT",      object,    "resource=file",                   "create",     create_file, "cw", "cw"},
  {dfs,   "PUT",      object,    "resource=directory",              "create_directory", create_directory, "cw", "cw"},
  {dfs,   "PATCH",    object,    "action=append",                   "append",     append_data, "aw", "aw"},
  {dfs,   "PATCH",    object,    "action=flush",                    "flush",      flush_data, "aw", "aw"},
  {dfs,   "PUT",      object,    "",                                "rename",     rename_path, "w", "mw"},
  {dfs,   "PATCH",    object,    "action=setAccessControl",         "set_acl",    set_access_control, never, "op"},
  {dfs,   "POST",     object,    "",                                "lease",      lease_path, "w", "w"},
  {dfs,   "DELETE",   object,    "",                                "delete",     delete_path, "d", "d"},
  {blob,  "PUT",      container, "restype=container",               "create_container", create_container, "cw", never},
  {blob,  "PUT",      object,    "",                                "put_blob",   put_blob, "cw", "cw"},
  {blob,  "PUT",      object,    "comp=block",                      "put_block",  put_block, "w", "w"},
  {blob,  "PUT",      object,    "comp=blocklist",                  "put_block_list", put_block_list, "w", "w"},
  {blob,  "PUT",      object,    "from_url",                        "put_blob_from_url", put_blob, "cw", "cw"},
  {blob,  "PUT",      object,    "comp=block&from_url",             "put_block_from_url", put_block, "w", "w"},
  {blob,  "PUT",      object,    "comp=lease",                      "lease",      lease_path, "w", "w"},
  {blob,  "PUT",      object,    "comp=tier",                       "set_tier",   set_tier, "w", "w"},
  {blob,  "DELETE",   object,    "",                                "delete",     delete_blob, "d", "d"},
  {blob,  "GET",      object,    "",                                "read",       read_path, "r", "r"},
  {blob,  "HEAD",     object,    "",                                "properties", read_path, "r", "r"},
  {blob,  "GET",      container, "restype=container&comp=list",     "list",       list_blobs, "l", "l"},
  {blob,  "GET HEAD", container, "restype=container",               "container",  get_container_properties, "r", never},
  {blob,  "GET",      account,   "comp=list",                       "list_containers", list_blob_containers, "l", never},
  {blob,  "GET HEAD", {},        "restype=account&comp=properties", "account",    get_account_information},
  {token, "POST",     {},        "oauth2/v2.0/token",               "token",      issue_token},
  {token, "GET",      {},        "v2.0/.well-known/openid-configuration", "discovery", describe_tenant},
  {logs,  "POST",     {},        "query",                           "query",      query_logs},
  {identity, "GET",   {},        "metadata/identity/oauth2/token",  "imds_token", issue_imds_token},
  {identity, "GET",   {},        "msi/token",                       "app_service_token", issue_app_service_token},
});
// clang-format on

std::string selector_of(const Call& call) {
  if (!call.is_storage()) return call.path;
  std::string selector;
  for (const char* name : {"restype", "comp", "resource", "action"}) {
    const std::string_view value = call.parameter(name);
    if (!value.empty())
      selector += fmt::format("{}{}={}", selector.empty() ? "" : "&", name, value);
  }
  if (!call.header("x-ms-copy-source").empty())
    selector += selector.empty() ? "from_url" : "&from_url";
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
