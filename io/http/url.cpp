#include "io/http/url.h"

#include <arpa/inet.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <openssl/evp.h>

namespace sluice::io::http {

namespace urls = boost::urls;

std::string Origin::host_and_port() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

std::string Origin::authority() const {
  std::string text = host_and_port();
  if (port == (tls ? 443 : 80)) text.resize(text.rfind(':'));
  return text;
}

bool Origin::is_address() const {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool Origin::is_loopback() const {
  return host == "localhost" || host == "::1" || (host.starts_with("127.") && is_address());
}

std::optional<Url> parse_url(std::string_view text) {
  const auto parsed = urls::parse_uri(text);
  if (!parsed || parsed->encoded_host().empty()) return std::nullopt;
  const bool tls = parsed->scheme_id() == urls::scheme::https;
  if (!tls && parsed->scheme_id() != urls::scheme::http) return std::nullopt;
  const std::uint16_t default_port = tls ? 443 : 80;
  const std::uint16_t port = parsed->has_port() ? parsed->port_number() : default_port;
  if (port == 0) return std::nullopt;

  std::string host(parsed->encoded_host_address());
  boost::algorithm::to_lower(host);
  Url url{{tls, host, port}, std::string(parsed->encoded_path()), parsed->userinfo()};
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

std::string encode_component(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars);
}

std::string encode_path(std::string_view path) {
  static constexpr auto allowed = urls::unreserved_chars + '/';
  return urls::encode(path, allowed);
}

std::optional<std::string> percent_decode(std::string_view text) {
  const auto checked = urls::make_pct_string_view(text);
  if (!checked) return std::nullopt;
  return checked->decode();
}

std::string base64_encode(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> base64_decode(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  if (size < 3) return std::nullopt;
  // OpenSSL counts the padding as zero bytes.
  bytes.resize(static_cast<std::size_t>(size) - (text.ends_with("==") ? 2 : 0) -
               (text.ends_with('=') && !text.ends_with("==") ? 1 : 0));
  return bytes;
}

}  // namespace sluice::io::http
