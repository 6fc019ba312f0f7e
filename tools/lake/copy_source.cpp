#include "tools/lake/copy_source.h"

#include "tools/lake/auth.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr std::size_t max_url_size = 2 << 10;
constexpr std::string_view cannot_verify = "CannotVerifyCopySource";
constexpr Error foreign_source{403, cannot_verify, "The copy source is not in this lake."};

Request source_request(const Call& call) {
  constexpr std::string_view scheme = "https://";
  const std::string_view url = call.header("x-ms-copy-source");
  if (url.size() > max_url_size || contains(url, " ")) throw bad_header("x-ms-copy-source", "");
  if (!url.starts_with(scheme)) throw Refusal{foreign_source};
  const auto [host, target] = split(url.substr(scheme.size()), '/');

  Request request;
  request.method = "GET";
  request.target = '/' + std::string(target);
  request.headers = {{"host", std::string(host)},
                     {"x-ms-version", std::string(call.header("x-ms-version"))}};
  const auto pass_on = [&](const std::string& from, const std::string& to) {
    request.headers.push_back({to, std::string(call.header(from))});
  };
  for (const std::string name :
       {"if-match", "if-none-match", "if-modified-since", "if-unmodified-since"}) {
    pass_on("x-ms-source-" + name, name);
  }
  if (call.parameter("comp") == "block") pass_on("x-ms-source-range", "x-ms-range");
  constexpr const char* authorization = "x-ms-copy-source-authorization";
  if (call.header(authorization).starts_with("Bearer ")) {
    pass_on(authorization, "authorization");
  } else if (!call.header(authorization).empty()) {
    throw bad_header(authorization, "");
  }
  return request;
}

Piece read_source(Account& account, const Call& source) {
  authenticate(account, source);
  const Route* route = find_route(source);
  if (!route || route->handle != read_path) throw Refusal{errors::invalid_uri};
  authorize(account, source, *route);
  const Reply reply = read_path(account, source);
  // A read is clipped to the file's size, but a block must have the length that was asked for.
  const auto last = parse_number(split(source.header("x-ms-range"), '-').second);
  if (last && *last >= reply.offset + reply.length) throw Refusal{errors::invalid_range};
  return {reply.file, reply.offset, reply.length};
}

}  // namespace

CopySource open_copy_source(Account& account, const Call& call) {
  if (account.settings.no_server_copy) {
    throw Refusal{{501, "APINotImplemented", "Current API is not implemented yet."}};
  }
  if (!call.request.body.empty()) throw bad_header("Content-Length", call.header("content-length"));
  const Request request = source_request(call);
  const Call source(request, account.settings.account);
  if (!source.is_valid || source.api != Api::blob ||
      (source.is_path_style && source.header("host") != call.header("host"))) {
    throw Refusal{foreign_source};
  }

  Piece content;
  try {
    content = read_source(account, source);
  } catch (const Refusal& refusal) {
    const Error& error = refusal.error;
    throw Refusal{{error.status, cannot_verify, error.message},
                  {},
                  {{"x-ms-copy-source-status-code", std::to_string(error.status)},
                   {"x-ms-copy-source-error-code", std::string(error.code)}}};
  }
  const std::string_view md5_sent = call.header("x-ms-source-content-md5");
  if (!md5_sent.empty() && md5_sent != content.md5()) throw Refusal{errors::md5_mismatch};
  return {content, account.attributes_of(source.subject(), content.file->properties())};
}

}  // namespace sluice::lake
