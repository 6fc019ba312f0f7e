#include "io/azure/shared_key.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/chrono.h>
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

std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

// The service collates names as .NET's en-US does. Hyphens are passed over, and an underscore comes
// before the digits. Of names that are then equal, the one whose hyphen is later comes first.
bool collates_before(std::string_view left, std::string_view right) {
  const auto is_hyphen = [](char letter) { return letter == '-'; };
  const auto take_weight = [](std::string_view& name) {
    while (name.starts_with('-')) name.remove_prefix(1);
    if (name.empty()) return '\0';
    const char letter = name.front();
    name.remove_prefix(1);
    return letter == '_' ? '\1' : letter;
  };
  for (std::string_view one = left, other = right; !one.empty() || !other.empty();) {
    const char first = take_weight(one);
    const char second = take_weight(other);
    if (first != second) return first < second;
  }
  return std::ranges::lexicographical_compare(left, right, {}, is_hyphen, is_hyphen);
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
  for (const auto& [name, value] : headers) {
    if (strncasecmp(name.c_str(), "x-ms-", 5) == 0) sorted.emplace_back(lower_case(name), value);
  }
  std::ranges::sort(sorted, collates_before, &http::Pairs::value_type::first);
  for (const auto& [name, value] : sorted) text.append(name).append(":").append(value) += '\n';

  text.append("/").append(account).append(path);
  sorted = query;
  for (auto& parameter : sorted) parameter.first = lower_case(std::move(parameter.first));
  std::ranges::sort(sorted);
  std::string_view previous;
  for (const auto& [name, value] : sorted) {
    if (std::exchange(previous, name) == name) {
      text.append(",").append(value);
    } else {
      text.append("\n").append(name).append(":").append(value);
    }
  }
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

std::string read_only_sas(Signer& signer, std::string_view account, std::string_view path,
                          std::time_t expiry) {
  constexpr std::string_view version = "2021-06-08";
  const std::string until = fmt::format("{:%FT%T}Z", fmt::gmtime(expiry));
  // A line for each field that a SAS of this version may have. With no start, clocks may differ.
  const std::string signature = signer.sign(fmt::format(
      "r\n\n{}\n/blob/{}/{}\n\n\n\n{}\nb\n\n\n\n\n\n\n", until, account, path, version));
  return fmt::format("sv={}&sr=b&sp=r&se={}&sig={}", version, http::encode_component(until),
                     http::encode_component(signature));
}

}  // namespace sluice::io::azure
