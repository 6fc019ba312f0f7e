// Customer-provided keys. The lake remembers a key's hash and encrypts nothing.
#pragma once

#include <string>
#include <string_view>

#include "tools/lake/call.h"

namespace sluice::lake {

constexpr std::size_t encryption_key_size = 32;

// The SHA-256 of the call's key, or empty if it sends none. Refuses headers that disagree.
std::string key_hash_of(const Call& call);

// Refuses the call unless its key is the one with `key_hash`, or both are absent.
void require_key(const Call& call, std::string_view key_hash);

}  // namespace sluice::lake
