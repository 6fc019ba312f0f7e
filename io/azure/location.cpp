#include "io/azure/location.h"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include "io/error.h"

namespace sluice::io::azure {
namespace {

constexpr auto npos = std::string_view::npos;

// Removes and returns what comes before `separator`, which is dropped.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

// `fault` follows "the source" or "the destination".
[[noreturn]] void refuse(Use use, std::string_view fault) {
  throw UsageError(fmt::format("the {} {}", noun_for(use), fault));
}

[[noreturn]] void refuse_character(Use use, char character) {
  refuse(use,
         fmt::format("path contains '{}', which a lake path may not; {}", character,
                     character == '\\' ? "separate directories with /"
                     : character == '?'
                         ? "only a whole SAS may follow one, and a URL that has one needs quotes"
                     : use == Use::source ? "name a directory above it and add -r"
                                          : "choose another name"));
}

void check_path(Use use, std::string_view path) {
  if (path.find("&sig=") != npos) {
    refuse(use, "path seems to end in a SAS; put a question mark before it");
  }
  if (const std::size_t found = path.find_first_of("\\:?"); found != npos) {
    refuse_character(use, path[found]);
  }
  if (const std::size_t characters = path_characters(path); characters > max_path_characters) {
    refuse(use,
           fmt::format(
               "path is {} characters long, and a lake path may have at most 1,024; shorten it",
               characters));
  }
}

void set_endpoint(Location& location, std::string_view scheme, std::string_view authority) {
  location.endpoint = http::parse_url(fmt::format("{}://{}", scheme, authority));
  if (!location.endpoint || !location.endpoint->user_and_password.empty()) {
    refuse(location.use, "URL has no valid host; it should look like ACCOUNT.dfs.core.windows.net");
  }
  const std::string& host = location.endpoint->origin.host;
  if (host.find(".dfs.") != npos) {
    location.api = Api::dfs;
  } else if (host.find(".blob.") != npos) {
    location.api = Api::blob;
  }
  if (location.api) location.account = host.substr(0, host.find('.'));
}

}  // namespace

std::size_t path_characters(std::string_view path) {
  return static_cast<std::size_t>(
      std::ranges::count_if(path, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

bool is_url(std::string_view text) {
  const std::size_t end = text.find("://");
  return end != npos && end > 0 && text.find('/') > end;
}

void refuse_mistyped_url(std::string_view path) {
  const std::string_view first = path.substr(0, path.find('/'));
  const bool names_host = first.find(".dfs.") != npos || first.find(".blob.") != npos;
  const bool has_sas = path.find("?sig=") != npos || path.find("&sig=") != npos;
  if (is_url(path) || !(names_host || has_sas || first.ends_with(':'))) return;
  throw UsageError(
      "a place to write to looks like a lake URL without its scheme; start it with az://, abfss:// "
      "or "
      "https://, or with ./ if it is a local folder");
}

Location parse_location(std::string_view text, Use use) {
  const std::string scheme = boost::algorithm::to_lower_copy(std::string(take_until(text, ':')));
  text.remove_prefix(2);
  const bool is_http = scheme == "https" || scheme == "http";
  if (!is_http && scheme != "az" && scheme != "abfs" && scheme != "abfss" && scheme != "wasb" &&
      scheme != "wasbs") {
    throw UsageError(fmt::format(
        "{}:// is not a kind of {} that Sluice knows; use abfss://, az://, wasbs://, https:// "
        "or a local path",
        scheme, noun_for(use)));
  }

  Location location;
  location.use = use;
  const bool has_query = text.find('?') != npos;
  std::string_view rest = take_until(text, '?');
  location.sas = text;
  if (has_query && !text.starts_with("sig=") && text.find("&sig=") == npos)
    refuse_character(use, '?');

  std::string_view authority = take_until(rest, '/');
  if (!is_http && authority.find('@') != npos) {
    location.container = take_until(authority, '@');
    // A bare account name, as fsspec allows.
    if (authority.find_first_of(".:") == npos) location.account = authority;
    if (location.account.empty()) set_endpoint(location, "https", authority);
    if (location.account.empty()) {
      refuse(use, "URL's host should look like ACCOUNT.dfs.core.windows.net");
    }
  } else if (!is_http && authority.find('.') == npos) {
    location.container = authority;
  } else {
    set_endpoint(location, is_http ? scheme : "https", authority);
    if (!location.api) {
      // Path style, as emulators use.
      location.account = take_until(rest, '/');
      location.endpoint->path = '/' + http::encode_component(location.account);
    }
    location.container = take_until(rest, '/');
  }

  // Only web URLs are percent-encoded. The other forms are written as the names are.
  location.path = rest.substr(std::min(rest.find_first_not_of('/'), rest.size()));
  if (is_http) {
    for (std::string* part : {&location.container, &location.path}) {
      auto decoded = http::percent_decode(*part);
      if (!decoded) refuse(use, "URL has a stray %; write a percent sign as %25");
      *part = std::move(*decoded);
    }
  }
  if (use == Use::request) return location;
  if (location.container.empty()) {
    refuse(use, "names no container; it should look like az://CONTAINER/PATH/");
  }
  if (const std::size_t found = location.container.find_first_of("\\:"); found != npos) {
    refuse_character(use, location.container[found]);
  }
  while (location.path.ends_with("//")) location.path.pop_back();
  check_path(use, location.path);
  return location;
}

}  // namespace sluice::io::azure
