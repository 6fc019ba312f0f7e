#include "io/azure/shared_key.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <boost/algorithm/string/case_conv.hpp>
#include <openssl/core_names.h>

namespace sluice::io::azure {
namespace {

constexpr std::array signed_headers{"Content-Encoding",
                                    "Content-Language",
                                    "Content-Length",
                                    "Content-MD5",
                                    "Content-Type",
                                    "Date",
                                    "If-Modified-Since",
                                    "If-Match",
                                    "If-None-Match",
                                    "If-Unmodified-Since",
                                    "Range"};

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

std::string string_to_sign(std::string_view account, std::string_view method, std::string_view path,
                           const http::Pairs& query, const http::Pairs& headers) {
  std::string text(method);
  text += '\n';
  for (const std::string_view name : signed_headers) {
    const std::string_view value = http::find_header(headers, name);
    text.append(name == "Content-Length" && value == "0" ? "" : value) += '\n';
  }

  http::Pairs sorted;
  std::ranges::copy_if(headers, std::back_inserter(sorted),
                       [](const auto& header) { return header.first.starts_with("x-ms-"); });
  std::ranges::sort(sorted);
  for (const auto& [name, value] : sorted) text.append(name).append(":").append(value) += '\n';

  text.append("/").append(account).append(path);
  sorted = query;
  for (auto& parameter : sorted) boost::algorithm::to_lower(parameter.first);
  std::ranges::sort(sorted);
  for (const auto& [name, value] : sorted) text.append("\n").append(name).append(":").append(value);
  return text;
}

Signer::Signer(std::string_view key) : context_(nullptr, &EVP_MAC_CTX_free) {
  const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> hmac(
      EVP_MAC_fetch(nullptr, OSSL_MAC_NAME_HMAC, nullptr), &EVP_MAC_free);
  if (hmac) context_.reset(EVP_MAC_CTX_new(hmac.get()));
  std::string digest = "SHA256";
  const std::array parameters{
      OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
      OSSL_PARAM_construct_end()};
  if (!context_ ||
      EVP_MAC_init(context_.get(), bytes_of(key), key.size(), parameters.data()) != 1) {
    throw std::runtime_error("OpenSSL does not offer HMAC-SHA256");
  }
}

std::string Signer::sign(std::string_view text) {
  std::array<unsigned char, 32> mac{};
  std::size_t size = 0;
  if (EVP_MAC_init(context_.get(), nullptr, 0, nullptr) != 1 ||
      EVP_MAC_update(context_.get(), bytes_of(text), text.size()) != 1 ||
      EVP_MAC_final(context_.get(), mac.data(), &size, mac.size()) != 1) {
    throw std::runtime_error("OpenSSL could not sign a request");
  }
  return http::base64_encode({reinterpret_cast<const char*>(mac.data()), size});
}

}  // namespace sluice::io::azure
