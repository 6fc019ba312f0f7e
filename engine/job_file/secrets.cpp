#include "engine/job_file/secrets.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include <boost/algorithm/string/case_conv.hpp>

#include "io/azure/secrets.h"

namespace sluice::engine::job_file {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t shortest_key = 32;

bool is_literal(std::string_view value) {
  return !value.empty() && !value.starts_with("{{");
}

bool has_password(std::string_view url) {
  std::string_view authority = url.substr(url.find("://") + 3);
  authority = authority.substr(0, authority.find_first_of("/?"));
  const std::size_t colon = authority.find(':');
  const std::size_t at = authority.rfind('@');
  return at != npos && colon < at && is_literal(authority.substr(colon + 1, at - colon - 1));
}

// The usual names are in capitals. Any other may be the secret itself, in the wrong place.
std::string shown_variable(const std::string& name) {
  return name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == npos ? name
                                                                                 : "that it names";
}

}  // namespace

bool is_reference(const YamlNode& node) {
  return node.items.size() == 1 && (node.find("env") != nullptr || node.find("file") != nullptr);
}

bool names_secret(std::string_view name) {
  const std::string lower = boost::algorithm::to_lower_copy(std::string(name));
  constexpr std::array endings{"authorization",   "cookie",        "token",          "secret",
                               "password",        "signature",     "apikey",         "api_key",
                               "api-key",         "functions-key", "encryption-key", "accountkey",
                               "subscription-key"};
  return lower == "sig" ||
         std::ranges::any_of(endings, [&](const char* ending) { return lower.ends_with(ending); });
}

bool holds_secret(std::string_view text) {
  const bool is_url = text.find("://") != npos;
  if (is_url && has_password(text)) return true;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("?&;", start), text.size());
    const std::string_view pair = text.substr(start, end - start);
    if (const std::size_t equals = pair.find('=');
        equals != npos && is_literal(pair.substr(equals + 1))) {
      const std::string name = boost::algorithm::to_lower_copy(std::string(pair.substr(0, equals)));
      // An Azure Function's key is its `code`.
      if (is_url && start > 0 && (names_secret(name) || name == "code")) return true;
      // A condition may well test a column named AccountKey.
      const bool is_long = pair.size() - equals > shortest_key;
      if (is_long && (name.ends_with("accountkey") || name == "sig")) return true;
    }
    start = end + 1;
  }
  return false;
}

Fault literal_secret(const YamlNode& node, std::string_view what) {
  return {node.place, fmt::format("{} holds a secret, which must not be in a file that is shared; "
                                  "write {{env: NAME}} or {{file: PATH}} in its place",
                                  what)};
}

std::optional<std::string> Resolver::value(const YamlNode& node, std::string_view what) const {
  if (is_reference(node)) return secret(node, what);
  if (holds_secret(node.scalar(what))) throw literal_secret(node, what);
  return node.text;
}

std::optional<std::string> Resolver::secret(const YamlNode& node, std::string_view what) const {
  if (node.is_scalar()) throw literal_secret(node, what);
  if (!is_reference(node))
    throw Fault(node.place, fmt::format("{} takes {{env: NAME}} or {{file: PATH}}", what));
  const YamlNode& where = node.items.front();
  const std::string& name = where.scalar(where.key);
  const bool is_variable = where.key == "env";
  std::string text =
      is_variable ? environment_.get(name) : io::azure::read_secret_file(path(name)).value_or("");
  if (!is_variable) {
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    text.erase(text.find_last_not_of("\r\n") + 1);
  }
  // A key may be bare bytes.
  if (text.find('\0') != npos && what != "encryption-key")
    throw Fault(where.place, fmt::format("{}: its file looks like UTF-16; save it as UTF-8", what));
  if (!text.empty()) return text;
  report_absent(where.place,
                is_variable
                    ? fmt::format("{}: the variable {} is not set", what, shown_variable(name))
                    : fmt::format("{}: its file is empty or cannot be read", what));
  return std::nullopt;
}

std::string Resolver::expanded(const std::string& text) const {
  const std::string home = environment_.get("HOME");
  return text.starts_with("~/") && !home.empty() ? home + text.substr(1) : text;
}

std::string Resolver::path(const std::string& text) const {
  return std::filesystem::path(base) / expanded(text);
}

void Resolver::report_absent(const Place& place, std::string_view cause) const {
  (needs_secrets_ ? findings_.faults : findings_.notes).emplace_back(place, cause);
}

}  // namespace sluice::engine::job_file
