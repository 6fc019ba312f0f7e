#include "io/azure/certificate.h"

#include <algorithm>
#include <array>
#include <ctime>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <openssl/sha.h>

#include "io/azure/secrets.h"
#include "io/error.h"
#include "io/random_id.h"

namespace sluice::io::azure {
namespace {

namespace json = boost::json;

template <auto Free>
struct Freeing {
  void operator()(auto* object) const { Free(object); }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, Freeing<Free>>;

constexpr std::time_t assertion_seconds = 600;

struct Contents {
  std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{nullptr, &EVP_PKEY_free};
  std::vector<Owned<X509, X509_free>> certificates;
};

Owned<BIO, BIO_free> reader_of(std::string_view bytes) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())));
}

Contents read_pem(std::string_view bytes, std::string password) {
  Contents contents;
  // Given a password, even an empty one, OpenSSL does not ask for one on the terminal.
  contents.key.reset(
      PEM_read_bio_PrivateKey(reader_of(bytes).get(), nullptr, nullptr, password.data()));
  const auto reader = reader_of(bytes);
  while (X509* const next = PEM_read_bio_X509(reader.get(), nullptr, nullptr, password.data()))
    contents.certificates.emplace_back(next);
  return contents;
}

Contents read_pkcs12(std::string_view bytes, const std::string& password) {
  // Windows and OpenSSL 1 wrap the certificates in RC2, which only this provider has.
  const Owned<OSSL_PROVIDER, OSSL_PROVIDER_unload> legacy(
      OSSL_PROVIDER_try_load(nullptr, "legacy", 1));
  const Owned<PKCS12, PKCS12_free> bundle(d2i_PKCS12_bio(reader_of(bytes).get(), nullptr));
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  Contents contents;
  if (!bundle || PKCS12_parse(bundle.get(), password.c_str(), &key, &own, &others) != 1)
    return contents;
  contents.key.reset(key);
  if (own != nullptr) contents.certificates.emplace_back(own);
  while (X509* const next = sk_X509_shift(others)) contents.certificates.emplace_back(next);
  sk_X509_free(others);
  return contents;
}

std::string der_of(const X509& certificate) {
  std::string der(static_cast<std::size_t>(std::max(i2d_X509(&certificate, nullptr), 0)), '\0');
  auto* end = reinterpret_cast<unsigned char*>(der.data());
  i2d_X509(&certificate, &end);
  return der;
}

std::string base64url(std::string_view bytes) {
  std::string text = http::base64_encode(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string thumbprint(std::string_view der) {
  std::array<char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(der.data()), der.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return base64url({digest.data(), digest.size()});
}

// The path is not shown, since the variable is sometimes given the certificate itself.
[[noreturn]] void refuse(std::string_view fault) {
  ERR_clear_error();
  throw UsageError(fmt::format("AZURE_CLIENT_CERTIFICATE_PATH: {}", fault));
}

}  // namespace

Certificate::Certificate(const std::string& path, const std::string& password) {
  const auto bytes = read_secret_file(path);
  if (!bytes) refuse("cannot read the file; it should be the path of a PEM or PKCS#12 file");
  Contents contents = bytes->find("-----BEGIN ") != std::string::npos
                          ? read_pem(*bytes, password)
                          : read_pkcs12(*bytes, password);
  if (!contents.key) {
    refuse(
        "no private key could be read from it; the file must be PEM or PKCS#12 and hold the key "
        "as well as the certificate, with any password in AZURE_CLIENT_CERTIFICATE_PASSWORD");
  }
  key_ = std::move(contents.key);
  if (EVP_PKEY_is_a(key_.get(), "RSA") != 1) refuse("its key is not RSA, which Entra requires");

  auto& certificates = contents.certificates;
  const auto own = std::ranges::find_if(certificates, [&](const auto& certificate) {
    return X509_check_private_key(certificate.get(), key_.get()) == 1;
  });
  if (own == certificates.end())
    refuse("it holds no certificate for its key; put the two in one file");
  std::rotate(certificates.begin(), own, own + 1);
  for (const auto& certificate : certificates) chain_.push_back(der_of(*certificate));
  // What is left on this thread's queue would be taken for a fault of the next TLS call.
  ERR_clear_error();
}

std::string Certificate::assertion(std::string_view client_id, std::string_view audience,
                                   bool sends_chain) const {
  json::object header{{"alg", "RS256"}, {"typ", "JWT"}, {"x5t", thumbprint(chain_.front())}};
  if (sends_chain) {
    json::array& chain = header["x5c"].emplace_array();
    for (const std::string& der : chain_) chain.emplace_back(http::base64_encode(der));
  }
  const std::time_t now = std::time(nullptr);
  const json::object claims{{"aud", audience},  {"iss", client_id},
                            {"sub", client_id}, {"jti", random_id(32)},
                            {"nbf", now},       {"exp", now + assertion_seconds}};
  const std::string text =
      base64url(json::serialize(header)) + '.' + base64url(json::serialize(claims));
  return text + '.' + base64url(sign(text));
}

std::string Certificate::sign(std::string_view text) const {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  auto size = static_cast<std::size_t>(EVP_PKEY_get_size(key_.get()));
  std::string signature(size, '\0');
  if (!context ||
      EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size()) != 1) {
    ERR_clear_error();
    throw StoreError(Failure::whole_run,
                     "OpenSSL could not sign with the key in AZURE_CLIENT_CERTIFICATE_PATH");
  }
  signature.resize(size);
  return signature;
}

}  // namespace sluice::io::azure
