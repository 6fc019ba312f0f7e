#include "tools/lake/certificates.h"

#include <stdexcept>

#include <fmt/core.h>
#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace sluice::lake {
namespace {

constexpr long day = 24 * 60 * 60;

struct Identity {
  Owned<EVP_PKEY, EVP_PKEY_free> key;
  Owned<X509, X509_free> certificate;
};

struct Extension {
  int id;
  std::string value;
};

void require(bool succeeded, std::string_view step) {
  if (!succeeded) throw std::runtime_error(fmt::format("cannot {}", step));
}

std::string server_names() {
  std::string names =
      "IP:127.0.0.1,DNS:localhost,DNS:login.microsoftonline.com,DNS:login.microsoftonline.us,"
      "DNS:login.chinacloudapi.cn";
  for (const char* cloud : {"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn",
                            "fabric.microsoft.com"}) {
    names += fmt::format(",DNS:*.dfs.{0},DNS:*.blob.{0}", cloud);
  }
  return names;
}

// Self-signed when there is no issuer.
Identity issue(const char* name, const Identity* issuer,
               std::initializer_list<Extension> extensions) {
  Identity identity;
  identity.key.reset(EVP_EC_gen("P-256"));
  identity.certificate.reset(X509_new());
  const Owned<BIGNUM, BN_free> serial(BN_new());
  require(identity.key && identity.certificate && serial, "make a key");
  if (!issuer) issuer = &identity;

  X509* certificate = identity.certificate.get();
  X509_set_version(certificate, X509_VERSION_3);
  BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY);
  BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate));
  X509_gmtime_adj(X509_getm_notBefore(certificate), -day);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 30 * day);
  X509_set_pubkey(certificate, identity.key.get());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name), -1, -1, 0);
  X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate.get()));

  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer->certificate.get(), certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    require(extension && X509_add_ext(certificate, extension.get(), -1) == 1, "add " + value);
  }
  require(X509_sign(certificate, issuer->key.get(), EVP_sha256()) > 0, "sign a certificate");
  return identity;
}

}  // namespace

TlsContext make_tls_context(const std::string& ca_file) {
  const Identity authority = issue("Sluice test lake authority", nullptr,
                                   {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                    {NID_key_usage, "critical,keyCertSign,cRLSign"},
                                    {NID_subject_key_identifier, "hash"}});
  const Identity server = issue("Sluice test lake", &authority,
                                {{NID_basic_constraints, "critical,CA:FALSE"},
                                 {NID_key_usage, "critical,digitalSignature"},
                                 {NID_ext_key_usage, "serverAuth"},
                                 {NID_subject_key_identifier, "hash"},
                                 {NID_authority_key_identifier, "keyid:always"},
                                 {NID_subject_alt_name, server_names()}});

  const Owned<BIO, BIO_free> file(BIO_new_file(ca_file.c_str(), "w"));
  require(file && PEM_write_bio_X509(file.get(), authority.certificate.get()) == 1,
          "write " + ca_file);

  TlsContext context(SSL_CTX_new(TLS_server_method()));
  require(context && SSL_CTX_use_certificate(context.get(), server.certificate.get()) == 1 &&
              SSL_CTX_use_PrivateKey(context.get(), server.key.get()) == 1,
          "set up TLS");
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // Some clients ask for P-384 first, which costs OpenSSL 3.0 milliseconds per handshake.
  require(SSL_CTX_set1_groups_list(context.get(), "X25519:P-256") == 1, "choose TLS groups");
  return context;
}

}  // namespace sluice::lake
