#include "io/http/connection.h"

#include <algorithm>
#include <iterator>

#include <boost/beast/http/basic_parser.hpp>
#include <fmt/format.h>

#include "io/error.h"

namespace sluice::io::http {
namespace {

namespace beast = boost::beast;
using Kind = TransportError::Kind;

constexpr std::size_t read_bytes = 16 << 10;
constexpr std::size_t joined_body_bytes = 32 << 10;
static_assert(joined_body_bytes < Content::piece_bytes);
constexpr std::uint32_t max_header_bytes = 64 << 10;
// Above the largest listing page: 5,000 entries with long names.
constexpr std::size_t max_kept_body_bytes = 32 << 20;

void copy_to(ByteSink& sink, std::string_view bytes) {
  while (!bytes.empty()) {
    const std::span<char> room = sink.room();
    const std::size_t count = bytes.copy(room.data(), room.size());
    sink.filled(count);
    bytes.remove_prefix(count);
  }
}

std::string serialise(const Request& request) {
  std::string text;
  text.reserve(1024 + (request.body.size() <= joined_body_bytes ? request.body.size() : 0));
  const auto add_line = [&](std::string_view name, std::string_view separator,
                            std::string_view value) {
    if (value.find_first_of("\r\n") != std::string_view::npos) {
      throw StoreError(Failure::this_path,
                       fmt::format("the {} of a request holds a line break", name));
    }
    text.append(name).append(separator).append(value).append("\r\n");
  };
  add_line(request.method, " ", request.target + " HTTP/1.1");
  add_line("Host", ": ", request.method == "CONNECT" ? request.target : request.origin.authority());
  if (find_header(request.headers, "User-Agent").empty())
    add_line("User-Agent", ": ", "sluice/" SLUICE_VERSION);
  for (const auto& [name, value] : request.headers) add_line(name, ": ", value);
  text += "\r\n";
  return text;
}

}  // namespace

// Beast's parser, filling a Response. A body goes to `sink` once that is set.
class Connection::Parser final : public beast::http::basic_parser<false> {
 public:
  explicit Parser(const Request& request) : excerpt_bytes_(request.reply_excerpt_bytes) {
    skip(request.method == "HEAD" || request.method == "CONNECT");
    header_limit(max_header_bytes);
    body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  Response response;
  ByteSink* sink = nullptr;

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  void on_response_impl(int status, Text /*reason*/, int /*version*/, Error& /*error*/) override {
    response.status = status;
    response.headers.reserve(24);
  }

  void on_field_impl(beast::http::field /*known*/, Text name, Text value,
                     Error& /*error*/) override {
    response.headers.emplace_back(name, value);
  }

  void on_body_init_impl(const boost::optional<std::uint64_t>& length, Error& /*error*/) override {
    if (length && *length <= max_kept_body_bytes && sink == nullptr && !excerpt_bytes_)
      response.body.reserve(*length);
  }

  std::size_t on_body_impl(Text bytes, Error& error) override {
    if (sink != nullptr) {
      copy_to(*sink, bytes);
    } else if (excerpt_bytes_) {
      response.body.append(bytes.substr(0, *excerpt_bytes_ - response.body.size()));
    } else if (response.body.size() + bytes.size() > max_kept_body_bytes) {
      error = beast::http::error::body_limit;
    } else {
      response.body.append(bytes);
    }
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }

  void on_request_impl(beast::http::verb, Text, Text, int, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  std::optional<std::size_t> excerpt_bytes_;
};

Async<> Connection::tunnel(const Url& proxy, const Origin& origin) {
  Request request{"CONNECT", origin, origin.host_and_port(), {}, {}};
  if (!proxy.user_and_password.empty()) {
    request.headers.emplace_back("Proxy-Authorization",
                                 "Basic " + base64_encode(proxy.user_and_password));
  }
  const Response response = co_await exchange(request, nullptr);
  has_replied_ = false;
  if (response.ok()) co_return;
  throw TransportError(response.status >= 500 ? Kind::broken : Kind::hopeless,
                       fmt::format("the proxy {} refused the tunnel with status {}; check {}",
                                   proxy.origin.host_and_port(), response.status,
                                   response.status == 407 ? "the user and password in HTTPS_PROXY"
                                                          : "HTTPS_PROXY and NO_PROXY"));
}

Async<Response> Connection::exchange(const Request& request, BodySink* sink) {
  reusable_ = false;
  const auto sent = stream_.own_time();
  bool is_sent = true;
  std::optional<Parser> reply;
  try {
    try {
      co_await send(serialise(request), request.body);
    } catch (const TransportError&) {
      // A server may refuse a request and hang up without reading its body. The refusal is waiting.
      if (stream_.own_time() - sent >= stream_.timeout()) throw;
      is_sent = false;
    }
    // Interim replies, such as 103, are passed over.
    while (!reply || reply->response.status / 100 == 1) {
      reply.emplace(request);
      while (!reply->is_header_done()) co_await feed(*reply);
    }
  } catch (const TransportError& error) {
    const bool was_prompt = stream_.own_time() - sent < stream_.timeout();
    if (!has_replied_ || !was_prompt || reply->got_some()) throw;
    throw TransportError(Kind::stale, error.what());
  }
  Parser& parser = *reply;
  if (!is_sent && parser.response.ok()) {
    throw TransportError(Kind::broken, "the connection was closed before the request was sent");
  }
  parser.response.latency = stream_.own_time() - sent;

  if (sink != nullptr && parser.response.ok()) {
    sink->begin(parser.response);
    parser.sink = sink;
  }
  if (parser.sink != nullptr && parser.content_length()) {
    co_await read_body_in_place(*parser.content_length(), *sink);
  } else {
    try {
      while (!parser.is_done()) co_await feed(parser);
    } catch (const TransportError&) {
      if (!request.reply_excerpt_bytes) throw;
      co_return std::move(parser.response);
    }
  }
  has_replied_ = true;
  reusable_ = is_sent && parser.keep_alive() && buffer_.empty();
  co_return std::move(parser.response);
}

Async<> Connection::send(std::string head, Content body) {
  std::string buffer;
  std::string_view piece = body.take_piece(buffer);
  // A small body leaves in one packet with its header.
  if (piece.size() <= joined_body_bytes) head += std::exchange(piece, {});
  co_await stream_.write(head);
  for (; !piece.empty(); piece = body.take_piece(buffer)) co_await stream_.write(piece);
}

// Parses what is buffered, or else reads more.
Async<> Connection::feed(Parser& parser) {
  beast::error_code error = beast::http::error::need_more;
  if (!buffer_.empty()) buffer_.erase(0, parser.put(boost::asio::buffer(buffer_), error));
  if (error == beast::http::error::need_more) {
    if (buffer_.size() > max_header_bytes) throw TransportError(Kind::broken, "endless reply line");
    const std::size_t held = buffer_.size();
    buffer_.resize(held + read_bytes);
    const std::size_t count = co_await stream_.read_some({buffer_.data() + held, read_bytes});
    buffer_.resize(held + count);
    if (count > 0) co_return;
    if (!parser.got_some()) throw TransportError(Kind::broken, "the connection was closed");
    parser.put_eof(error);
  }
  if (error) throw TransportError(Kind::broken, "bad reply: " + error.message());
}

// A body of known length needs no parsing, so it is decrypted straight into the sink's memory.
Async<> Connection::read_body_in_place(std::uint64_t length, BodySink& sink) {
  const std::size_t buffered = std::min<std::uint64_t>(buffer_.size(), length);
  copy_to(sink, std::string_view(buffer_).substr(0, buffered));
  buffer_.erase(0, buffered);
  for (std::uint64_t left = length - buffered; left > 0;) {
    const std::span<char> room = sink.room();
    const std::size_t count =
        co_await stream_.read_some(room.first(std::min<std::uint64_t>(room.size(), left)));
    if (count == 0) throw TransportError(Kind::broken, "the reply was cut short");
    sink.filled(count);
    left -= count;
  }
}

}  // namespace sluice::io::http
