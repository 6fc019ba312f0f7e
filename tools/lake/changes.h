// The checks and steps that writes share.
#pragma once

#include "tools/lake/account.h"
#include "tools/lake/call.h"
#include "tools/lake/errors.h"

namespace sluice::lake {

// What is at the call's path now, once its container, name, body, conditions and lease have passed.
std::optional<Properties> check_change(Account& account, const Call& call);
std::optional<Properties> check_change_but_lease(const Account& account, const Call& call);

// Makes `pieces` the content of the call's file, and replies with the new version.
Reply store_file(Account& account, const Call& call, std::span<const Piece> pieces,
                 Attributes attributes);
Reply store_directory(Account& account, const Call& call, Attributes attributes);

Reply with_version(Reply reply, const Properties& properties);

inline Reply created() {
  return {201, "Created"};
}
inline Reply accepted() {
  return {202, "Accepted"};
}

}  // namespace sluice::lake
