#pragma once

#include <string>
#include <string_view>

namespace sluice::lake {

// The certificate registered for the tenant's applications, and where a client finds its key.
struct ClientCertificate {
  std::string der;
  std::string pem_file;
  std::string pfx_file;
  std::string pfx_password;

  // By RS256, or else PS256.
  bool has_signed(std::string_view text, std::string_view signature, bool uses_pss) const;
};

ClientCertificate make_client_certificate(const std::string& folder);

}  // namespace sluice::lake
