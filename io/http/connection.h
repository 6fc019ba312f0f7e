#pragma once

#include "io/http/message.h"
#include "io/http/stream.h"

namespace sluice::io::http {

// HTTP/1.1 over one stream, a request at a time.
class Connection {
 public:
  explicit Connection(EventLoop& loop) : stream_(loop) {}

  Stream& stream() { return stream_; }

  // Asks the proxy at the other end for a tunnel to `origin`.
  Async<> tunnel(const Url& proxy, const Origin& origin);

  // The body of a successful reply goes to `sink` if there is one. After an exception the
  // connection is of no further use.
  Async<Response> exchange(const Request& request, BodySink* sink);

  bool reusable() const { return reusable_; }

 private:
  class Parser;

  Async<> send(std::string head, Content body);
  Async<> feed(Parser& parser);
  Async<> read_body_in_place(std::uint64_t length, BodySink& sink);

  Stream stream_;
  std::string buffer_;  // Bytes read and not yet parsed.
  bool reusable_ = false;
  bool has_replied_ = false;
};

}  // namespace sluice::io::http
