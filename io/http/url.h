#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sluice::io::http {

struct Origin {
  bool tls = true;
  std::string host;  // Lower case; an IPv6 address has no brackets.
  std::uint16_t port = 443;

  auto operator<=>(const Origin&) const = default;

  std::string host_and_port() const;
  std::string authority() const;  // As in a Host header: no port if it is the default.
  bool is_address() const;
  bool is_loopback() const;
};

struct Url {
  Origin origin;
  std::string path;  // Encoded, with no trailing slash.
  std::string user_and_password;

  bool operator==(const Url&) const = default;
};

// Nothing unless `text` is an http or https URL with a host.
std::optional<Url> parse_url(std::string_view text);

std::string encode_component(std::string_view text);
std::string encode_path(std::string_view path);

// Nothing if a percent sign is not followed by two hexadecimal digits.
std::optional<std::string> percent_decode(std::string_view text);

std::string base64_encode(std::string_view bytes);
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace sluice::io::http
