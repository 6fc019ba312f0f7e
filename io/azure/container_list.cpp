#include "io/azure/container_list.h"

#include <fmt/core.h>

#include "io/azure/refusal.h"
#include "io/azure/replies.h"
#include "io/azure/session.h"

namespace sluice::io::azure {
namespace {

// No container can have this name.
constexpr std::string_view stand_in = "_";

Location with_stand_in(std::string_view location) {
  if (location.empty()) location = "az://";
  const std::string_view url = location.substr(0, location.find('?'));
  return parse_location(fmt::format("{}{}{}{}", url, url.ends_with('/') ? "" : "/", stand_in,
                                    location.substr(url.size())));
}

}  // namespace

bool names_an_account(std::string_view location) {
  return location.empty() || (is_url(location) && location.find("{{") == std::string_view::npos &&
                              with_stand_in(location).container == stand_in);
}

ContainerList::ContainerList(EventLoop& loop, std::string_view location, const Access& access,
                             const Environment& environment)
    : session_(std::make_unique<Session>(
          loop, resolve_account(with_stand_in(location), access, environment), access,
          environment)) {}

ContainerList::~ContainerList() = default;

// GET /?resource=account&continuation=T
// GET /?comp=list&marker=T
Async<std::optional<ListPage>> ContainerList::page(std::string continuation) {
  const Account& account = session_->account();
  // Blob answers for every kind of account.
  StorageRequest request{"GET", account.blob ? Api::blob : Api::dfs, {}, {}, {}};
  const bool is_blob = request.api == Api::blob;
  request.query.emplace_back(is_blob ? "comp" : "resource", is_blob ? "list" : "account");
  if (!continuation.empty())
    request.query.emplace_back(is_blob ? "marker" : "continuation", std::move(continuation));
  Session::Call call(*session_, http::Call::Role::query, std::move(request));
  const http::Response response = co_await session_->client().perform(call);
  if (response.ok()) co_return parse_container_list(response);
  // A wrong key gets a 403 too, which is a fault of the whole run.
  const StoreError refusal = explain_refusal(response, Operation::list, account, {});
  if (response.status == 403 && refusal.failure() != Failure::whole_run) co_return std::nullopt;
  throw StoreError(refusal);
}

void ContainerList::cancel() {
  session_->client().cancel();
}

}  // namespace sluice::io::azure
