#pragma once

#include <span>
#include <vector>

#include <boost/asio/ip/tcp.hpp>

#include "io/async.h"
#include "io/http/throttle.h"
#include "io/http/tls.h"

namespace sluice::io::http {

using Addresses = std::vector<boost::asio::ip::tcp::endpoint>;

// A TCP connection, with TLS once `start_tls` has been called. OpenSSL reads the socket itself and
// Asio only waits for it: asio::ssl::stream would add two copies and a completion for each record.
// Failures are TransportError, or Cancelled after `cancel`.
class Stream {
 public:
  explicit Stream(EventLoop& loop) : watched_(std::make_shared<Watched>(loop)) {}

  Async<> connect(Addresses addresses);
  Async<> start_tls(TlsContext& context, const Origin& origin);
  Async<> write(std::string_view bytes);

  // At least one byte, or 0 if the peer has closed the connection in good order.
  Async<std::size_t> read_some(std::span<char> into);

  void cancel();
  SSL* tls() const { return tls_.get(); }

  // The longest that any one wait may last.
  std::chrono::milliseconds timeout() const { return timeout_; }
  void set_timeout(std::chrono::milliseconds timeout) { timeout_ = timeout; }

  // Paces the bytes both ways from now on, unless it is null.
  void set_throttle(Throttle* throttle) { throttle_ = throttle; }

  // A clock that stands still while the throttle holds this stream back.
  std::chrono::steady_clock::time_point own_time() const {
    return std::chrono::steady_clock::now() - held_back_;
  }

 private:
  using Socket = boost::asio::ip::tcp::socket;

  // Shared with the timer's handler, which may outlive the stream.
  struct Watched {
    explicit Watched(EventLoop& loop) : socket(loop), timer(loop) {}
    Socket socket;
    boost::asio::steady_timer timer;
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
    bool timer_set = false;
    bool timed_out = false;
  };

  // The outcome of one non-blocking call: a count, or the readiness to wait for.
  struct Step {
    std::size_t count = 0;
    std::optional<Socket::wait_type> blocked_on;
  };

  Step try_read(std::span<char> into);
  Step try_write(std::string_view bytes);
  Step tls_step(int result) const;
  Async<> wait_until_ready(Socket::wait_type readiness);
  Async<> pay_for(std::size_t bytes);

  void start_clock();
  static void watch(const std::shared_ptr<Watched>& watched);
  void stop_clock();

  std::shared_ptr<Watched> watched_;
  TlsHandle tls_{nullptr, &SSL_free};
  std::chrono::milliseconds timeout_{};
  Throttle* throttle_ = nullptr;
  std::chrono::steady_clock::duration held_back_{};
  std::size_t read_without_waiting_ = 0;
  bool cancelled_ = false;
};

}  // namespace sluice::io::http
