#include "io/azure/identity.h"

#include <unistd.h>

#include <filesystem>
#include <set>
#include <sstream>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "io/azure/certificate.h"
#include "io/azure/secrets.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

constexpr std::string_view secret_variable = "AZURE_CLIENT_SECRET";
constexpr std::string_view certificate_variable = "AZURE_CLIENT_CERTIFICATE_PATH";
constexpr std::string_view federated_variable = "AZURE_FEDERATED_TOKEN_FILE";
constexpr std::string_view vm_variable = "AZURE_POD_IDENTITY_AUTHORITY_HOST";
constexpr std::string_view vm_metadata_address = "http://169.254.169.254";

// Folders that depend on the working directory are passed over.
std::string find_cli(const Environment& environment) {
  std::istringstream folders(environment.get("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string program = folder + "/az";
    std::error_code unreadable;
    if (folder.starts_with('/') && std::filesystem::is_regular_file(program, unreadable) &&
        ::access(program.c_str(), X_OK) == 0) {
      return program;
    }
  }
  return {};
}

Auth first_described(const Environment& environment) {
  const auto has = [&](std::string_view name) { return !environment.get(name).empty(); };
  if (has(secret_variable)) return Auth::secret;
  if (has(certificate_variable)) return Auth::certificate;
  if (has(federated_variable)) return Auth::workload;
  if (has(vm_variable) || (has("IDENTITY_ENDPOINT") && has("IDENTITY_HEADER")))
    return Auth::managed;
  return find_cli(environment).empty() ? Auth::none : Auth::cli;
}

ServicePrincipal service_principal(Auth auth, std::string_view default_authority,
                                   const Environment& environment) {
  const std::string_view variable = auth == Auth::secret        ? secret_variable
                                    : auth == Auth::certificate ? certificate_variable
                                                                : federated_variable;
  const std::string value = environment.get(variable);
  ServicePrincipal principal{
      {}, environment.get("AZURE_TENANT_ID"), environment.get("AZURE_CLIENT_ID"), {}};
  if (value.empty()) {
    throw UsageError(fmt::format("--auth {} needs AZURE_TENANT_ID, AZURE_CLIENT_ID and {}",
                                 auth_names.at(static_cast<std::size_t>(auth)), variable));
  }
  if (principal.tenant_id.empty() || principal.client_id.empty()) {
    throw UsageError(
        fmt::format("{} is set, so AZURE_TENANT_ID and AZURE_CLIENT_ID must be too", variable));
  }
  std::string authority = environment.get("AZURE_AUTHORITY_HOST");
  if (authority.empty()) authority = default_authority;
  if (authority.find("://") == std::string::npos) authority.insert(0, "https://");
  principal.authority = secure_url(authority, "AZURE_AUTHORITY_HOST");

  if (auth == Auth::secret) {
    principal.proof = ClientSecret{value};
  } else if (auth == Auth::workload) {
    principal.proof = FederatedToken{value};
  } else {
    const std::string chain = environment.get("AZURE_CLIENT_SEND_CERTIFICATE_CHAIN");
    principal.proof = ClientCertificate{
        std::make_shared<Certificate>(value, environment.get("AZURE_CLIENT_CERTIFICATE_PASSWORD")),
        chain == "1" || boost::algorithm::iequals(chain, "true")};
  }
  return principal;
}

// The platforms serve these endpoints over plain HTTP, on addresses that never leave the host.
ManagedIdentity managed_identity(const Environment& environment) {
  const auto parse = [](std::string_view address, std::string_view variable) {
    const auto url = http::parse_url(address);
    if (!url) throw UsageError(fmt::format("{} is not a valid http:// address", variable));
    return *url;
  };
  const std::string client_id = environment.get("AZURE_CLIENT_ID");
  const std::string app_service = environment.get("IDENTITY_ENDPOINT");
  const std::string secret = environment.get("IDENTITY_HEADER");
  if (!app_service.empty() && !secret.empty())
    return {parse(app_service, "IDENTITY_ENDPOINT"), client_id, secret};

  const std::string host = environment.get(vm_variable);
  if (!app_service.empty() && host.empty()) {
    throw UsageError(
        "IDENTITY_ENDPOINT is set without IDENTITY_HEADER, as on Azure Arc, whose managed identity "
        "Sluice cannot use; run az login --identity and pass --auth cli");
  }
  http::Url endpoint = parse(host.empty() ? vm_metadata_address : host, vm_variable);
  endpoint.path += "/metadata/identity/oauth2/token";
  return {std::move(endpoint), client_id, {}};
}

AzureCli azure_cli(const Environment& environment) {
  AzureCli cli{find_cli(environment), environment.get("AZURE_TENANT_ID"), {}};
  if (cli.program.empty())
    throw UsageError("--auth cli needs the Azure CLI, and there is no az on the PATH");
  // The values are those of `environment`, which need not be this process's.
  std::set<std::string_view> names{"PATH", "HOME", "AZURE_CONFIG_DIR"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view pair(*entry);
    names.insert(pair.substr(0, pair.find('=')));
  }
  for (const std::string_view name : names) {
    if (const std::string value = environment.get(name); !value.empty())
      cli.variables.push_back(fmt::format("{}={}", name, value));
  }
  return cli;
}

}  // namespace

std::optional<Identity> find_identity(Auth auth, std::string_view default_authority,
                                      const Environment& environment) {
  if (auth == Auth::automatic) auth = first_described(environment);
  switch (auth) {
    case Auth::secret:
    case Auth::certificate:
    case Auth::workload:
      return service_principal(auth, default_authority, environment);
    case Auth::managed:
      return managed_identity(environment);
    case Auth::cli:
      return azure_cli(environment);
    default:
      return std::nullopt;
  }
}

bool is_set_by_user(const Identity& identity) {
  const auto* const principal = std::get_if<ServicePrincipal>(&identity);
  return principal != nullptr && !std::holds_alternative<FederatedToken>(principal->proof);
}

}  // namespace sluice::io::azure
