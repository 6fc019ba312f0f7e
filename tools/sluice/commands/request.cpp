#include "engine/request/request.h"

#include <unistd.h>

#include <system_error>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "engine/request/options.h"
#include "io/error.h"
#include "io/local/file.h"
#include "tools/sluice/command.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

constexpr const char* footer = R"(Examples:
  sluice request GET 'az://?comp=list'
  sluice request HEAD 'az://sales/orders?action=getAccessControl'
  sluice request PUT 'az://sales/old.csv?comp=tier' -H 'x-ms-access-tier: Hot'

Exit status: 0 the reply was a success; 1 it was not, or did not arrive whole; 2 the command is
wrong and nothing was sent.)";

std::string describe_head(const io::http::Response& response) {
  std::string text = fmt::format("HTTP/1.1 {}\n", response.status);
  for (const auto& [name, value] : response.headers)
    text += printable(io::redact(fmt::format("{}: {}", name, value))) + '\n';
  return text + '\n';
}

ExitStatus run_request(const engine::Options& options, const io::Environment& environment) {
  const io::File output = io::File::duplicate(STDOUT_FILENO, "standard output");
  output.enlarge_pipe();
  const bool shows_head =
      options.request.shows_head || boost::iequals(options.request.method, "HEAD");
  engine::ReplyHooks hooks;
  bool is_refused = false;
  hooks.on_head = [&](const io::http::Response& response) {
    is_refused = !response.ok();
    if (shows_head) output.write(describe_head(response));
  };
  hooks.on_body = [&](std::string_view bytes) { output.write(bytes); };
  try {
    engine::send_request(options, environment, hooks);
  } catch (const std::system_error& error) {
    // A reader such as head has had all it wants, and needs no message.
    if (error.code() != std::errc::broken_pipe) throw;
  }
  return is_refused ? ExitStatus::not_all_done : ExitStatus::all_done;
}

}  // namespace

Command request_command() {
  return {
      "request",
      "Make any storage call, signed in and with retries",
      {{"METHOD", "GET, HEAD, PUT, PATCH, POST, DELETE or OPTIONS",
        [](engine::Options& options, const std::string& value) { options.request.method = value; }},
       {"URL", "A lake URL, with any query; az:// alone is the account",
        [](engine::Options& options, const std::string& value) { options.source = value; }}},
      engine::request_option_specs(),
      footer,
      run_request};
}

}  // namespace sluice::cli
