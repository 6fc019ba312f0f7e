// Sockets, TLS and pacing. OpenSSL is driven directly because Asio's TLS stream makes a system
// call for each 16 KiB record; here a slice of many records leaves in one.
#include "tools/lake/server.h"

#include <array>
#include <csignal>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <openssl/err.h>

#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr std::size_t slice_size = 256 << 10;
constexpr std::size_t receive_size = 128 << 10;
constexpr std::size_t plain_receive_size = 4 << 10;
constexpr std::uint64_t max_body_size = 256 << 20;
constexpr std::uint32_t max_header_size = 64 << 10;
constexpr std::size_t paced_slices_per_second = 100;
constexpr std::chrono::milliseconds pacing_slack{10};
constexpr std::chrono::milliseconds accept_retry_delay{50};

// Thrown to drop a connection.
struct Hangup {};

// What the connections have in common. There is one thread, and no connection keeps anything in
// the two buffers while it is suspended, so they stay in cache however many there are.
struct Shared {
  Service& service;
  SSL_CTX* tls;
  const Settings& settings = service.account().settings;
  Owned<BIO_METHOD, BIO_meth_free> wire{BIO_meth_new(BIO_TYPE_SOURCE_SINK, "wire")};
  std::vector<char> plain = std::vector<char>(slice_size);
  std::string outgoing{};
  std::string dfs_port_suffix{};
  std::uint64_t connections = 0;
  unsigned in_flight = 0;
};

// What lies below one connection's TLS.
struct Wire {
  int socket;
  std::string& outgoing;
  std::string early{};  // A client may send its hello right behind CONNECT.
};

int write_to_wire(BIO* bio, const char* data, int size) {
  static_cast<Wire*>(BIO_get_data(bio))->outgoing.append(data, size);
  return size;
}

int read_from_wire(BIO* bio, char* into, int size) {
  Wire& wire = *static_cast<Wire*>(BIO_get_data(bio));
  BIO_clear_retry_flags(bio);
  if (const std::size_t copied = wire.early.copy(into, size); copied > 0) {
    wire.early.erase(0, copied);
    return static_cast<int>(copied);
  }
  const ssize_t received = recv(wire.socket, into, size, 0);
  if (received < 0 && errno == EAGAIN) BIO_set_retry_read(bio);
  return static_cast<int>(received);
}

long acknowledge_flush(BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) {
  return command == BIO_CTRL_FLUSH ? 1 : 0;
}

// Counts a request as in flight for as long as it lives.
class Admission {
 public:
  Admission(unsigned& in_flight, bool admitted) : in_flight_(in_flight), weight_(admitted ? 1 : 0) {
    in_flight_ += weight_;
  }
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
  ~Admission() { in_flight_ -= weight_; }

 private:
  unsigned& in_flight_;
  unsigned weight_;
};

class Connection {
 public:
  Connection(Shared& shared, tcp::socket socket, Api port)
      : shared_(shared),
        socket_(std::move(socket)),
        wire_{socket_.native_handle(), shared.outgoing},
        timer_(socket_.get_executor()),
        port_(port),
        number_(++shared.connections) {}

  awaitable<void> run() {
    socket_.set_option(tcp::no_delay(true));
    socket_.non_blocking(true);
    if (port_ == Api::blob || port_ == Api::dfs) start_tls();
    Ending ending = Ending::keep_alive;
    while (ending == Ending::keep_alive) {
      Request request = co_await read_request();
      ending = co_await answer(request);
    }
    if (ending == Ending::reset) socket_.set_option(tcp::socket::linger(true, 0));
  }

