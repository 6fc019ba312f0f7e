#include "engine/deliver/page_head.h"

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

namespace sluice::engine {
namespace {

// Neither mark can lie inside a JSON string, where a quote is escaped.
std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  const std::size_t end = text.find(after);
  return end == std::string_view::npos ? "" : text.substr(0, end);
}

}  // namespace

std::string_view id_of_page(std::string_view page) {
  constexpr std::string_view start = R"({"id":")";
  return page.starts_with(start) ? between(page, start, "\"") : "";
}

std::string source_of_page(std::string_view page) {
  boost::json::error_code not_json;
  const boost::json::value source =
      boost::json::parse(between(page, R"(,"source":)", R"(,"index":)"), not_json);
  return source.is_string() ? std::string(source.get_string()) : "";
}

}  // namespace sluice::engine
