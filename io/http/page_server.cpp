#include "io/http/page_server.h"

#include <fcntl.h>

#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <fmt/core.h>

#include "io/async.h"

namespace sluice::io::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using boost::system::error_code;

// One more takes the place of the oldest, so silent clients cannot shut others out.
constexpr std::size_t max_clients = 16;
constexpr std::chrono::milliseconds accept_retry_delay{100};

std::string reply_with(std::string_view status, std::string_view type, std::string_view body,
                       bool is_head) {
  return fmt::format(
      "HTTP/1.1 {}\r\nAllow: GET, HEAD\r\nContent-Type: {}\r\nContent-Length: {}\r\n"
      "Connection: close\r\n\r\n{}",
      status, type, body.size(), is_head ? "" : body);
}

}  // namespace

class PageServer::Listener {
 public:
  explicit Listener(std::uint16_t port)
      : acceptor_(loop_, {asio::ip::address_v4::loopback(), port}) {
    ::fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
  }
  ~Listener() { loop_.stop(); }

  std::uint16_t port() const { return acceptor_.local_endpoint().port(); }

  void serve(Page page) {
    page_ = std::move(page);
    spawn(loop_, accept_all());
    thread_ = std::jthread([this] { loop_.run(); });
  }

 private:
  Async<> accept_all() {
    std::vector<std::weak_ptr<tcp::socket>> clients;
    asio::steady_timer pause(loop_);
    while (true) {
      error_code error;
      auto socket = std::make_shared<tcp::socket>(loop_);
      co_await acceptor_.async_accept(*socket, asio::redirect_error(asio::use_awaitable, error));
      if (error) {
        pause.expires_after(accept_retry_delay);
        co_await pause.async_wait(asio::use_awaitable);
        continue;
      }
      std::erase_if(clients, [](const auto& client) { return client.expired(); });
      if (clients.size() == max_clients) {
        clients.front().lock()->close(error);  // NOLINT(bugprone-unused-return-value)
        clients.erase(clients.begin());
      }
      clients.push_back(socket);
      spawn(loop_, answer(std::move(socket)));
    }
  }

  Async<> answer(std::shared_ptr<tcp::socket> socket) const {
    error_code error;
    auto token = asio::redirect_error(asio::use_awaitable, error);
    beast::flat_buffer buffer;
    beast::http::request_parser<beast::http::empty_body> parser;
    co_await beast::http::async_read_header(*socket, buffer, parser, token);
    const std::string reply = error ? reply_with("400 Bad Request", "text/plain", "", false)
                                    : reply_to(parser.get().method(), parser.get().target());
    co_await asio::async_write(*socket, asio::buffer(reply), token);
  }

  std::string reply_to(beast::http::verb method, std::string_view target) const {
    const bool is_head = method == beast::http::verb::head;
    if (target.substr(0, target.find('?')) != page_.path)
      return reply_with("404 Not Found", "text/plain", "See " + page_.path + '\n', is_head);
    if (!is_head && method != beast::http::verb::get)
      return reply_with("405 Method Not Allowed", "text/plain", "", false);
    return reply_with("200 OK", page_.content_type, page_.make_body(), is_head);
  }

  EventLoop loop_{1};
  tcp::acceptor acceptor_;
  Page page_;
  std::jthread thread_;
};

PageServer::PageServer(std::uint16_t port) try : listener_(std::make_unique<Listener>(port)) {
} catch (const boost::system::system_error& error) {
  throw std::system_error(error.code().value(), std::generic_category());
}

PageServer::~PageServer() = default;

std::uint16_t PageServer::port() const {
  return listener_->port();
}

void PageServer::serve(Page page) {
  listener_->serve(std::move(page));
}

}  // namespace sluice::io::http
