#include "io/http/stream.h"

#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include "io/error.h"
#include "io/http/message.h"

namespace sluice::io::http {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

// One fast connection must not keep the others from their turn.
constexpr std::size_t max_bytes_per_turn = 1 << 20;

[[noreturn]] void broken(const std::string& cause) {
  throw TransportError(TransportError::Kind::broken, cause);
}

}  // namespace

Async<> Stream::connect(Addresses addresses) {
  Socket& socket = watched_->socket;
  error_code error = asio::error::host_not_found;
  for (const auto& address : addresses) {
    socket.close(error);  // NOLINT(bugprone-unused-return-value)
    start_clock();
    co_await socket.async_connect(address, asio::redirect_error(asio::use_awaitable, error));
    if (std::exchange(watched_->timed_out, false)) error = asio::error::timed_out;
    stop_clock();
    if (!error) break;
  }
  if (error) broken(error.message());
  socket.non_blocking(true);
  socket.set_option(asio::ip::tcp::no_delay(true));
}

Async<> Stream::start_tls(TlsContext& context, const Origin& origin) {
  tls_ = context.start(origin, watched_->socket.native_handle());
  while (true) {
    const int result = SSL_do_handshake(tls());
    if (result == 1) co_return;
    if (const long verdict = SSL_get_verify_result(tls()); verdict != X509_V_OK) {
      take_tls_error();
      throw TransportError(
          TransportError::Kind::hopeless,
          fmt::format("its certificate is not trusted ({}); check the host name, and name any "
                      "private authority with --ca-file",
                      X509_verify_cert_error_string(verdict)));
    }
    const Step step = tls_step(result);
    if (!step.blocked_on) broken("the connection was closed during the TLS handshake");
    co_await wait_until_ready(*step.blocked_on);
  }
}

Async<> Stream::write(std::string_view bytes) {
  std::size_t allowed = throttle_ == nullptr ? bytes.size() : 0;
  while (!bytes.empty()) {
    if (allowed == 0) {
      allowed = std::min(bytes.size(), throttle_->slice_bytes());
      co_await pay_for(allowed);
    }
    const Step step = try_write(bytes.substr(0, allowed));
    if (step.blocked_on) {
      co_await wait_until_ready(*step.blocked_on);
    } else if (step.count == 0) {
      broken("the connection was closed");
    }
    bytes.remove_prefix(step.count);
    allowed -= step.count;
  }
}

Async<std::size_t> Stream::read_some(std::span<char> into) {
  if (read_without_waiting_ >= max_bytes_per_turn) {
    read_without_waiting_ = 0;
    co_await asio::post(watched_->socket.get_executor(), asio::use_awaitable);
  }
  if (throttle_ != nullptr) into = into.first(std::min(into.size(), throttle_->slice_bytes()));
  while (true) {
    const Step step = try_read(into);
    if (!step.blocked_on) {
      read_without_waiting_ += step.count;
      if (throttle_ != nullptr) co_await pay_for(step.count);
      co_return step.count;
    }
    read_without_waiting_ = 0;
    co_await wait_until_ready(*step.blocked_on);
  }
}

void Stream::cancel() {
  cancelled_ = true;
  error_code ignored;
  watched_->socket.cancel(ignored);  // NOLINT(bugprone-unused-return-value)
}

Stream::Step Stream::try_read(std::span<char> into) {
  if (cancelled_) throw Cancelled();
  std::size_t count = 0;
  if (tls_) {
    const int result = SSL_read_ex(tls(), into.data(), into.size(), &count);
    return result == 1 ? Step{count, {}} : tls_step(result);
  }
  error_code error;
  count = watched_->socket.read_some(asio::buffer(into.data(), into.size()), error);
  if (error == asio::error::would_block) return {0, Socket::wait_read};
  if (error && error != asio::error::eof) broken(error.message());
  return {count, {}};
}

Stream::Step Stream::try_write(std::string_view bytes) {
  if (cancelled_) throw Cancelled();
  std::size_t count = 0;
  if (tls_) {
    const int result = SSL_write_ex(tls(), bytes.data(), bytes.size(), &count);
    return result == 1 ? Step{count, {}} : tls_step(result);
  }
  error_code error;
  count = watched_->socket.write_some(asio::buffer(bytes), error);
  if (error == asio::error::would_block) return {0, Socket::wait_write};
  if (error) broken(error.message());
  return {count, {}};
}

Stream::Step Stream::tls_step(int result) const {
  switch (SSL_get_error(tls(), result)) {
    case SSL_ERROR_WANT_READ:
      return {0, Socket::wait_read};
    case SSL_ERROR_WANT_WRITE:
      return {0, Socket::wait_write};
    case SSL_ERROR_ZERO_RETURN:
      return {};
    default:
      broken(take_tls_error());
  }
}

Async<> Stream::wait_until_ready(Socket::wait_type readiness) {
  error_code error;
  start_clock();
  co_await watched_->socket.async_wait(readiness, asio::redirect_error(asio::use_awaitable, error));
  stop_clock();
  if (std::exchange(watched_->timed_out, false)) {
    broken(fmt::format("nothing arrived for {:g} s", static_cast<double>(timeout_.count()) / 1000));
  }
  if (error) broken(error.message());
}

Async<> Stream::pay_for(std::size_t bytes) {
  const auto began = Clock::now();
  co_await throttle_->spend(bytes);
  held_back_ += Clock::now() - began;
}

// Waits are many and short, so each only moves the deadline. The timer catches up when it fires.
void Stream::start_clock() {
  if (cancelled_) throw Cancelled();
  watched_->deadline = Clock::now() + timeout_;
  if (!watched_->timer_set || watched_->deadline < watched_->timer.expiry()) watch(watched_);
}

void Stream::watch(const std::shared_ptr<Watched>& watched) {
  watched->timer_set = true;
  watched->timer.expires_at(watched->deadline);
  watched->timer.async_wait([weak = std::weak_ptr(watched)](error_code error) {
    const auto alive = weak.lock();
    if (error || !alive) return;
    alive->timer_set = false;
    if (alive->deadline == Clock::time_point::max()) return;
    if (alive->deadline > Clock::now()) return watch(alive);
    alive->timed_out = true;
    alive->socket.cancel(error);  // NOLINT(bugprone-unused-return-value)
  });
}

void Stream::stop_clock() {
  watched_->deadline = Clock::time_point::max();
  if (cancelled_) throw Cancelled();
}

}  // namespace sluice::io::http
