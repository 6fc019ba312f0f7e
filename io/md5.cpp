#include "io/md5.h"

#include <array>

#include <fmt/core.h>
#include <openssl/evp.h>

#include "io/error.h"
#include "io/http/url.h"

namespace sluice::io {

Md5::Md5() : context_(EVP_MD_CTX_new(), &EVP_MD_CTX_free) {
  if (!context_ || EVP_DigestInit_ex(context_.get(), EVP_md5(), nullptr) != 1)
    throw StoreError(Failure::this_path, "the file has an MD5, which OpenSSL here cannot check");
}

void Md5::add(Content content) {
  for (std::string buffer; content.size() > 0;) {
    const std::string_view piece = content.take_piece(buffer);
    EVP_DigestUpdate(context_.get(), piece.data(), piece.size());
  }
}

void Md5::require(const std::string& stored) {
  std::array<unsigned char, 16> sum{};
  EVP_DigestFinal_ex(context_.get(), sum.data(), nullptr);
  const std::string found = http::base64_encode(std::string(sum.begin(), sum.end()));
  if (found == stored) return;
  throw StoreError(Failure::this_path,
                   fmt::format("the file's MD5 is {}, and the one stored with it is {}; have it "
                               "uploaded again, or if it is sound clear its Content-MD5",
                               found, stored));
}

}  // namespace sluice::io
