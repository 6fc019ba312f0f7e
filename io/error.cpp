#include "io/error.h"

#include <algorithm>
#include <vector>

#include <boost/algorithm/string/find.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "io/hidden.h"

namespace sluice::io {
namespace {

std::vector<std::pair<std::string, std::string>>& hidden() {
  static std::vector<std::pair<std::string, std::string>> all;
  return all;
}

}  // namespace

void hide(std::string secret, std::string shown) {
  hidden().emplace_back(std::move(secret), std::move(shown));
}

std::string redact(std::string text) {
  for (const auto& [secret, shown] : hidden()) boost::algorithm::replace_all(text, secret, shown);
  constexpr std::string_view mask = "REDACTED";
  for (const std::string_view key : {"sig=", "sig%3D", "AccountKey="}) {
    for (std::size_t from = 0;;) {
      const std::string_view rest = std::string_view(text).substr(from);
      const auto found = boost::algorithm::ifind_first(rest, key);
      if (found.empty()) break;
      const auto begin = from + static_cast<std::size_t>(found.end() - rest.begin());
      const std::size_t end = std::min(text.find_first_of("&; \n'\"", begin), text.size());
      text.replace(begin, end - begin, mask);
      from = begin + mask.size();
    }
  }
  return text;
}

}  // namespace sluice::io
