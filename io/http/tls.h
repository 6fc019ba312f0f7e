#pragma once

#include <map>
#include <memory>
#include <string>

#include <openssl/ssl.h>

#include "io/http/url.h"

namespace sluice::io::http {

using TlsHandle = std::unique_ptr<SSL, decltype(&SSL_free)>;

// The trusted roots, and the sessions that let later connections skip most of the handshake.
class TlsContext {
 public:
  // Trusts the system's roots and those in `ca_file`, if given. Throws UsageError.
  explicit TlsContext(const std::string& ca_file);

  // A client that will accept only a valid certificate for `origin`'s host.
  TlsHandle start(const Origin& origin, int socket);

  // Call after the first reply, by when the server has sent its session ticket.
  void remember_session(const Origin& origin, SSL& connection);

 private:
  using Session = std::unique_ptr<SSL_SESSION, decltype(&SSL_SESSION_free)>;

  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_;
  std::map<Origin, Session> sessions_;
  bool has_system_roots_ = false;
};

// The reason for this thread's last OpenSSL failure, which is then forgotten.
std::string take_tls_error();

}  // namespace sluice::io::http
