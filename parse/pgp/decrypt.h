#pragma once

#include <memory>

#include "parse/lookahead.h"

namespace sluice::parse::pgp {

class Keyring;

// The content of every message in `input`. Integrity and signatures are known only at the end of a
// message, so nothing that was read may be trusted until the stream has ended without an error.
// `keys` may be null.
std::unique_ptr<ByteSource> decrypt(std::unique_ptr<Lookahead> input,
                                    std::shared_ptr<const Keyring> keys);

}  // namespace sluice::parse::pgp
