#include "io/http/tls.h"

#include <new>
#include <utility>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "io/error.h"

namespace sluice::io::http {
namespace {

// One system call then brings in several records.
constexpr std::size_t read_buffer_bytes = 64 << 10;

}  // namespace

TlsContext::TlsContext(const std::string& ca_file)
    : context_(SSL_CTX_new(TLS_client_method()), &SSL_CTX_free) {
  if (!context_) throw std::bad_alloc();
  SSL_CTX* const context = context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_default_read_buffer_len(context, read_buffer_bytes);
  // The cheapest first: a run opens hundreds of connections and decrypts every byte.
  SSL_CTX_set1_groups_list(context, "X25519:P-256:P-384");
  SSL_CTX_set_ciphersuites(
      context, "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");

  if (!ca_file.empty() && SSL_CTX_load_verify_file(context, ca_file.c_str()) != 1) {
    ERR_clear_error();
    throw UsageError(fmt::format("--ca-file {}: cannot read a PEM certificate from it", ca_file));
  }
}

TlsHandle TlsContext::start(const Origin& origin, int socket) {
  // Only now, since it takes tens of milliseconds. It also reads SSL_CERT_FILE and SSL_CERT_DIR.
  if (!std::exchange(has_system_roots_, true)) SSL_CTX_set_default_verify_paths(context_.get());
  TlsHandle connection(SSL_new(context_.get()), &SSL_free);
  if (!connection) throw std::bad_alloc();
  SSL* const ssl = connection.get();
  const char* const host = origin.host.c_str();
  SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  const bool pinned =
      origin.is_address()
          ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host) == 1
          : SSL_set1_host(ssl, host) == 1 && SSL_set_tlsext_host_name(ssl, host) == 1;
  if (!pinned || SSL_set_fd(ssl, socket) != 1) {
    throw StoreError(Failure::whole_run,
                     fmt::format("cannot start TLS with {}: {}", host, take_tls_error()));
  }
  if (const auto found = sessions_.find(origin); found != sessions_.end()) {
    // A copy, because OpenSSL retires the session of a connection that ends abruptly.
    const Session copy(SSL_SESSION_dup(found->second.get()), &SSL_SESSION_free);
    SSL_set_session(ssl, copy.get());
  }
  SSL_set_connect_state(ssl);
  return connection;
}

void TlsContext::remember_session(const Origin& origin, SSL& connection) {
  SSL_SESSION* const session = SSL_get_session(&connection);
  if (session == nullptr || SSL_SESSION_is_resumable(session) != 1) return;
  sessions_.insert_or_assign(origin, Session(SSL_SESSION_dup(session), &SSL_SESSION_free));
}

std::string take_tls_error() {
  const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "the connection was closed";
}

}  // namespace sluice::io::http
