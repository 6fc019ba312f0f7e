// The Log Analytics query API.
#include "tools/lake/workspace.h"

#include <algorithm>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "tools/lake/crypto.h"
#include "tools/lake/kql.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

namespace json = boost::json;

constexpr std::chrono::minutes cache_lifetime{2};
constexpr Error bad_argument{400, "BadArgumentError", "The request had some invalid properties"};

Reply json_reply(std::string body) {
  Reply reply{.text = std::move(body)};
  reply.set("Content-Type", json_type);
  return reply;
}

Reply failure(const Error& error, const QueryError* cause = nullptr) {
  json::object details{{"code", error.code}, {"message", error.message}};
  if (cause) details["innererror"] = {{"code", cause->code}, {"message", cause->message}};
  Reply reply = json_reply(json::serialize(json::object{{"error", details}}));
  reply.status = error.status;
  reply.reason = error.code;
  return reply;
}

std::optional<Error> check_token(const Account& account, const Call& call) {
  if (call.scheme() != Scheme::bearer) {
    return Error{401, "AuthenticationFailed", "The 'Authorization' header is missing."};
  }
  const Token* token = account.find_token(call.header("authorization"));
  if (!token || token->has_expired()) {
    return Error{403, "InvalidAuthenticationToken", "The access token is invalid."};
  }
  if (token->audience != Audience::logs) {
    return Error{403, "InvalidAuthenticationTokenAudience",
                 "The access token has been obtained for another resource."};
  }
  if (!token->has_role) {
    return Error{403, "InsufficientAccessError", "The credentials have insufficient access."};
  }
  return std::nullopt;
}

std::string_view text_at(const json::value& body, std::string_view key) {
  const json::value* value = body.is_object() ? body.get_object().if_contains(key) : nullptr;
  return value && value->is_string() ? std::string_view(value->get_string()) : "";
}

void limit_to(Query& query, std::string_view timespan) {
  const auto start = parse_iso_instant(split(timespan, '/').first);
  const auto end = parse_iso_instant(split(timespan, '/').second);
  if (!start || !end) throw QueryError{"QueryValidationError", "The timespan is not START/END"};
  query.filters.insert(query.filters.begin(), [start = *start, end = *end](const LogRow& row) {
    return row.generated >= start && row.generated < end;
  });
}

struct ToJson {
  json::value operator()(std::monostate /*null*/) const { return nullptr; }
  json::value operator()(Instant time) const { return json::string(iso_instant(time)); }
  json::value operator()(std::string_view text) const { return json::string(text); }
  json::value operator()(auto plain) const { return plain; }
};

}  // namespace

Workspace::Workspace(const Settings& settings)
    : settings_(settings), id_(random_uuid()), log_(settings), random_(settings.seed) {}

Reply Workspace::answer(const Call& call) {
  if (lower_case(call.container) != id_) {
    return failure({404, "WorkspaceNotFoundError", "The workspace could not be found"});
  }
  if (happens(settings_.log_throttle)) {
    Reply reply = failure({429, "ThrottledError", "Too many requests"});
    reply.set("Retry-After", "1");
    return reply;
  }
  boost::system::error_code error;
  const json::value body = json::parse(call.request.body, error);
  if (!call.header("content-type").starts_with("application/json") ||
      text_at(body, "query").empty()) {
    return failure(bad_argument);
  }
  try {
    return answer_or_recall(call, text_at(body, "query"), text_at(body, "timespan"));
  } catch (const QueryError& cause) {
    return failure(bad_argument, &cause);
  }
}

Reply Workspace::answer_or_recall(const Call& call, std::string_view text,
                                  std::string_view timespan) {
  Query query = compile_query(text);
  if (!timespan.empty()) limit_to(query, timespan);
  if (contains(lower_case(call.header("cache-control")), "no-store")) {
    return json_reply(evaluate(std::move(query)));
  }
  const Instant time = this_instant();
  std::erase_if(cache_, [&](const auto& old) { return time - old.second.time >= cache_lifetime; });
  const auto [cached, is_new] = cache_.try_emplace({std::string(text), std::string(timespan)});
  if (is_new) cached->second = {time, evaluate(std::move(query))};
  return json_reply(cached->second.body);
}

std::string Workspace::evaluate(Query query) {
  const Instant time = this_instant();
  const bool drops_rows = happens(settings_.log_partial);
  bool is_partial = drops_rows;
  json::array rows;
  for (const LogRow& row : log_.rows()) {
    if (row.visible > time) continue;
    if (!std::ranges::all_of(query.filters, [&](auto& passes) { return passes(row); })) continue;
    if (drops_rows && happens(0.5)) continue;
    if (rows.size() == settings_.log_max_rows) {
      is_partial = true;
      break;
    }
    json::array& cells = rows.emplace_back(json::array()).get_array();
    for (const Column& column : query.columns) {
      cells.push_back(std::visit(ToJson{}, column.expression.evaluate(row)));
    }
  }
  json::array columns;
  for (const Column& column : query.columns) {
    columns.push_back({{"name", column.name}, {"type", column.expression.type}});
  }
  json::object table{{"name", "PrimaryResult"}};
  table["columns"] = std::move(columns);
  table["rows"] = std::move(rows);
  json::object body;
  body["tables"].emplace_array().emplace_back(std::move(table));
  if (is_partial) {
    body["error"] = {{"code", "PartialError"},
                     {"message", "There were some errors when processing your query."}};
  }
  return json::serialize(body);
}

Reply query_logs(Account& account, const Call& call) {
  if (const auto error = check_token(account, call)) return failure(*error);
  return account.workspace.answer(call);
}

}  // namespace sluice::lake
