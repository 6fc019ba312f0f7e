#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/http/url.h"

namespace sluice::io::azure {

enum class Api { blob, dfs };

// What a location is for, which decides the words and the advice in messages.
// That of a raw request may be a whole account, and its path is left for the service to judge.
enum class Use { source, destination, request };

inline std::string_view noun_for(Use use) {
  if (use == Use::request) return "request";
  return use == Use::source ? "source" : "destination";
}

// A lake URL taken apart.
struct Location {
  std::string account;                // Empty for az://container/path.
  std::optional<http::Url> endpoint;  // Up to but not including the container.
  std::optional<Api> api;             // The API that the host name speaks of, if it does.
  std::string container;
  std::string path;  // Decoded, with no leading slash.
  std::string sas;   // Without the question mark.
  Use use = Use::source;
};

inline constexpr std::size_t max_path_characters = 1024;
std::size_t path_characters(std::string_view path);

// Whether `text` has a scheme, and so is not a local path.
bool is_url(std::string_view text);

// Throws UsageError for a local path to write to that was surely meant as a lake URL.
void refuse_mistyped_url(std::string_view path);

// Throws UsageError, which never repeats the query.
Location parse_location(std::string_view text, Use use = Use::source);

}  // namespace sluice::io::azure
