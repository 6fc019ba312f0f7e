#pragma once

#include <optional>
#include <string_view>

#include "io/access.h"
#include "io/environment.h"
#include "io/http/message.h"

namespace sluice::io::azure {

// A customer-provided AES-256 key, as the headers that carry it.
struct EncryptionKey {
  http::Pairs headers;
};

// Nothing if `place` is empty. Throws UsageError, in which `option` is followed by -file or -env.
std::optional<EncryptionKey> load_encryption_key(const SecretPlace& place, std::string_view option,
                                                 const Environment& environment);

// Whether a call reads or writes the data or metadata of a file. `path` is from the container on.
bool takes_encryption_key(std::string_view method, std::string_view path, const http::Pairs& query,
                          const http::Pairs& headers);

}  // namespace sluice::io::azure
