#include "tools/lake/encryption.h"

#include "tools/lake/crypto.h"
#include "tools/lake/errors.h"

namespace sluice::lake {
namespace {

constexpr const char* key_header = "x-ms-encryption-key";
constexpr const char* hash_header = "x-ms-encryption-key-sha256";
constexpr const char* algorithm_header = "x-ms-encryption-algorithm";

constexpr Error key_needed{409, "BlobUsesCustomerSpecifiedEncryption",
                           "The blob is encrypted with customer specified encryption, but it was "
                           "not provided in the request."};
constexpr Error key_unwanted{409, "BlobDoesNotUseCustomerSpecifiedEncryption",
                             "The blob is not encrypted with customer specified encryption, but "
                             "one was provided in the request."};
constexpr Error key_mismatch{409, "BlobCustomerSpecifiedEncryptionMismatch",
                             "The given customer specified encryption does not match the "
                             "encryption used to encrypt the blob."};

}  // namespace

std::string key_hash_of(const Call& call) {
  const std::string_view hash = call.header(hash_header);
  const std::string_view algorithm = call.header(algorithm_header);
  if (call.header(key_header).empty() && hash.empty() && algorithm.empty()) return {};
  for (const char* name : {key_header, hash_header, algorithm_header}) call.required_header(name);
  if (algorithm != "AES256") throw bad_header(algorithm_header, algorithm);
  const auto key = from_base64(call.header(key_header));
  if (!key || key->size() != encryption_key_size) throw bad_header(key_header, "");
  if (sha256(*key) != hash) throw bad_header(hash_header, hash);
  return std::string(hash);
}

void require_key(const Call& call, std::string_view key_hash) {
  const std::string sent = key_hash_of(call);
  if (sent == key_hash) return;
  throw Refusal{sent.empty() ? key_needed : key_hash.empty() ? key_unwanted : key_mismatch};
}

}  // namespace sluice::lake
