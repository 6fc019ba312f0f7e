#pragma once

#include "tools/lake/account.h"
#include "tools/lake/call.h"

namespace sluice::lake {

struct CopySource {
  Piece content;
  Attributes attributes;
};

// Reads x-ms-copy-source as a client would that had only the credentials which come with it.
// The source must be in this lake: nothing is ever fetched.
CopySource open_copy_source(Account& account, const Call& call);

}  // namespace sluice::lake
