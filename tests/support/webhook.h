#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace sluice::test {

// An HTTP endpoint on loopback, with a thread for each connection. It shares no code with Sluice.
class Webhook {
 public:
  struct Post {
    std::string request_line;
    std::map<std::string, std::string> headers;  // By lower-case name.
    std::string body;
    std::chrono::steady_clock::time_point time;
    int connection = 0;
    int in_flight = 0;  // On arrival, this one included.
    int status = 0;

    const std::string& key() const { return headers.at("idempotency-key"); }
  };

  struct Reply {
    int status = 200;  // 0 hangs up instead.
    std::string body{};
    std::string headers{};  // Whole lines.
    std::string interim{};  // Sent before the reply.
  };

  // Called on the connection's thread, and may sleep. Null accepts everything.
  using Handler = std::function<Reply(const Post&)>;

  // A body above `max_body_bytes` gets 413 and is not read.
  explicit Webhook(std::size_t max_body_bytes = 64 << 20);
  Webhook(const Webhook&) = delete;
  Webhook& operator=(const Webhook&) = delete;
  ~Webhook();

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  std::string url() const { return "http://" + address() + "/hook"; }

  void answer_with(Handler handler);

  // Those that have been answered, in that order, and then forgets them.
  std::vector<Post> take_posts();

 private:
  void accept_all();
  void converse(int socket, int number);
  Reply answer(Post post);

  std::size_t max_body_bytes_;
  int listener_;
  int port_ = 0;
  std::mutex mutex_;
  Handler handler_;
  std::vector<Post> posts_;
  int in_flight_ = 0;
  std::list<int> sockets_;
  std::vector<std::thread> conversations_;
  std::thread acceptor_;
};

}  // namespace sluice::test
