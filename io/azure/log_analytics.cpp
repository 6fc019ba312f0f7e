#include "io/azure/log_analytics.h"

#include <algorithm>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/chrono.h>

#include "io/azure/replies.h"
#include "io/http/date.h"

namespace sluice::io::azure {
namespace {

namespace json = boost::json;

// The service gives a query three minutes, and is silent meanwhile.
constexpr std::chrono::seconds query_timeout{200};
// It bounds the table's scan. A row that takes longer to arrive is left to the listing.
constexpr std::int64_t max_ingestion_seconds = 24 * 3600;
constexpr int max_tokens_refused = 2;

// An empty file may get no more than its creation, and an append may flush.
constexpr std::string_view writing_operations =
    R"("PutBlob", "PutBlockList", "PutBlobFromURL", "CopyBlob", "CopyBlobFromURL", )"
    R"("CopyBlobDestination", "AppendBlock", "AppendBlockFromURL", "UndeleteBlob", )"
    R"("CreatePathFile", "AppendFile", "FlushFile", "RenamePathFile", "RenamePathDir")";

// A JSON string is a KQL string too.
std::string literal(std::string_view text) {
  return json::serialize(json::string_view(text));
}

std::string datetime(std::int64_t seconds) {
  return fmt::format("datetime({:%Y-%m-%dT%H:%M:%SZ})", fmt::gmtime(seconds));
}

http::Url choose_url(const LogService& service, const std::string& given) {
  refuse_if(given.empty() && service.url.empty(),
            "--detect log-analytics: the account is in no cloud whose query service is known; name "
            "that with --log-analytics-url");
  return http::parse_url(given.empty() ? service.url : given).value();
}

Identity require_identity(const LogService& service) {
  if (service.identity) return *service.identity;
  throw UsageError(
      "--detect log-analytics: the workspace takes neither a key nor a SAS; run az login, pass "
      "--auth managed on an Azure VM, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and "
      "AZURE_CLIENT_SECRET");
}

http::Settings patient(http::Settings settings) {
  settings.timeout = std::max<std::chrono::milliseconds>(settings.timeout, query_timeout);
  return settings;
}

std::string_view text_at(const json::array& row, std::size_t column) {
  const json::string* const text = row.at(column).if_string();
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

}  // namespace

bool is_workspace_id(std::string_view text) {
  constexpr std::string_view shape = "00000000-0000-0000-0000-000000000000";
  return std::ranges::equal(text, shape, [](unsigned char byte, char wanted) {
    return wanted == '-' ? byte == '-' : std::isxdigit(byte) != 0;
  });
}

// POST /v1/workspaces/{id}/query
class WriteLog::Query final : public http::Call {
 public:
  Query(WriteLog& log, const std::string& text)
      : log_(log), body_(json::serialize(json::object{{"query", text}})) {}

  Role role() const override { return Role::query; }

  Async<http::Request> prepare() override {
    token_ = co_await log_.tokens_.token();
    http::Request request;
    request.method = "POST";
    request.origin = log_.url_.origin;
    request.target = fmt::format("{}/v1/workspaces/{}/query", log_.url_.path, log_.workspace_);
    request.headers.emplace_back("Authorization", "Bearer " + token_);
    request.headers.emplace_back("Content-Type", "application/json");
    // Otherwise a reply is served again for two minutes.
    request.headers.emplace_back("Cache-Control", "no-store");
    request.set_body(Content(body_));
    co_return request;
  }

  bool should_retry(const http::Response& response) override {
    if (response.status != 401 || tokens_refused_++ == max_tokens_refused)
      return Call::should_retry(response);
    log_.tokens_.discard(token_);
    return true;
  }

