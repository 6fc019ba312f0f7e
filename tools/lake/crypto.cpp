#include "tools/lake/crypto.h"

#include <array>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/params.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "tools/lake/certificates.h"

namespace sluice::lake {
namespace {

const unsigned char* input(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

unsigned char* output(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

std::string digest_of(std::string_view bytes, const EVP_MD* kind) {
  std::string digest(EVP_MD_get_size(kind), '\0');
  EVP_Digest(bytes.data(), bytes.size(), output(digest), nullptr, kind, nullptr);
  return to_base64(digest);
}

Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> make_hmac_context() {
  const Owned<EVP_MAC, EVP_MAC_free> hmac(EVP_MAC_fetch(nullptr, "HMAC", nullptr));
  Owned<EVP_MAC_CTX, EVP_MAC_CTX_free> context(hmac ? EVP_MAC_CTX_new(hmac.get()) : nullptr);
  std::string digest = "SHA256";
  const std::array parameters{OSSL_PARAM_construct_utf8_string("digest", digest.data(), 0),
                              OSSL_PARAM_construct_end()};
  if (!context || EVP_MAC_CTX_set_params(context.get(), parameters.data()) != 1) {
    throw std::runtime_error("OpenSSL has no HMAC-SHA256");
  }
  return context;
}

// Table N holds the CRC-64 of a byte that N zero bytes follow. A byte at a time, the lake would be
// the limit of every upload.
using CrcTables = std::array<std::array<std::uint64_t, 256>, 8>;

CrcTables make_crc_tables() {
  CrcTables tables{};
  for (std::size_t byte = 0; byte < 256; ++byte) {
    std::uint64_t sum = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) sum = (sum >> 1) ^ (sum % 2 * 0x9A6C9329AC4BC9B5);
      table[byte] = sum;
    }
  }
  return tables;
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(output(text), input(bytes), static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(output(bytes), input(text), static_cast<int>(text.size()));
  // OpenSSL decodes padding as zero bytes and forgives white space, hence the round trip.
  const int padding = int{text.ends_with('=')} + int{text.ends_with("==")};
  if (size < padding) return std::nullopt;
  bytes.resize(size - padding);
  if (to_base64(bytes) != text) return std::nullopt;
  return bytes;
}

std::string hmac_sha256(std::string_view key, std::string_view text) {
  // OpenSSL takes longer to look the algorithms up than to run them, so the context is kept.
  thread_local const auto context = make_hmac_context();
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  EVP_MAC_init(context.get(), input(key), key.size(), nullptr);
  EVP_MAC_update(context.get(), input(text), text.size());
  EVP_MAC_final(context.get(), output(digest), nullptr, digest.size());
  return to_base64(digest);
}

std::string md5(std::string_view bytes) {
  return digest_of(bytes, EVP_md5());
}

std::string md5_of_slices(const std::function<std::string_view()>& next) {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  EVP_DigestInit(context.get(), EVP_md5());
  for (std::string_view slice = next(); !slice.empty(); slice = next()) {
    EVP_DigestUpdate(context.get(), slice.data(), slice.size());
  }
  std::string digest(EVP_MD_get_size(EVP_md5()), '\0');
  EVP_DigestFinal(context.get(), output(digest), nullptr);
  return to_base64(digest);
}

std::string sha1(std::string_view bytes) {
  return digest_of(bytes, EVP_sha1());
}

std::string sha256(std::string_view bytes) {
  return digest_of(bytes, EVP_sha256());
}

std::string crc64(std::string_view bytes) {
  static const CrcTables tables = make_crc_tables();
  std::uint64_t sum = ~std::uint64_t{0};
  for (; bytes.size() >= tables.size(); bytes.remove_prefix(tables.size())) {
    const std::uint64_t before = std::exchange(sum, 0);
#pragma GCC unroll 8
    for (std::size_t place = 0; place < tables.size(); ++place) {
      sum ^= tables[7 - place][((before >> 8 * place) ^ input(bytes)[place]) & 0xff];
    }
  }
  for (const unsigned char byte : bytes) sum = (sum >> 8) ^ tables[0][(sum ^ byte) & 0xff];
  sum = ~sum;
  std::string low_byte_first;
  for (int shift = 0; shift < 64; shift += 8) low_byte_first += static_cast<char>(sum >> shift);
  return to_base64(low_byte_first);
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(output(bytes), static_cast<int>(count)) != 1) {
    throw std::runtime_error("OpenSSL has no random bytes");
  }
  return bytes;
}

std::string random_uuid() {
  const std::string bytes = random_bytes(16);
  std::string text = fmt::format("{:02x}", fmt::join(input(bytes), input(bytes) + 16, ""));
  for (const int position : {20, 16, 12, 8}) text.insert(position, 1, '-');
  return text;
}

}  // namespace sluice::lake
