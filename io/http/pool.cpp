#include "io/http/pool.h"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "io/error.h"

namespace sluice::io::http {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

// Well below the idle time after which load balancers forget a connection without closing it.
constexpr auto max_idle_time = 30s;
constexpr auto address_lifetime = 30s;

}  // namespace

Pool::Pool(EventLoop& loop, const Settings& settings, const Environment& environment)
    : loop_(loop), proxies_(environment), tls_(settings.ca_file), tally_(settings.tally) {}

Async<Response> Pool::send(const Request& request, BodySink* sink,
                           std::chrono::milliseconds timeout, Throttle* throttle) {
  if (cancelled_) throw Cancelled();
  std::unique_ptr<Connection> connection = take_idle(request.origin);
  const bool is_new = !connection;
  if (is_new) connection = std::make_unique<Connection>(loop_);
  connection->stream().set_timeout(timeout);

  const auto forget = [this](Connection* finished) { busy_.erase(finished); };
  const std::unique_ptr<Connection, decltype(forget)> busy(connection.get(), forget);
  busy_.insert(connection.get());

  try {
    if (is_new) co_await open(*connection, request.origin);
  } catch (const TransportError& error) {
    if (error.kind() == TransportError::Kind::hopeless) throw;
    throw TransportError(TransportError::Kind::unsent, error.what());
  }
  connection->stream().set_throttle(throttle);
  Response response = co_await connection->exchange(request, sink);
  if (is_new && request.origin.tls) {
    tls_.remember_session(request.origin, *connection->stream().tls());
  }
  if (connection->reusable() && !cancelled_) {
    idle_[request.origin].push_back({std::move(connection), Clock::now()});
  }
  co_return response;
}

void Pool::cancel() {
  cancelled_ = true;
  idle_.clear();
  for (Connection* connection : busy_) connection->stream().cancel();
}

// The most recently used, so that connections beyond what is needed grow old and go.
std::unique_ptr<Connection> Pool::take_idle(const Origin& origin) {
  std::deque<Idle>& idle = idle_[origin];
  const auto now = Clock::now();
  while (!idle.empty() && now - idle.front().since > max_idle_time) idle.pop_front();
  if (idle.empty()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(idle.back().connection);
  idle.pop_back();
  return connection;
}

Async<> Pool::open(Connection& connection, const Origin& origin) {
  const Url* const proxy = proxies_.proxy_for(origin);
  try {
    Addresses addresses = co_await resolve(proxy != nullptr ? proxy->origin : origin);
    co_await connection.stream().connect(std::move(addresses));
  } catch (const TransportError& error) {
    if (proxy == nullptr) throw;
    throw TransportError(error.kind(),
                         "the proxy " + proxy->origin.host_and_port() + ": " + error.what());
  }
  ++tally_->connections;
  if (proxy != nullptr) co_await connection.tunnel(*proxy, origin);
  if (origin.tls) co_await connection.stream().start_tls(tls_, origin);
}

Async<Addresses> Pool::resolve(const Origin& origin) {
  if (origin.is_address()) {
    co_return Addresses(1, {asio::ip::make_address(origin.host), origin.port});
  }
  const auto known = resolved_.find(origin);
  if (known != resolved_.end() && Clock::now() - known->second.when < address_lifetime) {
    co_return known->second.addresses;
  }

  asio::ip::tcp::resolver resolver(loop_);
  boost::system::error_code error;
  const std::string port = std::to_string(origin.port);
  const auto results = co_await resolver.async_resolve(
      origin.host, port, asio::redirect_error(asio::use_awaitable, error));
  if (error) throw TransportError(TransportError::Kind::broken, error.message());
  Addresses addresses(results.begin(), results.end());
  resolved_[origin] = {addresses, Clock::now()};
  co_return addresses;
}

}  // namespace sluice::io::http