 private:
  WriteLog& log_;
  std::string body_;
  std::string token_;
  int tokens_refused_ = 0;
};

WriteLog::WriteLog(EventLoop& loop, Container& container, std::string workspace,
                   const std::string& url, const Access& access, const Environment& environment)
    : account_(container.session().account().name),
      container_(container.name()),
      workspace_(std::move(workspace)),
      service_(log_service_of(container.session().account(), environment)),
      url_(choose_url(service_, url)),
      client_(loop, patient(access.http), environment),
      tokens_(loop, client_, require_identity(service_), service_.scope) {}

// Writers encode a path each in their own way, so only the container is picked here. A write whose
// status is unknown, or a failure of the service, may have taken effect.
std::string WriteLog::query_text(Window window, std::size_t max_rows) const {
  return fmt::format(
      "StorageBlobLogs | where TimeGenerated >= {0} | extend Ingested = ingestion_time()"
      " | where Ingested >= {1}{2}"
      " | where AccountName =~ {3} and (Uri contains {4} or DestinationUri contains {4})"
      " | where StatusCode !startswith \"4\" and OperationName in ({5})"
      " | project Ingested, OperationName, Uri, DestinationUri | take {6}",
      datetime(window.from - max_ingestion_seconds), datetime(window.from),
      window.to ? " and Ingested < " + datetime(*window.to) : "", literal(account_),
      literal('/' + container_ + '/'), writing_operations, max_rows + 1);
}

Async<WriteLog::Reply> WriteLog::read(Window window, std::size_t max_rows) {
  Query query(*this, query_text(window, max_rows));
  const http::Response response = co_await client_.perform(query);
  if (!response.ok()) throw refusal(response);
  try {
    co_return parse(response, max_rows);
  } catch (const std::exception&) {
    throw StoreError(Failure::whole_run,
                     fmt::format("{} sent something else than the table that was asked for; check "
                                 "--log-analytics-url",
                                 url_.origin.authority()));
  }
}

WriteLog::Reply WriteLog::parse(const http::Response& response, std::size_t max_rows) const {
  json::monotonic_resource memory;
  const json::value body = json::parse(response.body, &memory);
  Reply reply;
  reply.service_time = http::parse_date(response.header("Date"));
  // A partial result is a success with an error beside its rows.
  const json::value* const error = body.as_object().if_contains("error");
  reply.is_whole = error == nullptr || error->is_null();
  if (!reply.is_whole) return reply;
  const json::array& rows = body.at("tables").at(0).at("rows").as_array();
  reply.is_whole = rows.size() <= max_rows;
  if (!reply.is_whole) return reply;

  for (const json::value& value : rows) {
    const json::array& row = value.as_array();
    const std::string_view operation = text_at(row, 1);
    if (operation == "AppendFile" && text_at(row, 2).find("flush=true") == std::string_view::npos)
      continue;
    // It is not documented which of the two has the new name of what is renamed.
    for (const std::size_t column : {2U, 3U}) {
      std::optional<std::string> path = path_in(text_at(row, column));
      if (!path) continue;
      if (operation == "RenamePathDir") *path += '/';
      reply.writes.push_back({std::move(*path), std::string(text_at(row, 0))});
    }
  }
  return reply;
}

// https://HOST:443/CONTAINER/PATH?QUERY, or with the account in front of the container.
std::optional<std::string> WriteLog::path_in(std::string_view uri) const {
  uri = uri.substr(0, uri.find('?'));
  const std::size_t host = uri.find("://");
  const std::size_t start = uri.find('/', host + 3);
  if (host == std::string_view::npos || start == std::string_view::npos) return std::nullopt;
  const bool has_account_in_host = uri.substr(host + 3).starts_with(account_ + '.');
  const std::string front = has_account_in_host ? fmt::format("/{}/", container_)
                                                : fmt::format("/{}/{}/", account_, container_);
  std::string path =
      http::percent_decode(uri.substr(start)).value_or(std::string(uri.substr(start)));
  if (path.ends_with('/')) path.pop_back();
  // A custom domain has the account in neither place.
  const std::string bare = fmt::format("/{}/", container_);
  if (!path.starts_with(front) && !path.starts_with(bare)) return std::nullopt;
  path.erase(0, path.starts_with(front) ? front.size() : bare.size());
  // No listing shows such a path, and a request for it could reach another.
  const std::string enclosed = '/' + path + '/';
  if (path.empty() || enclosed.find("/../") != std::string::npos ||
      enclosed.find("/./") != std::string::npos)
    return std::nullopt;
  return path;
}

StoreError WriteLog::refusal(const http::Response& response) const {
  const auto cure = [&]() -> std::string_view {
    if (http::is_transient(response.status)) return "it was still busy after every retry";
    if (response.status == 401) return "check that the identity is in the workspace's tenant";
    if (response.status == 403) return "the identity needs the Log Analytics Reader role on it";
    if (response.status == 404) return "check --workspace";
    return "check that a diagnostic setting sends the account's StorageWrite logs there";
  };
  const ServiceError error = parse_error(response);
  return {Failure::whole_run,
          fmt::format("the workspace {} refused the query; {} ({} {}: {})", workspace_, cure(),
                      response.status, error.code, error.message),
          http::is_transient(response.status)};
}

}  // namespace sluice::io::azure