 private:
  void start_tls() {
    ssl_.reset(SSL_new(shared_.tls));
    BIO* bio = BIO_new(shared_.wire.get());
    BIO_set_data(bio, &wire_);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl_.get(), bio, bio);
    SSL_set_read_ahead(ssl_.get(), 1);
    SSL_set_default_read_buffer_len(ssl_.get(), receive_size);
    SSL_set_accept_state(ssl_.get());
    wire_.early = std::exchange(unparsed_, {});
  }

  // At least one byte, good until the connection is next suspended.
  awaitable<std::string_view> receive() {
    if (!ssl_) {
      const std::size_t size =
          co_await socket_.async_read_some(asio::buffer(received_), use_awaitable);
      co_return std::string_view(received_.data(), size);
    }
    while (true) {
      ERR_clear_error();
      // Peeking lets the handshake's bytes leave before any of a request is in the shared buffer.
      char first = 0;
      const int error = SSL_get_error(ssl_.get(), SSL_peek(ssl_.get(), &first, 1));
      if (!shared_.outgoing.empty()) co_await flush();
      if (error == SSL_ERROR_NONE) break;
      if (error != SSL_ERROR_WANT_READ) throw Hangup{};
      co_await socket_.async_wait(tcp::socket::wait_read, use_awaitable);
    }
    const int size = SSL_read(ssl_.get(), shared_.plain.data(), slice_size);
    if (size <= 0) throw Hangup{};
    co_return std::string_view(shared_.plain.data(), size);
  }

  awaitable<Request> read_request() {
    http::request_parser<http::string_body> parser;
    parser.header_limit(max_header_size);
    parser.body_limit(max_body_size);
    parser.eager(true);
    error_code error;
    while (!parser.is_done()) {
      std::string_view bytes = unparsed_;
      if (bytes.empty()) {
        bytes = co_await receive();
      } else if (error == http::error::need_more) {
        bytes = unparsed_.append(co_await receive());
      }
      error.clear();
      unparsed_ = bytes.substr(parser.put(asio::buffer(bytes), error));
      if (error && error != http::error::need_more) {
        write("HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
        co_await flush();
        throw Hangup{};
      }
    }
    co_return to_request(parser.get());
  }

  Request to_request(http::request<http::string_body>& message) const {
    Request request;
    request.port = port_;
    request.method = message.method_string();
    request.target = message.target();
    for (const auto& field : message) {
      request.headers.push_back({lower_case(field.name_string()), field.value()});
    }
    request.body = std::move(message.body());
    request.connection = number_;
    request.in_flight = shared_.in_flight + 1;
    return request;
  }

  awaitable<Ending> answer(Request& request) {
    // Throttled requests do not count, or retries alone could keep the lake over its limit.
    const Admission admission(shared_.in_flight,
                              port_ != Api::proxy && !shared_.service.is_over_limit(request));
    if (shared_.settings.latency_ms > 0 && port_ != Api::proxy) {
      co_await sleep_until(Clock::now() + std::chrono::milliseconds(shared_.settings.latency_ms));
    }
    const Transmission transmission = shared_.service.answer(request);
    if (transmission.ending != Ending::reset) co_await transmit(transmission);
    while (transmission.ending == Ending::stall) {  // Throws when the client leaves.
      co_await socket_.async_read_some(asio::buffer(received_), use_awaitable);
    }
    if (port_ == Api::proxy && transmission.status == 200) {
      port_ = request.target.ends_with(shared_.dfs_port_suffix) ? Api::dfs : Api::blob;
      start_tls();
    }
    co_return transmission.ending;
  }

  awaitable<void> transmit(const Transmission& transmission) {
    const std::size_t bandwidth = shared_.settings.bandwidth;
    const std::size_t paced_size = std::max<std::size_t>(bandwidth / paced_slices_per_second, 1);
    std::string_view head = transmission.head;
    std::uint64_t sent = 0;
    Clock::time_point due = Clock::now();
    while (!head.empty() || sent < transmission.length) {
      std::size_t size = std::min(transmission.length - sent, slice_size - head.size());
      if (bandwidth > 0) {
        size = std::min(size, paced_size);
        // Late timers are made up for, but time lost to a slow reader earns no burst.
        due = std::max(due, Clock::now() - pacing_slack) +
              std::chrono::nanoseconds(size * std::nano::den / bandwidth);
        co_await sleep_until(due);
      } else if (sent > 0) {
        co_await asio::post(socket_.get_executor(), use_awaitable);  // Let the others have a turn.
      }
      write(fill_slice(std::exchange(head, {}), transmission, sent, size));
      sent += size;
      co_await flush();
    }
  }

  std::string_view fill_slice(std::string_view head, const Transmission& transmission,
                              std::uint64_t start, std::size_t size) {
    char* body = std::ranges::copy(head, shared_.plain.data()).out;
    if (!transmission.file) {
      transmission.text.copy(body, size, start);
    } else if (size > 0 && !transmission.file->read(transmission.offset + start, {body, size})) {
      throw Hangup{};
    }
    return {shared_.plain.data(), head.size() + size};
  }

  void write(std::string_view bytes) {
    if (!ssl_) {
      shared_.outgoing += bytes;
    } else if (SSL_write(ssl_.get(), bytes.data(), static_cast<int>(bytes.size())) <= 0) {
      shared_.outgoing.clear();
      throw Hangup{};
    }
  }

  awaitable<void> flush() {
    error_code error;
    const std::size_t sent = socket_.write_some(asio::buffer(shared_.outgoing), error);
    const std::string rest = shared_.outgoing.substr(sent);
    shared_.outgoing.clear();
    if (error && error != asio::error::would_block) throw Hangup{};
    if (!rest.empty()) {
      co_await asio::async_write(socket_, asio::buffer(rest), use_awaitable);
    }
  }

  awaitable<void> sleep_until(Clock::time_point time) {
    timer_.expires_at(time);
    return timer_.async_wait(use_awaitable);
  }

  Shared& shared_;
  tcp::socket socket_;
  Wire wire_;
  asio::steady_timer timer_;
  Api port_;
  std::uint64_t number_;
  Owned<SSL, SSL_free> ssl_;
  std::array<char, plain_receive_size> received_;
  std::string unparsed_;
};

