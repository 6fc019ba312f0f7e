#include "tools/lake/request_log.h"

#include <array>
#include <stdexcept>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace sluice::lake {
namespace {

// In the order of their enums.
constexpr std::array api_names{"blob", "dfs", "token", "proxy", "identity", "logs"};
constexpr std::array scheme_names{"none", "shared_key", "sas", "bearer"};

boost::json::value text_or_null(std::string_view text) {
  if (text.empty()) return nullptr;
  return boost::json::string(text);
}

}  // namespace

RequestLog::RequestLog(const std::string& path) {
  if (path.empty()) return;
  file_.open(path, std::ios::app);
  if (!file_) throw std::runtime_error("cannot append to " + path);
}

void RequestLog::add(const Call& call, std::string_view operation, std::string_view fault,
                     const Transmission& transmission) {
  if (!file_.is_open()) return;
  const Request& request = call.request;
  const boost::json::object line{
      {"api", api_names.at(static_cast<std::size_t>(call.api))},
      {"operation", operation},
      {"method", request.method},
      {"host",
       request.method == "CONNECT" ? std::string_view(request.target) : call.header("host")},
      {"path", call.subject()},
      {"range", text_or_null(call.header(call.range_header()))},
      {"if_match", text_or_null(call.header("if-match"))},
      {"auth", scheme_names.at(static_cast<std::size_t>(call.scheme()))},
      {"status", transmission.status},
      {"fault", text_or_null(fault)},
      {"connection", request.connection},
      {"in_flight", request.in_flight},
      {"bytes", transmission.length}};
  file_ << boost::json::serialize(line) + '\n' << std::flush;
}

}  // namespace sluice::lake
