#include "io/azure/refusal.h"

#include <fmt/core.h>

#include "io/azure/replies.h"
#include "io/http/pacing.h"

namespace sluice::io::azure {
namespace {

constexpr std::string_view how_to_sign_in =
    "no credentials were found for this account; set AZURE_STORAGE_CONNECTION_STRING, or "
    "AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET, or add a SAS to the URL";

std::string_view role_for(const Account& account) {
  return account.use == Use::source ? "Storage Blob Data Reader" : "Storage Blob Data Contributor";
}

std::string cure_for_bad_credential(const Account& account) {
  if (std::holds_alternative<SharedKey>(account.credential)) {
    return "the account key is wrong or has been rotated, or this machine's clock is more than 15 "
           "minutes out";
  }
  if (std::holds_alternative<Sas>(account.credential)) {
    return fmt::format(
        "the SAS has expired, is for another path, or was cut short; quote a URL that holds "
        "one, or issue a new one with {} permissions",
        account.use == Use::source ? "read (r) and list (l)"
                                   : "read (r), write (w), delete (d) and list (l)");
  }
  return "the token was refused; check that AZURE_TENANT_ID is the account's tenant";
}

// What an operation needs in a SAS, and in an ACL.
std::pair<std::string_view, std::string_view> permissions_for(Operation operation) {
  if (operation == Operation::list) return {"list (l)", "read and execute on this directory"};
  if (operation == Operation::read) return {"read (r)", "read on this file"};
  return {operation == Operation::remove ? "delete (d)" : "write (w)",
          "write and execute on its directory"};
}

std::string cure_for_missing_permission(const Account& account, Operation operation) {
  const auto [in_sas, in_acl] = permissions_for(operation);
  if (std::holds_alternative<Sas>(account.credential)) {
    return fmt::format("the SAS probably lacks the {} permission, or does not cover this resource",
                       in_sas);
  }
  return fmt::format(
      "the identity probably lacks the {} role (Owner and Contributor do not "
      "include it), or else an ACL with {} and execute on every directory above it",
      role_for(account), in_acl);
}

}  // namespace

StoreError archived_file() {
  return {Failure::this_path,
          "the file is in the Archive tier; rehydrate it by setting its tier to Hot or Cool, which "
          "can take 15 hours, then run again"};
}

StoreError explain_refusal(const http::Response& response, Operation operation,
                           const Account& account, std::string_view container) {
  const int status = response.status;
  const auto [code, message] = parse_error(response);
  const auto error = [&, &name = code](Failure failure, std::string_view advice) {
    return StoreError(
        failure, redact(fmt::format("{} ({}{}{})", advice, status, name.empty() ? "" : " ", name)));
  };
  const bool anonymous = std::holds_alternative<Anonymous>(account.credential);

  if (operation == Operation::create_container) {
    const std::string cure = status == 403
                                 ? fmt::format(
                                       "create it, or sign in with the account key, an account SAS "
                                       "with write (w), or the {} role on the account",
                                       role_for(account))
                                 : message;
    return error(
        Failure::whole_run,
        fmt::format(
            "the container '{}' does not exist in the account '{}', and could not be created; {}",
            container, account.name, cure));
  }
  if (code == "ContainerNotFound" || code == "FilesystemNotFound") {
    return error(
        Failure::whole_run,
        fmt::format("the container '{}' does not exist in the account '{}'; check its name",
                    container, account.name));
  }
  if (anonymous && (status == 401 || status == 403 || code == "ResourceNotFound" ||
                    code == "PublicAccessNotPermitted")) {
    return error(Failure::whole_run, how_to_sign_in);
  }
  if (status == 404 && operation != Operation::write) {
    return error(Failure::missing, "it was deleted or renamed after it was listed");
  }
  if (operation == Operation::read && (status == 412 || status == 416)) return changed_file();
  if (code == "BlobArchived" || code == "BlobBeingRehydrated") return archived_file();
  if (status == 401 || code == "AuthenticationFailed") {
    return error(Failure::whole_run, cure_for_bad_credential(account));
  }
  if (code == "KeyBasedAuthenticationNotPermitted") {
    return error(
        Failure::whole_run,
        fmt::format(
            "the account does not accept keys; sign in as a service principal that has the {} role",
            role_for(account)));
  }
  if (code == "AuthorizationFailure" || code == "AuthorizationSourceIPMismatch") {
    const bool has_token = std::holds_alternative<ServicePrincipal>(account.credential);
    return error(Failure::this_path,
                 "a firewall or address rule probably shuts this machine out; if not, " +
                     (has_token ? cure_for_missing_permission(account, operation)
                                : cure_for_bad_credential(account)));
  }
  if (status == 403 && code != "AccountIsDisabled") {
    return error(Failure::this_path, cure_for_missing_permission(account, operation));
  }
  if (http::is_transient(status)) {
    return error(Failure::this_path,
                 "the service was still busy or failing after every retry; run again later, or "
                 "with fewer --connections");
  }
  const bool may_be_archived = status == 409 && operation == Operation::read;
  return error(
      Failure::this_path,
      fmt::format("the service refused the request: {}{}", message,
                  may_be_archived ? " If the file is in the Archive tier, rehydrate it." : ""));
}

}  // namespace sluice::io::azure
