#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace sluice::io::http {

// Serves one page over plain HTTP on 127.0.0.1, from a thread of its own that waits for no client.
class PageServer {
 public:
  struct Page {
    std::string path;
    std::string content_type;
    std::function<std::string()> make_body;  // Called on the server's thread.
  };

  // Takes the port, or any free one for 0. Throws std::system_error.
  explicit PageServer(std::uint16_t port);
  ~PageServer();

  std::uint16_t port() const;

  // Call it once. Until then clients wait.
  void serve(Page page);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace sluice::io::http
