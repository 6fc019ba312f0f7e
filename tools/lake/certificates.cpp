#include "tools/lake/certificates.h"

#include <stdexcept>

#include <fmt/core.h>
#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/rsa.h>
#include <openssl/x509v3.h>

#include "tools/lake/client_certificate.h"
#include "tools/lake/crypto.h"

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
      "IP:127.0.0.1,DNS:localhost,DNS:api.loganalytics.azure.com,DNS:api.loganalytics.io,"
      "DNS:login.microsoftonline.com,DNS:login.microsoftonline.us,"
      "DNS:login.chinacloudapi.cn";
  for (const char* cloud : {"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn",
                            "fabric.microsoft.com"}) {
    names += fmt::format(",DNS:*.dfs.{0},DNS:*.blob.{0}", cloud);
  }
  return names;
}

// Of three primes, which are found several times sooner than two: every test waits for this.
EVP_PKEY* make_rsa_key() {
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new_id(EVP_PKEY_RSA, nullptr));
  EVP_PKEY* key = nullptr;
  require(context && EVP_PKEY_keygen_init(context.get()) == 1 &&
              EVP_PKEY_CTX_set_rsa_keygen_bits(context.get(), 2048) == 1 &&
              EVP_PKEY_CTX_set_rsa_keygen_primes(context.get(), 3) == 1 &&
              EVP_PKEY_keygen(context.get(), &key) == 1,
          "make an RSA key");
  return key;
}

// Takes over `key`. Self-signed when there is no issuer.
Identity issue(const char* name, EVP_PKEY* key, const Identity* issuer,
               std::initializer_list<Extension> extensions) {
  Identity identity;
  identity.key.reset(key);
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
  const Identity authority = issue("Sluice test lake authority", EVP_EC_gen("P-256"), nullptr,
                                   {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                    {NID_key_usage, "critical,keyCertSign,cRLSign"},
                                    {NID_subject_key_identifier, "hash"}});
  const Identity server = issue("Sluice test lake", EVP_EC_gen("P-256"), &authority,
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

ClientCertificate make_client_certificate(const std::string& folder) {
  const auto [key, certificate] = issue("Sluice test client", make_rsa_key(), nullptr, {});
  ClientCertificate made{std::string(i2d_X509(certificate.get(), nullptr), '\0'),
                         folder + "/client.pem", folder + "/client.pfx", random_uuid()};
  auto* der = reinterpret_cast<unsigned char*>(made.der.data());
  i2d_X509(certificate.get(), &der);

  const Owned<BIO, BIO_free> pem(BIO_new_file(made.pem_file.c_str(), "w"));
  require(pem &&
              PEM_write_bio_PrivateKey(pem.get(), key.get(), nullptr, nullptr, 0, nullptr,
                                       nullptr) == 1 &&
              PEM_write_bio_X509(pem.get(), certificate.get()) == 1,
          "write " + made.pem_file);
  const Owned<PKCS12, PKCS12_free> bundle(PKCS12_create(
      made.pfx_password.c_str(), nullptr, key.get(), certificate.get(), nullptr, 0, 0, 0, 0, 0));
  const Owned<BIO, BIO_free> pfx(BIO_new_file(made.pfx_file.c_str(), "wb"));
  require(bundle && pfx && i2d_PKCS12_bio(pfx.get(), bundle.get()) == 1, "write " + made.pfx_file);
  return made;
}

bool ClientCertificate::has_signed(std::string_view text, std::string_view signature,
                                   bool uses_pss) const {
  const auto bytes = [](std::string_view of) {
    return reinterpret_cast<const unsigned char*>(of.data());
  };
  const unsigned char* start = bytes(der);
  const Owned<X509, X509_free> certificate(d2i_X509(nullptr, &start, std::ssize(der)));
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  EVP_PKEY_CTX* options = nullptr;
  return EVP_DigestVerifyInit(context.get(), &options, EVP_sha256(), nullptr,
                              X509_get0_pubkey(certificate.get())) == 1 &&
         EVP_PKEY_CTX_set_rsa_padding(options,
                                      uses_pss ? RSA_PKCS1_PSS_PADDING : RSA_PKCS1_PADDING) == 1 &&
         EVP_DigestVerify(context.get(), bytes(signature), signature.size(), bytes(text),
                          text.size()) == 1;
}

}  // namespace sluice::lake
