#pragma once

#include <strings.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/content.h"
#include "io/entry.h"
#include "io/http/url.h"

namespace sluice::io::http {

using Pairs = std::vector<std::pair<std::string, std::string>>;

// Empty if there is no such header.
inline std::string_view find_header(const Pairs& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (key.size() == name.size() && strncasecmp(key.data(), name.data(), name.size()) == 0) {
      return value;
    }
  }
  return {};
}

inline bool is_header_name(std::string_view name) {
  constexpr std::string_view separators = R"~("(),/:;<=>?@[\]{})~";
  return !name.empty() && std::ranges::all_of(name, [&](char byte) {
    return byte > ' ' && byte < '\x7f' && separators.find(byte) == std::string_view::npos;
  });
}

struct Request {
  std::string method;
  Origin origin;
  std::string target;  // The encoded path and query.
  Pairs headers;
  Content body;
  // If set, the status is what counts: only this much of the body is kept, and it may be cut short.
  std::optional<std::size_t> reply_excerpt_bytes = std::nullopt;

  void set_body(Content content) {
    body = content;
    headers.emplace_back("Content-Length", std::to_string(content.size()));
  }
};

struct Response {
  int status = 0;
  Pairs headers;
  std::string body;  // Empty if it went to a BodySink.
  std::chrono::steady_clock::duration latency{};

  bool ok() const { return status / 100 == 2; }
  std::string_view header(std::string_view name) const { return find_header(headers, name); }
};

// Takes the body of a successful reply as it arrives.
class BodySink : public ByteSink {
 public:
  // Called with the header, before any of the body. May throw to refuse the reply.
  virtual void begin(const Response& response) = 0;
};

// A request got no complete reply.
class TransportError : public std::runtime_error {
 public:
  enum class Kind {
    broken,    // Worth another try.
    unsent,    // No connection was made, so the server has seen nothing.
    stale,     // A kept connection had been closed by the server; try another at once.
    hopeless,  // A refused certificate or proxy; trying again cannot help.
  };

  TransportError(Kind kind, const std::string& message)
      : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace sluice::io::http
