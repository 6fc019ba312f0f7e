#include "tools/lake/message.h"

#include <fmt/core.h>

#include "tools/lake/dates.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr std::size_t chunk_size = 8000;

std::string in_chunks(std::string_view text) {
  std::string framed;
  for (std::size_t start = 0; start < text.size(); start += chunk_size) {
    const std::string_view chunk = text.substr(start, chunk_size);
    framed.append(fmt::format("{:X}\r\n", chunk.size())).append(chunk).append("\r\n");
  }
  framed += "0\r\n\r\n";
  return framed;
}

}  // namespace

std::string_view value_of(const Fields& fields, std::string_view name) {
  for (const Field& field : fields) {
    if (field.name == name) return field.value;
  }
  return {};
}

void Reply::set(std::string_view name, std::string_view value) {
  headers.push_back({std::string(name), std::string(value)});
}

Transmission serialize(const Request& request, Reply reply) {
  Transmission out;
  out.status = reply.status;
  out.text = reply.chunked ? in_chunks(reply.text) : std::move(reply.text);
  out.file = std::move(reply.file);
  out.offset = reply.offset;
  out.length = out.file ? reply.length : out.text.size();

  const bool opens_tunnel = request.method == "CONNECT" && reply.status == 200;
  if (reply.chunked) {
    reply.set("Transfer-Encoding", "chunked");
  } else if (!opens_tunnel) {
    reply.set("Content-Length", std::to_string(out.length));
  }
  if (request.method == "HEAD") out.length = 0;
  if (!opens_tunnel && lower_case(request.header("connection")) == "close") {
    reply.set("Connection", "close");
    out.ending = Ending::close;
  }
  reply.set("Date", http_date(now()));

  out.head = fmt::format("HTTP/1.1 {} {}\r\n", reply.status, reply.reason);
  for (const auto& [name, value] : reply.headers) {
    out.head.append(name).append(": ").append(value).append("\r\n");
  }
  out.head += "\r\n";
  return out;
}

}  // namespace sluice::lake
