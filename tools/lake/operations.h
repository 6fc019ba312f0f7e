// The handlers that routes.cpp dispatches to. Each returns a success or throws a Refusal.
#pragma once

#include "tools/lake/account.h"
#include "tools/lake/call.h"
#include "tools/lake/changes.h"
#include "tools/lake/message.h"

namespace sluice::lake {

// read.cpp: the same on both APIs but for a few headers.
Reply read_path(Account& account, const Call& call);
Reply get_container_properties(Account& account, const Call& call);
Reply get_access_control(Account& account, const Call& call);

// dfs.cpp
Reply list_filesystems(Account& account, const Call& call);
Reply list_paths(Account& account, const Call& call);

// blob.cpp
Reply list_blob_containers(Account& account, const Call& call);
Reply list_blobs(Account& account, const Call& call);
Reply get_account_information(Account& account, const Call& call);

// blob_write.cpp
Reply create_container(Account& account, const Call& call);
Reply put_blob(Account& account, const Call& call);
Reply put_block(Account& account, const Call& call);
Reply put_block_list(Account& account, const Call& call);
Reply set_tier(Account& account, const Call& call);
Reply delete_blob(Account& account, const Call& call);

// dfs_write.cpp
Reply create_file(Account& account, const Call& call);
Reply create_directory(Account& account, const Call& call);
Reply append_data(Account& account, const Call& call);
Reply flush_data(Account& account, const Call& call);
Reply rename_path(Account& account, const Call& call);
Reply delete_path(Account& account, const Call& call);

// lease.cpp
Reply lease_path(Account& account, const Call& call);

// access_control.cpp
Reply set_access_control(Account& account, const Call& call);

// entra.cpp: these return their errors, which have a shape of their own.
Reply issue_token(Account& account, const Call& call);
Reply describe_tenant(Account& account, const Call& call);

// managed_identity.cpp: so do these.
Reply issue_imds_token(Account& account, const Call& call);
Reply issue_app_service_token(Account& account, const Call& call);

// workspace.cpp: and this.
Reply query_logs(Account& account, const Call& call);

}  // namespace sluice::lake
