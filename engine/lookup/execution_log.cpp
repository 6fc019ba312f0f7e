#include "engine/lookup/execution_log.h"

#include <fcntl.h>

#include <array>

#include <fmt/core.h>

#include "engine/request/plan.h"
#include "engine/select/times.h"
#include "io/http/observer.h"
#include "io/local/file.h"
#include "parse/fields/member_splitter.h"
#include "parse/json_text.h"
#include "parse/values/text.h"

namespace sluice::engine::lookup {
namespace {

namespace http = io::http;
using namespace std::chrono;

// The headers whose values are shown. Any other could be a secret of the user's own.
constexpr auto plain_headers = std::to_array<std::string_view>(
    {"Content-Length", "Content-Type", "If-Match", "If-Modified-Since", "If-None-Match",
     "If-Unmodified-Since", "Range", "x-ms-access-tier", "x-ms-blob-type", "x-ms-lease-action",
     "x-ms-range", "x-ms-version"});

std::string text_or_null(std::string_view text) {
  return text.empty() ? "null" : parse::json_string(text);
}

std::string headers_of(const http::Request& request) {
  std::string members;
  for (const auto& header : request.headers) {
    const bool is_plain = std::ranges::any_of(plain_headers, [&](std::string_view name) {
      return parse::values::equals_in_any_case(name, header.first);
    });
    if (header.first == "x-ms-date") continue;
    members += parse::fields::member_prefix(header.first);
    parse::append_json_string(members, is_plain ? std::string_view(header.second) : "REDACTED");
  }
  return '{' + members.erase(0, 1) + '}';
}

class ExecutionLog final : public http::Observer {
 public:
  ExecutionLog(const std::string& path, Ledger& ledger)
      : file_(path, O_WRONLY | O_CREAT | O_APPEND, 0600), ledger_(ledger) {}

  void note(const http::Exchange& exchange) override {
    const http::Request& request = exchange.request;
    const http::Response* const reply = exchange.response;
    const std::string target = exchange.is_sign_in
                                   ? request.target.substr(0, request.target.find('?'))
                                   : without_sas(request.target);
    const std::string url = fmt::format("{}://{}{}", request.origin.tls ? "https" : "http",
                                        request.origin.authority(), target);
    const std::string line = fmt::format(
        R"({{"time":"{}","method":"{}","url":{},"headers":{},"attempt":{},"status":{},)"
        R"("milliseconds":{:.1f},"error":{},"request_id":{}}})",
        utc_text(system_clock::now() - duration_cast<system_clock::duration>(exchange.duration)),
        request.method, parse::json_string(io::redact(url)), headers_of(request), exchange.attempt,
        reply != nullptr ? std::to_string(reply->status) : "null",
        duration<double, std::milli>(exchange.duration).count(),
        text_or_null(io::redact(
            std::string(reply != nullptr ? reply->header("x-ms-error-code") : exchange.fault))),
        text_or_null(reply != nullptr ? reply->header("x-ms-request-id") : ""));
    try {
      const std::lock_guard lock(mutex_);
      file_.write(line, "\n");
    } catch (const std::system_error& error) {
      ledger_.stop(fmt::format("--execution-log: {}", error.what()));
    }
  }

 private:
  std::mutex mutex_;
  io::File file_;
  Ledger& ledger_;
};

}  // namespace

std::shared_ptr<http::Observer> open_execution_log(const std::string& path, Ledger& ledger) {
  try {
    return std::make_shared<ExecutionLog>(path, ledger);
  } catch (const std::system_error& error) {
    throw io::UsageError(fmt::format("--execution-log: {}", error.what()));
  }
}

std::string without_sas(std::string_view url) {
  const std::size_t mark = url.find('?');
  if (mark == std::string_view::npos || url.find("sig=", mark) == std::string_view::npos)
    return std::string(url);
  std::string kept(url.substr(0, mark));
  for (std::size_t begin = mark + 1, end = 0; begin < url.size(); begin = end + 1) {
    end = std::min(url.find('&', begin), url.size());
    const std::string_view parameter = url.substr(begin, end - begin);
    if (is_of_sas(parameter)) continue;
    kept.append(kept.size() == mark ? "?" : "&").append(parameter);
  }
  return kept;
}

}  // namespace sluice::engine::lookup
