#include "io/azure/container.h"

#include <fmt/core.h>

#include "io/azure/replies.h"

namespace sluice::io::azure {

using Role = http::Call::Role;

Async<> Container::choose_api() {
  if (api_) co_return;
  const Semaphore::Permit turn = co_await choosing_.acquire(1);
  if (!api_) co_await ask_account();
}

Async<> Container::ask_account() {
  const Account& account = session_.account();
  if (!account.blob || !account.dfs) {
    api_ = account.dfs ? Api::dfs : Api::blob;
    co_return;
  }
  Api chosen = account.preferred;
  StorageRequest account_information{"GET", Api::blob, name_, {}, {}};
  account_information.query.emplace_back("restype", "account");
  account_information.query.emplace_back("comp", "properties");
  try {
    const http::Response response = co_await perform(Role::probe, std::move(account_information));
    // That code comes from a firewall, which may let in only the other endpoint.
    blob_answers_ = error_code(response) != "AuthorizationFailure";
    const std::string_view hierarchical = response.header("x-ms-is-hns-enabled");
    if (response.ok() && !hierarchical.empty())
      chosen = hierarchical == "true" ? Api::dfs : Api::blob;
  } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch)
    // A private network may expose only one endpoint. Any real fault recurs in the next call.
  }
  api_ = chosen;
}

StorageRequest Container::request_for(std::string method, Api api, std::string_view path) const {
  return {std::move(method), api, fmt::format("{}/{}", name_, path), {}, {}};
}

Async<http::Response> Container::perform(Role role, StorageRequest request) {
  Session::Call call(session_, role, std::move(request));
  co_return co_await session_.client().perform(call);
}

Async<http::Response> Container::list(std::string directory, std::string continuation,
                                      std::size_t max_entries) {
  const bool is_first_page = continuation.empty();
  return perform_by_either_api(
      Role::query, is_first_page,
      [this, directory = std::move(directory), continuation = std::move(continuation),
       max_entries] { return list_request(directory, continuation, max_entries); });
}

Async<http::Response> Container::head(Role role, std::string path) {
  return perform_by_either_api(role, true, [this, path = std::move(path)] {
    return request_for("HEAD", api_for_files(), path);
  });
}

Async<http::Response> Container::read_start(std::string path, std::size_t max_bytes) {
  return perform_by_either_api(Role::transfer, true, [this, path = std::move(path), max_bytes] {
    StorageRequest request = request_for("GET", api(), path);
    request.headers.emplace_back("Range", fmt::format("bytes=0-{}", max_bytes - 1));
    return request;
  });
}

// An account that would not say what it is shows itself flat by refusing DFS.
Async<http::Response> Container::perform_by_either_api(
    Role role, bool may_switch, std::function<StorageRequest()> make_request) {
  co_await choose_api();
  // Another call may change the API while this one is on its way.
  const bool asks_dfs = api() == Api::dfs;
  http::Response response = co_await perform(role, make_request());
  if (asks_dfs && may_switch && shows_flat_account(response)) {
    api_ = Api::blob;
    response = co_await perform(role, make_request());
  }
  co_return response;
}

bool Container::shows_flat_account(const http::Response& response) const {
  const std::string_view code = error_code(response);
  return session_.account().blob && (code == "EndpointUnsupportedAccountFeatures" ||
                                     code == "HierarchicalNamespaceNotEnabled");
}

// GET /container?resource=filesystem&recursive=false&directory=a/b&maxResults=N&continuation=T
// GET /container?restype=container&comp=list&delimiter=/&prefix=a/b/&maxresults=N&marker=T
StorageRequest Container::list_request(std::string_view directory, const std::string& continuation,
                                       std::size_t max_entries) const {
  const std::string count = std::to_string(max_entries);
  StorageRequest request{"GET", api(), name_, {}, {}};
  if (request.api == Api::dfs) {
    if (!directory.empty()) directory.remove_suffix(1);
    request.query = {{"resource", "filesystem"},
                     {"recursive", "false"},
                     {"directory", std::string(directory)},
                     {"maxResults", count},
                     {"continuation", continuation}};
  } else {
    request.query = {{"restype", "container"},
                     {"comp", "list"},
                     {"delimiter", "/"},
                     {"include", "metadata"},
                     {"prefix", std::string(directory)},
                     {"maxresults", count},
                     {"marker", continuation}};
  }
  std::erase_if(request.query, [](const auto& parameter) { return parameter.second.empty(); });
  return request;
}

}  // namespace sluice::io::azure
