#include "tools/lake/write_log.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "tools/lake/account.h"
#include "tools/lake/text.h"
#include "tools/lake/url.h"

namespace sluice::lake {
namespace {

constexpr std::size_t max_rows = 200'000;

struct Naming {
  Api api;
  std::string_view operation;  // As in routes.cpp.
  std::string_view name;
  std::string_view directory_name{};
};

constexpr auto namings = std::to_array<Naming>({
    {Api::dfs, "create_container", "CreateFilesystem"},
    {Api::dfs, "create", "CreatePathFile"},
    {Api::dfs, "create_directory", "CreatePathDir"},
    {Api::dfs, "append", "AppendFile"},
    {Api::dfs, "flush", "FlushFile"},
    {Api::dfs, "rename", "RenamePathFile", "RenamePathDir"},
    {Api::dfs, "delete", "DeleteFile", "DeleteDirectory"},
    {Api::blob, "create_container", "CreateContainer"},
    {Api::blob, "put_blob", "PutBlob"},
    {Api::blob, "put_block", "PutBlock"},
    {Api::blob, "put_block_list", "PutBlockList"},
    {Api::blob, "put_blob_from_url", "PutBlobFromURL"},
    {Api::blob, "put_block_from_url", "PutBlockFromURL"},
    {Api::blob, "set_tier", "SetBlobTier"},
    {Api::blob, "delete", "DeleteBlob"},
});

std::string_view rename_source(const Call& call) {
  return split(call.header("x-ms-rename-source"), '?').first;
}

bool finds_directory(const Account& account, const Call& call) {
  const std::string_view source = rename_source(call);
  const std::string path = source.empty() ? call.subject() : decode_path(source).value_or("");
  const auto found = account.folder.properties(std::string(trim_slashes(path)));
  return found && found->is_directory;
}

std::string without_signature(std::string_view url) {
  auto [address, query] = split(url, '?');
  std::string shown(address);
  for (char separator = '?'; !query.empty(); separator = '&') {
    const auto [parameter, rest] = split(query, '&');
    shown += separator;
    shown += lower_case(split(parameter, '=').first) == "sig" ? "sig=XXXXX" : parameter;
    query = rest;
  }
  return shown;
}

std::string status_text(const Call& call, const Reply& reply) {
  if (reply.status >= 300) return std::string(value_of(reply.headers, "x-ms-error-code"));
  return call.scheme() == Scheme::sas ? "SASSuccess" : "Success";
}

}  // namespace

std::string_view WriteLog::operation_of(const Account& account, const Call& call,
                                        const Route& route) {
  const auto* naming = std::ranges::find_if(namings, [&](const Naming& candidate) {
    return candidate.api == route.api && candidate.operation == route.operation;
  });
  if (naming == namings.end()) return {};
  const bool is_directory = !naming->directory_name.empty() && finds_directory(account, call);
  return is_directory ? naming->directory_name : naming->name;
}

void WriteLog::add(std::string_view operation, const Call& call, const Reply& reply) {
  if (std::bernoulli_distribution(settings_.log_loss)(random_)) return;
  const std::string_view host = call.header("host");
  const std::string origin = fmt::format("https://{}{}", host, contains(host, ":") ? "" : ":443");
  LogRow row{.generated = this_instant(),
             .account = settings_.account,
             .operation = std::string(operation),
             .status_code = std::to_string(reply.status),
             .status_text = status_text(call, reply),
             .uri = origin + without_signature(call.request.target),
             .object_key = fmt::format("/{}/{}", settings_.account, call.subject()),
             .source_uri = without_signature(call.header("x-ms-copy-source")),
             .etag = std::string(value_of(reply.headers, "ETag")),
             .correlation_id = std::string(value_of(reply.headers, "x-ms-request-id"))};
  if (const auto time = parse_http_date(value_of(reply.headers, "Last-Modified"))) {
    row.last_modified = Instant(std::chrono::seconds(*time));
  }
  if (const std::string_view source = rename_source(call); !source.empty()) {
    row.source_uri =
        fmt::format("{}{}{}", origin, call.is_path_style ? '/' + settings_.account : "", source);
  }
  if (!row.source_uri.empty()) row.destination_uri = origin + std::string(call.raw_path);
  if (std::bernoulli_distribution(settings_.log_repeat)(random_)) ingest(row);
  ingest(std::move(row));
}

void WriteLog::ingest(LogRow row) {
  row.ingested = row.generated + up_to(settings_.log_delay_ms);
  row.visible = row.ingested + up_to(settings_.log_lag_ms);
  if (rows_.size() == max_rows) rows_.pop_front();
  rows_.push_back(std::move(row));
}

Ticks WriteLog::up_to(unsigned milliseconds) {
  const Ticks most = std::chrono::milliseconds(milliseconds);
  return Ticks(std::uniform_int_distribution<Ticks::rep>(0, most.count())(random_));
}

}  // namespace sluice::lake
