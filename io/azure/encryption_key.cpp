#include "io/azure/encryption_key.h"

#include <array>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>
#include <openssl/sha.h>

#include "io/azure/secrets.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

constexpr std::size_t key_bytes = 32;

}  // namespace

// No message repeats the option's value, which may be the key itself by mistake.
std::optional<EncryptionKey> load_encryption_key(const SecretPlace& place, std::string_view option,
                                                 const Environment& environment) {
  const bool in_file = !place.file.empty();
  if (!in_file && place.variable.empty()) return std::nullopt;
  if (in_file && !place.variable.empty())
    throw UsageError(fmt::format("give either {0}-file or {0}-env, not both", option));
  const auto refusal = [&](std::string_view fault) {
    return UsageError(fmt::format("{}-{}: {}", option, in_file ? "file" : "env", fault));
  };

  std::optional<std::string> key =
      in_file ? read_secret_file(place.file) : environment.get(place.variable);
  if (!key) throw refusal("cannot read a key from that file; check its path");
  if (!in_file && key->empty()) throw refusal("no variable of that name is set in the environment");
  if (!in_file || key->size() != key_bytes)
    key = http::base64_decode(boost::algorithm::trim_copy(*key));
  if (!key || key->size() != key_bytes)
    throw refusal("the key must be 32 bytes in Base64, as openssl rand -base64 32 writes them");

  std::array<char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(key->data()), key->size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return EncryptionKey{
      {{"x-ms-encryption-key", http::base64_encode(*key)},
       {"x-ms-encryption-key-sha256", http::base64_encode({digest.data(), digest.size()})},
       {"x-ms-encryption-algorithm", "AES256"}}};
}

bool takes_encryption_key(std::string_view method, std::string_view path, const http::Pairs& query,
                          const http::Pairs& headers) {
  const std::size_t slash = path.find('/');
  if (slash == std::string_view::npos || slash + 1 == path.size()) return false;
  const auto parameter = [&](std::string_view name) { return http::find_header(query, name); };
  if (!parameter("restype").empty()) return false;

  const std::string_view part = parameter("comp");
  const std::string_view action = parameter("action");
  if (method == "GET" || method == "HEAD")
    return action.empty() && (part.empty() || part == "metadata");
  if (method == "PATCH")
    return action == "append" || action == "flush" || action == "setProperties";
  if (method == "POST") return part == "query";
  if (method != "PUT") return false;
  // Of the calls that make a file, a rename and Copy Blob take none.
  if (part.empty())
    return parameter("resource") == "file" || !http::find_header(headers, "x-ms-blob-type").empty();
  return part == "block" || part == "blocklist" || part == "appendblock" || part == "page" ||
         part == "metadata" || part == "snapshot";
}

}  // namespace sluice::io::azure
