#include "tests/support/webhook.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <sstream>
#include <utility>

namespace sluice::test {
namespace {

bool receive(int socket, std::string& into) {
  std::array<char, 64 << 10> buffer;
  const ssize_t count = recv(socket, buffer.data(), buffer.size(), 0);
  if (count > 0) into.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

void transmit(int socket, const Webhook::Reply& reply) {
  const std::string text =
      reply.interim + "HTTP/1.1 " + std::to_string(reply.status) + " Reply\r\n" + reply.headers +
      "Content-Length: " + std::to_string(reply.body.size()) + "\r\n\r\n" + reply.body;
  send(socket, text.data(), text.size(), MSG_NOSIGNAL);
}

Webhook::Post parse_head(const std::string& head) {
  Webhook::Post post;
  std::istringstream lines(head);
  std::getline(lines, post.request_line, '\r');
  for (std::string name, value;
       std::getline(lines.ignore(), name, ':') && std::getline(lines.ignore(), value, '\r');) {
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
    post.headers[name] += value;
  }
  return post;
}

}  // namespace

Webhook::Webhook(std::size_t max_body_bytes)
    : max_body_bytes_(max_body_bytes), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] { accept_all(); });
}

Webhook::~Webhook() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  {
    const std::lock_guard lock(mutex_);
    for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
  }
  for (std::thread& conversation : conversations_) conversation.join();
  close(listener_);
}

void Webhook::answer_with(Handler handler) {
  const std::lock_guard lock(mutex_);
  handler_ = std::move(handler);
}

std::vector<Webhook::Post> Webhook::take_posts() {
  const std::lock_guard lock(mutex_);
  return std::exchange(posts_, {});
}

void Webhook::accept_all() {
  for (int number = 1;; ++number) {
    const int socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0) return;
    const std::lock_guard lock(mutex_);
    sockets_.push_back(socket);
    conversations_.emplace_back([this, socket, number] {
      converse(socket, number);
      const std::lock_guard closing(mutex_);
      sockets_.remove(socket);
      close(socket);
    });
  }
}

void Webhook::converse(int socket, int number) {
  for (std::string unread;;) {
    while (unread.find("\r\n\r\n") == std::string::npos) {
      if (!receive(socket, unread)) return;
    }
    const std::size_t head_bytes = unread.find("\r\n\r\n") + 4;
    Post post = parse_head(unread.substr(0, head_bytes));
    const std::size_t length = std::stoul(post.headers.at("content-length"));
    if (length > max_body_bytes_) return transmit(socket, {413, "too large"});
    while (unread.size() < head_bytes + length) {
      if (!receive(socket, unread)) return;
    }
    post.body = unread.substr(head_bytes, length);
    post.connection = number;
    unread.erase(0, head_bytes + length);
    const Reply reply = answer(std::move(post));
    if (reply.status == 0) return;
    transmit(socket, reply);
  }
}

Webhook::Reply Webhook::answer(Post post) {
  std::unique_lock lock(mutex_);
  post.time = std::chrono::steady_clock::now();
  post.in_flight = ++in_flight_;
  const Handler handler = handler_;
  lock.unlock();
  Reply reply = handler ? handler(post) : Reply{};
  lock.lock();
  --in_flight_;
  post.status = reply.status;
  posts_.push_back(std::move(post));
  return reply;
}

}  // namespace sluice::test
