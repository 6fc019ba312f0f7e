#include "io/azure/refusal.h"

#include <fmt/core.h>

#include "io/azure/replies.h"
#include "io/http/pacing.h"

namespace sluice::io::azure {
namespace {

std::string how_to_sign_in(const Account& account) {
  if (!account.sign_in_failure.empty()) {
    return "credentials are needed here, and " + account.sign_in_failure;
  }
  return "no credentials were found for this account; run az login, pass --auth managed on an "
         "Azure "
         "VM, add a SAS to the URL, or set AZURE_STORAGE_CONNECTION_STRING, or AZURE_TENANT_ID and "
         "AZURE_CLIENT_ID with one of AZURE_CLIENT_SECRET, AZURE_CLIENT_CERTIFICATE_PATH and "
         "AZURE_FEDERATED_TOKEN_FILE";
}

std::string_view role_for(const Account& account, Operation operation) {
  const bool reads = operation == Operation::list || operation == Operation::read;
  return reads && account.use != Use::destination ? "Storage Blob Data Reader"
                                                  : "Storage Blob Data Contributor";
}

std::string cure_for_encryption(const Account& account) {
  const std::string_view prefix = account.use == Use::destination ? "--to-" : "--";
  if (account.encryption_key) {
    return fmt::format(
        "the file was not written with the key of {0}encryption-key-file or "
        "{0}encryption-key-env; give the key that it was written with",
        prefix);
  }
  return fmt::format(
      "the file was written with a customer-provided key; give it with "
      "{0}encryption-key-file or {0}encryption-key-env",
      prefix);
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
        account.use == Use::source    ? "read (r) and list (l)"
        : account.use == Use::request ? "the call's"
                                      : "read (r), write (w), delete (d) and list (l)");
  }
  return "the token was refused; check that the identity is in the account's tenant, which "
         "AZURE_TENANT_ID names";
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
      role_for(account, operation), in_acl);
}

}  // namespace

StoreError archived_file() {
  return {Failure::this_path,
          "the file is in the Archive tier; rehydrate it by setting its tier to Hot or Cool, which "
          "can take 15 hours, then run again"};
}

bool asks_for_credentials(const http::Response& response) {
  const std::string_view code = error_code(response);
  return response.status == 401 || response.status == 403 || code == "ResourceNotFound" ||
         code == "PublicAccessNotPermitted";
}

std::optional<Cure> find_cure(const http::Response& response, Operation operation,
                              const Account& account) {
  const int status = response.status;
  const std::string code = parse_error(response).code;
  const bool anonymous =
      std::holds_alternative<Anonymous>(account.credential) || !account.sign_in_failure.empty();
  if (anonymous && asks_for_credentials(response)) {
    return Cure{Failure::whole_run, how_to_sign_in(account)};
  }
  if (code == "BlobArchived" || code == "BlobBeingRehydrated") {
    return Cure{Failure::this_path, archived_file().what()};
  }
  if (code.find("CustomerSpecifiedEncryption") != std::string::npos) {
    return Cure{Failure::this_path, cure_for_encryption(account)};
  }
  if (status == 401 || code == "AuthenticationFailed") {
    return Cure{Failure::whole_run, cure_for_bad_credential(account)};
  }
  if (code == "KeyBasedAuthenticationNotPermitted") {
    return Cure{Failure::whole_run,
                fmt::format("the account does not accept keys; use --auth to sign in as a service "
                            "principal or another identity that has the {} role",
                            role_for(account, operation))};
  }
  if (code == "AuthorizationFailure" || code == "AuthorizationSourceIPMismatch") {
    const bool has_token = std::holds_alternative<Identity>(account.credential);
    return Cure{Failure::this_path,
                "a firewall or address rule probably shuts this machine out; if not, " +
                    (has_token ? cure_for_missing_permission(account, operation)
                               : cure_for_bad_credential(account))};
  }
  if (status == 403 && code != "AccountIsDisabled") {
    return Cure{Failure::this_path, cure_for_missing_permission(account, operation)};
  }
  return std::nullopt;
}

StoreError explain_refusal(const http::Response& response, Operation operation,
                           const Account& account, std::string_view container) {
  const int status = response.status;
  const auto [code, message] = parse_error(response);
  const auto error = [&, &name = code](Failure failure, std::string_view advice) {
    return StoreError(
        failure, redact(fmt::format("{} ({}{}{})", advice, status, name.empty() ? "" : " ", name)),
        http::is_transient(status));
  };

  if (operation == Operation::create_container) {
    const std::string cure = status == 403
                                 ? fmt::format(
                                       "create it, or sign in with the account key, an account SAS "
                                       "with write (w), or the {} role on the account",
                                       role_for(account, operation))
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
  if (const auto cure = find_cure(response, operation, account)) {
    return error(cure->failure, cure->advice);
  }
  if (status == 404 && operation != Operation::write) {
    return error(Failure::missing, "it was deleted or renamed after it was listed");
  }
  if (operation == Operation::read && (status == 412 || status == 416)) return changed_file();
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
