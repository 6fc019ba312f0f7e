#include "engine/request/plan.h"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "io/error.h"
#include "parse/values/text.h"

namespace sluice::engine {
namespace {

namespace azure = io::azure;
namespace http = io::http;
namespace text = boost::algorithm;
using azure::Api;
using azure::StorageRequest;
using io::UsageError;
using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Names names) {
  return std::ranges::any_of(names,
                             [&](std::string_view name) { return text::iequals(word, name); });
}

bool has_any(const http::Pairs& pairs, Names names) {
  return std::ranges::any_of(pairs, [&](const auto& pair) { return is_one_of(pair.first, names); });
}

std::string checked_method(const std::string& method) {
  if (!is_one_of(method, {"GET", "HEAD", "PUT", "PATCH", "POST", "DELETE", "OPTIONS"})) {
    throw UsageError(
        "the method comes before the URL, and is GET, HEAD, PUT, PATCH, POST, DELETE or OPTIONS");
  }
  return text::to_upper_copy(method);
}

// Moves the call's own parameters to `query`, and returns those of a SAS as they were written.
std::string take_sas(std::string_view written, http::Pairs& query) {
  std::vector<std::string> parameters;
  text::split(parameters, written, [](char byte) { return byte == '&'; });
  std::erase(parameters, "");
  const bool is_signed = std::ranges::any_of(
      parameters, [](const std::string& parameter) { return parameter.starts_with("sig="); });
  std::vector<std::string> sas;
  for (const std::string& parameter : parameters) {
    if (is_signed && is_of_sas(parameter)) {
      sas.push_back(parameter);
      continue;
    }
    const std::size_t equals = std::min(parameter.find('='), parameter.size());
    auto name = http::percent_decode(parameter.substr(0, equals));
    auto value = http::percent_decode(parameter.substr(std::min(equals + 1, parameter.size())));
    if (!name || !value || name->empty()) {
      throw UsageError(
          "the URL's query has a stray % or a value with no name; write a percent sign as %25, or "
          "use --query NAME=VALUE");
    }
    query.emplace_back(std::move(*name), std::move(*value));
  }
  return fmt::format("{}", fmt::join(sas, "&"));
}

void add_header(http::Pairs& headers, const std::string& name, std::string_view value) {
  if (!http::is_header_name(name)) {
    throw UsageError(
        "a header's name holds a space or another character that it may not; write --header "
        "'Name: value' or --header-env Name=VARIABLE");
  }
  if (is_one_of(name, {"Authorization", "Connection", "Content-Length", "Date", "Expect", "Host",
                       "Transfer-Encoding", "x-ms-date"})) {
    throw UsageError(
        fmt::format("the header {} is Sluice's own to set or leave out; drop it", name));
  }
  if (is_one_of(name, {"x-ms-encryption-key"})) {
    throw UsageError("give an encryption key with --encryption-key-file or --encryption-key-env");
  }
  if (has_any(headers, {name})) {
    throw UsageError(fmt::format("the header {} is given twice; join its values in one", name));
  }
  value = parse::values::without_spaces(value);
  if (std::ranges::any_of(value, parse::values::is_control)) {
    throw UsageError(fmt::format(
        "the value of the header {} holds a line break or another control character", name));
  }
  headers.emplace_back(name, value);
}

http::Pairs headers_of(const RequestSettings& settings, const io::Environment& environment) {
  http::Pairs headers;
  for (const auto& [name, value] : settings.headers) add_header(headers, name, value);
  for (const auto& [name, variable] : settings.header_variables) {
    const std::string value = environment.get(variable);
    add_header(headers, name, value);
    if (value.empty()) {
      throw UsageError(
          fmt::format("--header-env {}: no variable of that name is set in the environment", name));
    }
  }
  return headers;
}

// Nothing for a call that both APIs have, such as a download.
std::optional<Api> api_of(const StorageRequest& request) {
  if (has_any(request.query, {"comp", "restype"}) ||
      has_any(request.headers, {"x-ms-blob-type", "x-ms-copy-source"})) {
    return Api::blob;
  }
  if (has_any(request.query, {"resource", "action", "recursive"}) ||
      has_any(request.headers, {"x-ms-rename-source", "x-ms-lease-action"})) {
    return Api::dfs;
  }
  return std::nullopt;
}

Api choose_api(const Options& options, const azure::Location& location, const RequestPlan& plan) {
  const azure::Account& account = plan.account;
  std::optional<Api> api = options.request.api;
  // A web URL is called as it is written.
  if (!api && location.endpoint && text::istarts_with(options.source, "http")) {
    const bool names_dfs = location.endpoint == account.dfs && account.dfs != account.blob;
    api = location.api.value_or(names_dfs ? Api::dfs : Api::blob);
  }
  if (!api) api = api_of(plan.request);
  if (!api) api = account.blob && (location.api != Api::dfs || !account.dfs) ? Api::blob : Api::dfs;
  if (!(api == Api::dfs ? account.dfs : account.blob)) {
    throw UsageError(fmt::format(
        "this is a call to the {0} endpoint, which is not known for this account; name it in the "
        "URL or as {0}Endpoint in the connection string, or choose the other with --api",
        api == Api::dfs ? "Dfs" : "Blob"));
  }
  return *api;
}

}  // namespace

