// Who is calling, and may they? Each check throws a Refusal.
#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "tools/lake/account.h"
#include "tools/lake/call.h"
#include "tools/lake/routes.h"

namespace sluice::lake {

// auth.cpp
void authenticate(const Account& account, const Call& call);
void authorize(const Account& account, const Call& call, const Route& route);

// shared_key.cpp
void verify_shared_key(const Account& account, const Call& call);

// sas.cpp
void verify_sas(const Account& account, const Call& call);
void check_sas_permissions(const Call& call, const Route& route);
std::string make_account_sas(const Account& account, std::string_view permissions,
                             std::time_t expiry);

}  // namespace sluice::lake
