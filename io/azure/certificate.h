#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/evp.h>

namespace sluice::io::azure {

// A service principal's certificate, with its RSA key.
class Certificate {
 public:
  // From a PEM or PKCS#12 file. Throws UsageError.
  Certificate(const std::string& path, const std::string& password);

  // A JWT, good for ten minutes, that proves to the token endpoint `audience` who is asking.
  std::string assertion(std::string_view client_id, std::string_view audience,
                        bool sends_chain) const;

 private:
  std::string sign(std::string_view text) const;

  std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key_{nullptr, &EVP_PKEY_free};
  std::vector<std::string> chain_;  // In DER, the key's own certificate first.
};

}  // namespace sluice::io::azure