RequestPlan plan_request(const Options& options, const io::Environment& environment) {
  const RequestSettings& settings = options.request;
  RequestPlan plan;
  StorageRequest& request = plan.request;
  request.method = checked_method(settings.method);
  if (!azure::is_url(options.source)) {
    throw UsageError(
        "a request needs a lake URL, such as az://CONTAINER/PATH or az:// for the account");
  }
  if (settings.data && !settings.data_file.empty())
    throw UsageError("give either --data or --data-file, not both");

  const std::string_view url = options.source;
  const std::size_t mark = std::min(url.find('?'), url.size());
  azure::Location location = azure::parse_location(url.substr(0, mark), azure::Use::request);
  if (location.path.find("&sig=") != std::string::npos)
    throw UsageError("the URL seems to end in a SAS; put a question mark before it");
  location.sas = take_sas(url.substr(std::min(mark + 1, url.size())), request.query);
  request.query.insert(request.query.end(), settings.query.begin(), settings.query.end());
  request.headers = headers_of(settings, environment);
  request.path = location.container;
  if (!location.path.empty()) request.path += '/' + location.path;

  plan.account = azure::resolve_account(location, options.access, environment);
  request.api = choose_api(options, location, plan);
  if (plan.account.encryption_key && has_any(request.headers, {"x-ms-copy-source"}) &&
      !azure::takes_encryption_key(request.method, request.path, request.query, request.headers)) {
    throw UsageError(
        "Copy Blob takes no encryption key, so the copy would not be encrypted with it; add "
        "--header 'x-ms-blob-type: BlockBlob' to make it Put Blob From URL");
  }
  return plan;
}

bool is_of_sas(std::string_view parameter) {
  return (parameter.starts_with('s') && !parameter.starts_with("snapshot=")) ||
         parameter.starts_with("rsc");
}

bool is_read(const StorageRequest& request) {
  return is_one_of(request.method, {"GET", "HEAD", "OPTIONS"});
}

bool reads_file(const StorageRequest& request) {
  return request.method == "GET" &&
         !has_any(request.query, {"comp", "restype", "resource", "action"});
}

bool is_safe_to_repeat(const StorageRequest& request) {
  if (is_read(request)) return true;
  // The first attempt would have changed what the condition tests.
  if (has_any(request.headers, {"If-Match", "If-None-Match", "If-Modified-Since",
                                "If-Unmodified-Since", "x-ms-if-tags"})) {
    return false;
  }
  const std::string_view lease = http::find_header(request.headers, "x-ms-lease-action");
  if (!lease.empty()) {
    return is_one_of(lease, {"renew"}) ||
           (is_one_of(lease, {"acquire"}) && has_any(request.headers, {"x-ms-proposed-lease-id"}));
  }
  if (request.method == "PATCH") {
    return is_one_of(http::find_header(request.query, "action"),
                     {"setAccessControl", "setProperties"});
  }
  if (request.method != "PUT") return false;
  const std::string_view part = http::find_header(request.query, "comp");
  if (part.empty()) return has_any(request.headers, {"x-ms-blob-type"});
  return is_one_of(part, {"acl", "block", "metadata", "properties", "tags"});
}

azure::Operation operation_of(const StorageRequest& request) {
  using azure::Operation;
  if (!is_read(request)) return request.method == "DELETE" ? Operation::remove : Operation::write;
  const bool lists = http::find_header(request.query, "comp") == "list" ||
                     (request.method == "GET" && has_any(request.query, {"resource"}));
  return lists ? Operation::list : Operation::read;
}

}  // namespace sluice::engine
