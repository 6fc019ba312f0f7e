#include "tools/lake/service.h"

#include <fstream>

#include <fmt/core.h>

#include "tools/lake/auth.h"
#include "tools/lake/crypto.h"

namespace sluice::lake {
namespace {

constexpr Fault throttle{.name = "throttle", .error = &errors::busy};

Reply open_tunnel(const Settings& settings, const Request& request) {
  if (request.method != "CONNECT") return {405, "Method Not Allowed"};
  if (!settings.proxy_auth.empty() &&
      request.header("proxy-authorization") != "Basic " + to_base64(settings.proxy_auth)) {
    return {407, "Proxy Authentication Required", {{"Proxy-Authenticate", "Basic realm=\"lake\""}}};
  }
  return {200, "Connection established"};
}

Reply refuse(const Call& call, const Refusal& refusal, std::string_view request_id) {
  // The other services answer in JSON, as DFS does.
  return render(refusal, call.is_storage() ? call.api : Api::dfs, request_id);
}

std::optional<Transmission> fail_in_outage(const Settings& settings, const Call& call) {
  if (settings.outage_file.empty()) return std::nullopt;
  std::ifstream file(settings.outage_file);
  if (!file) return std::nullopt;
  std::string kind;
  std::getline(file, kind);
  if (kind.starts_with("busy")) {
    return serialize(call.request, refuse(call, {errors::busy}, random_uuid()));
  }
  Transmission silence;
  silence.ending = Ending::reset;
  return silence;
}

}  // namespace

Service::Service(const Settings& settings)
    : account_(settings), faults_(settings), log_(settings.log) {}

bool Service::is_over_limit(const Request& request) const {
  const unsigned limit = account_.settings.max_concurrent;
  return limit != 0 && request.in_flight > limit;
}

Transmission Service::answer(Request& request) {
  Call call(request, account_.settings.account);
  const Route* route = find_route(call);
  std::string_view operation = route ? route->operation : "unknown";
  if (call.api == Api::proxy) operation = "connect";
  if (auto failure = fail_in_outage(account_.settings, call)) {
    log_.add(call, operation, "outage", *failure);
    return std::move(*failure);
  }
  if (call.api == Api::proxy) {
    Transmission transmission = serialize(request, open_tunnel(account_.settings, request));
    log_.add(call, operation, "", transmission);
    return transmission;
  }
  const Fault* fault = choose_fault(call, operation);
  call.wants_empty_page = fault && fault->empties_page;
  if (fault && fault->corrupts_upload) request.body[request.body.size() / 2] ^= 1;

  Transmission transmission = serialize(request, reply_to(call, route, fault));
  const bool is_faulty = fault && faults_.apply(*fault, transmission);
  log_.add(call, operation, is_faulty ? fault->name : "", transmission);
  return transmission;
}

const Fault* Service::choose_fault(const Call& call, std::string_view operation) {
  if (call.is_storage() && is_over_limit(call.request)) return &throttle;
  return faults_.draw(call.request, operation.starts_with("list"));
}

Reply Service::perform(const Call& call, const Route* route) {
  if (!call.is_valid) throw Refusal{errors::invalid_uri};
  if (call.is_storage()) authenticate(account_, call);
  if (call.api == Api::dfs && account_.settings.flat) throw Refusal{errors::flat_account};
  if (!route) throw no_route(call);
  if (call.is_storage()) authorize(account_, call, *route);
  return route->handle(account_, call);
}

Reply Service::reply_to(const Call& call, const Route* route, const Fault* fault) {
  const std::string request_id = random_uuid();
  const std::string_view change = route ? WriteLog::operation_of(account_, call, *route) : "";
  Reply reply;
  try {
    if (!fault || !fault->error || fault->follows_write) reply = perform(call, route);
    if (fault && fault->error) throw Refusal{*fault->error};
  } catch (const Refusal& refusal) {
    reply = refuse(call, refusal, request_id);
  } catch (const std::system_error& error) {
    fmt::print(stderr, "sluice-lake: {}\n", error.what());
    reply = refuse(call, {errors::internal}, request_id);
  }
  // The service announces a chunked body on a failed HEAD, which trips careless clients.
  if (reply.status >= 400 && call.request.method == "HEAD") reply.chunked = true;
  reply.set("x-ms-request-id", request_id);
  for (const char* echoed : {"x-ms-version", "x-ms-client-request-id"}) {
    if (!call.header(echoed).empty()) reply.set(echoed, call.header(echoed));
  }
  if (!change.empty()) account_.workspace.log().add(change, call, reply);
  return reply;
}

}  // namespace sluice::lake
