#pragma once

#include <ctime>
#include <memory>
#include <string>
#include <string_view>

#include <openssl/evp.h>

#include "io/http/message.h"

namespace sluice::io::azure {

// What Shared Key signs for a request. `path` is encoded as on the wire and `query` is not.
std::string string_to_sign(std::string_view account, std::string_view method, std::string_view path,
                           const http::Pairs& query, const http::Pairs& headers);

class Signer {
 public:
  explicit Signer(std::string_view key);

  // HMAC-SHA256, in Base64.
  std::string sign(std::string_view text);

 private:
  // Kept because setting the key up costs more than signing a request.
  std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> context_;
};

// The query of a SAS that reads one blob until `expiry`. `path` is from the container on, and is
// not encoded.
std::string read_only_sas(Signer& signer, std::string_view account, std::string_view path,
                          std::time_t expiry);

}  // namespace sluice::io::azure
