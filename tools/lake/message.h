// HTTP messages as plain data, so that only server.cpp needs Asio and Beast.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::lake {

class File;

enum class Api { blob, dfs, token, proxy, identity, logs };

constexpr std::string_view json_type = "application/json;charset=utf-8";

struct Field {
  std::string name;
  std::string value;
};
using Fields = std::vector<Field>;

// Empty when there is no such field.
std::string_view value_of(const Fields& fields, std::string_view name);

struct Request {
  Api port = Api::blob;  // What the port serves, unless the host or the path says otherwise.
  std::string method;
  std::string target;
  Fields headers;  // Names are in lower case.
  std::string body;
  std::uint64_t connection = 0;
  unsigned in_flight = 0;  // On arrival, this request included.

  std::string_view header(std::string_view name) const { return value_of(headers, name); }
};

// What the connection does once a reply has been written.
enum class Ending { keep_alive, close, reset, stall };

struct Reply {
  int status = 200;
  std::string reason = "OK";
  Fields headers{};
  bool chunked = false;

  // The body is `text`, or `length` bytes of `file` from `offset`.
  std::string text{};
  std::shared_ptr<const File> file{};
  std::uint64_t offset = 0;
  std::uint64_t length = 0;

  void set(std::string_view name, std::string_view value);
  void set_if_any(std::string_view name, std::string_view value) {
    if (!value.empty()) set(name, value);
  }
};

// A reply ready to be written: `head`, then `length` bytes of `text` or `file`.
struct Transmission {
  int status = 0;
  std::string head;
  std::string text;
  std::shared_ptr<const File> file;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  Ending ending = Ending::keep_alive;
};

Transmission serialize(const Request& request, Reply reply);

}  // namespace sluice::lake