awaitable<void> converse(Shared& shared, tcp::socket socket, Api port) {
  Connection connection(shared, std::move(socket), port);
  co_await connection.run();
}

awaitable<void> accept_all(Shared& shared, tcp::acceptor acceptor, Api port) {
  asio::steady_timer pause(acceptor.get_executor());
  while (true) {
    error_code error;
    tcp::socket socket = co_await acceptor.async_accept(asio::redirect_error(use_awaitable, error));
    if (error) {
      // Most likely out of descriptors, which a closing connection cures.
      pause.expires_after(accept_retry_delay);
      co_await pause.async_wait(use_awaitable);
    } else {
      // Detached: an exception, such as the client leaving, ends just this connection.
      asio::co_spawn(acceptor.get_executor(), converse(shared, std::move(socket), port),
                     asio::detached);
    }
  }
}

}  // namespace

void serve(Service& service, SSL_CTX* tls, const std::function<void(Ports)>& ready) {
  Shared shared{service, tls};
  BIO_meth_set_write(shared.wire.get(), write_to_wire);
  BIO_meth_set_read(shared.wire.get(), read_from_wire);
  BIO_meth_set_ctrl(shared.wire.get(), acknowledge_flush);

  asio::io_context context(1);
  const auto listen = [&](std::uint16_t number, Api port) {
    tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), number});
    const std::uint16_t bound = acceptor.local_endpoint().port();
    const asio::any_io_executor executor = acceptor.get_executor();
    asio::co_spawn(executor, accept_all(shared, std::move(acceptor), port), asio::detached);
    return bound;
  };
  const Ports ports{listen(shared.settings.port, Api::blob), listen(0, Api::dfs),
                    listen(0, Api::proxy), listen(0, Api::identity)};
  shared.dfs_port_suffix = ':' + std::to_string(ports.dfs);

  asio::signal_set signals(context, SIGINT, SIGTERM);
  signals.async_wait([&](const error_code& /*error*/, int /*signal*/) { context.stop(); });
  ready(ports);
  context.run();
}

}  // namespace sluice::lake
