#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <openssl/evp.h>

#include "io/http/message.h"

namespace sluice::io::azure {

// What Shared Key signs for a request. `path` is encoded as on the wire and `query` is not.
// The x-ms- headers must be the service's own, in lower case: the service sorts names by a
// collation that agrees with byte order for those, and not for user metadata.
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

}  // namespace sluice::io::azure
