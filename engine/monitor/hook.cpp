#include "engine/monitor/hook.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "io/error.h"
#include "io/http/client.h"
#include "io/random_id.h"

namespace sluice::engine {
namespace {

namespace http = io::http;

constexpr std::chrono::seconds time_limit{10};
constexpr int max_retries = 3;

class Notification final : public http::Call {
 public:
  explicit Notification(http::Request request) : request_(std::move(request)) {}

  Role role() const override { return Role::query; }
  io::Async<http::Request> prepare() override { co_return request_; }

 private:
  http::Request request_;
};

io::Async<> perform(http::Client& client, http::Call& call, int& status) {
  const http::Response response = co_await client.perform(call);
  status = response.status;
}

io::Async<> note_failure(io::Async<> task, std::exception_ptr& failure,
                         boost::asio::steady_timer& deadline) {
  failure = co_await io::failure_of(std::move(task));
  deadline.cancel();
}

int status_of(http::Request request, const http::Settings& settings,
              const io::Environment& environment) {
  io::EventLoop loop(1);
  http::Client client(loop, settings, environment);
  Notification call(std::move(request));
  boost::asio::steady_timer deadline(loop, time_limit);
  // Early or late, this also closes the connection.
  deadline.async_wait([&](const boost::system::error_code& /*early*/) { client.cancel(); });
  int status = 0;
  std::exception_ptr failure;
  io::spawn(loop, note_failure(perform(client, call, status), failure, deadline));
  loop.run();
  if (failure) std::rethrow_exception(failure);
  return status;
}

}  // namespace

std::optional<Hook> Hook::of(const Options& options, const io::Environment& environment) {
  const Monitoring& given = options.monitoring;
  if (given.notify_url.empty() && given.notify_url_variable.empty()) {
    io::refuse_if(given.notifies_only_failure || !given.notify_header_variables.empty(),
                  "--notify-on and --notify-header-env need --notify or --notify-env");
    return std::nullopt;
  }
  io::refuse_if(!given.notify_url.empty() && !given.notify_url_variable.empty(),
                "--notify and --notify-env both name a URL; drop one");
  // What was typed is not shown, in case it is the secret itself.
  const std::string url =
      given.notify_url.empty() ? environment.get(given.notify_url_variable) : given.notify_url;
  io::refuse_if(url.empty(), "--notify-env: no variable of that name is set in the environment");
  http::Pairs headers;
  for (const auto& [name, variable] : given.notify_header_variables) {
    io::refuse_if(headers.emplace_back(name, environment.get(variable)).second.empty(),
                  "--notify-header-env: no variable of that name is set in the environment");
  }
  const Receiver::Terms terms{"the address to notify", "--notify-header-env Name=VARIABLE"};
  return Hook(Receiver(url, std::move(headers), terms), options.access.http.ca_file, environment);
}

std::optional<std::string> Hook::post(std::string_view json) const {
  const http::Request request = receiver_.request_for(io::random_id(32), json);
  http::Settings settings;
  settings.max_retries = max_retries;
  settings.ca_file = ca_file_;
  try {
    // The body of a refusal is not shown, since it may echo the path.
    const int status = status_of(request, settings, environment_);
    if (status / 100 == 2) return std::nullopt;
    return fmt::format("the receiver answered with status {}", status);
  } catch (const io::Cancelled&) {
    return fmt::format("the receiver did not take it within {} s", time_limit.count());
  } catch (const std::exception& error) {
    std::string cause = error.what();
    const http::Origin& origin = request.origin;
    for (const std::string& name : {origin.host_and_port(), origin.host})
      boost::algorithm::replace_all(cause, name, "the receiver");
    return cause.substr(0, cause.rfind(", then run again"));
  }
}

}  // namespace sluice::engine
