#pragma once

#include <memory>
#include <string>

#include <openssl/ssl.h>

namespace sluice::lake {

template <auto Free>
struct Freer {
  void operator()(auto* object) const { Free(object); }
};
template <typename Object, auto Free>
using Owned = std::unique_ptr<Object, Freer<Free>>;

using TlsContext = Owned<SSL_CTX, SSL_CTX_free>;

// A server context whose certificate comes from a new authority. Only the authority's certificate
// is written, to `ca_file`; its key is dropped, so trusting it exposes nothing else.
TlsContext make_tls_context(const std::string& ca_file);

}  // namespace sluice::lake
