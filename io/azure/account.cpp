#include "io/azure/account.h"

#include <algorithm>
#include <array>
#include <map>

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

#include "io/azure/secrets.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

struct Cloud {
  std::string_view suffix;
  std::string_view authority;
  std::string_view log_analytics{};  // The query service, and the resource that its tokens are for.
  std::string_view log_analytics_resource = "https://api.loganalytics.io";
};

constexpr std::string_view common_variable = "AZURE_STORAGE_CONNECTION_STRING";
constexpr std::string_view destination_variable = "SLUICE_DESTINATION_CONNECTION_STRING";

constexpr std::string_view public_suffix = "core.windows.net";
constexpr std::string_view public_authority = "https://login.microsoftonline.com";
constexpr std::string_view public_log_analytics = "https://api.loganalytics.azure.com";
constexpr std::string_view onelake_suffix = ".fabric.microsoft.com";
constexpr std::array clouds{
    Cloud{".core.windows.net", public_authority, public_log_analytics},
    Cloud{".storage.azure.net", public_authority, public_log_analytics},
    Cloud{onelake_suffix, public_authority},
    Cloud{".core.usgovcloudapi.net", "https://login.microsoftonline.us",
          "https://api.loganalytics.us", "https://api.loganalytics.us"},
    Cloud{".core.chinacloudapi.cn", "https://login.chinacloudapi.cn",
          "https://api.loganalytics.azure.cn", "https://api.loganalytics.azure.cn"},
};

const Cloud* cloud_of(const http::Origin& origin) {
  const auto* const found = std::ranges::find_if(
      clouds, [&](const Cloud& cloud) { return origin.host.ends_with(cloud.suffix); });
  return found == clouds.end() ? nullptr : found;
}

const http::Origin& any_origin(const Account& account) {
  return (account.blob ? account.blob : account.dfs).value().origin;
}

void set_standard_endpoints(Account& account, std::string_view suffix) {
  const bool well_formed =
      !account.name.empty() && std::ranges::all_of(account.name, [](char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
               letter == '-';
      });
  if (!well_formed) {
    throw UsageError(
        "a storage account's name is lower-case letters and digits, without the domain");
  }
  account.blob = secure_url(fmt::format("https://{}.blob.{}", account.name, suffix), "the account");
  account.dfs = secure_url(fmt::format("https://{}.dfs.{}", account.name, suffix), "the account");
}

SharedKey shared_key(const std::string& text, std::string_view origin) {
  auto key = http::base64_decode(boost::algorithm::trim_copy(text));
  if (!key) {
    throw UsageError(
        fmt::format("the account key in {} is not Base64; copy it again in full", origin));
  }
  return {std::move(*key)};
}

Sas sas(std::string query) {
  boost::algorithm::trim_if(query, boost::algorithm::is_any_of("?& \t\r\n"));
  if (std::ranges::any_of(query, [](char byte) { return byte <= ' ' || byte == '#'; })) {
    throw UsageError("the SAS holds a space or another character that must be percent-encoded");
  }
  return {std::move(query)};
}

std::optional<Account> from_connection_string(std::string_view variable,
                                              const Environment& environment) {
  const std::string text = environment.get(variable);
  if (text.empty()) return std::nullopt;
  std::vector<std::string> pairs;
  boost::algorithm::split(pairs, text, [](char byte) { return byte == ';'; });
  std::map<std::string, std::string> fields;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) continue;
    fields[boost::algorithm::to_lower_copy(boost::algorithm::trim_copy(pair.substr(0, equals)))] =
        boost::algorithm::trim_copy(pair.substr(equals + 1));
  }

  Account account;
  account.name = fields["accountname"];
  if (!fields["blobendpoint"].empty())
    account.blob = secure_url(fields["blobendpoint"], "BlobEndpoint");
  if (!fields["dfsendpoint"].empty()) {
    account.dfs = secure_url(fields["dfsendpoint"], "DfsEndpoint");
    account.preferred = Api::dfs;
  }
  if (const auto& endpoint = account.blob ? account.blob : account.dfs) {
    // A SAS connection string names the account only through its endpoint.
    const std::string& host = endpoint->origin.host;
    if (account.name.empty()) {
      account.name =
          endpoint->path.empty() ? host.substr(0, host.find('.')) : endpoint->path.substr(1);
    }
  } else if (account.name.empty()) {
    throw UsageError(fmt::format(
        "{} has neither AccountName nor BlobEndpoint; put the whole string in quotes, since it "
        "holds semicolons",
        variable));
  } else {
    const std::string& suffix = fields["endpointsuffix"];
    set_standard_endpoints(account, suffix.empty() ? public_suffix : std::string_view(suffix));
  }

  if (!fields["accountkey"].empty()) {
    account.credential = shared_key(fields["accountkey"], variable);
  } else if (!fields["sharedaccesssignature"].empty()) {
    account.credential = sas(fields["sharedaccesssignature"]);
  }
  return account;
}

Account from_endpoint(const Location& location, const http::Url& endpoint) {
  Account account;
  account.name = location.account;
  secure_url(
      fmt::format("{}://{}", endpoint.origin.tls ? "https" : "http", endpoint.origin.authority()),
      fmt::format("the {}", noun_for(location.use)));
  if (location.api != Api::dfs) {
    account.blob = endpoint;
    return account;
  }
  account.dfs = endpoint;
  account.preferred = Api::dfs;
  // OneLake is never flat, so there is no need of its Blob endpoint.
  if (!endpoint.origin.host.ends_with(onelake_suffix)) {
    account.blob = endpoint;
    boost::algorithm::replace_first(account.blob->origin.host, ".dfs.", ".blob.");
  }
  return account;
}

std::string named_account(const Environment& environment) {
  return environment.first_of({"AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"});
}

// A connection string applies if it is for this account, and in the same cloud.
bool applies_to(const Account& configured, const std::string& name, const Location& location) {
  if (configured.name != name) return false;
  if (!location.endpoint) return true;
  const Cloud* const named = cloud_of(location.endpoint->origin);
  const Cloud* const known = cloud_of(any_origin(configured));
  return location.endpoint == configured.blob || location.endpoint == configured.dfs ||
         (named != nullptr && (known == nullptr || known == named));
}

std::string name_for(const Location& location, const Access& access,
                     const std::optional<Account>& own, const std::optional<Account>& common,
                     const Environment& environment) {
  const bool is_destination = location.use == Use::destination;
  for (const std::string& name :
       {location.account, is_destination ? access.destination_account : "", own ? own->name : "",
        access.account, common ? common->name : "", named_account(environment)}) {
    if (!name.empty()) return name;
  }
  throw UsageError(fmt::format(
      "the {} does not say which storage account it is in; pass {}, set {}, or write "
      "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/",
      noun_for(location.use), is_destination ? "--to-account" : "--account", common_variable));
}

// A key or a SAS for this very account, of the kind that `auth` allows.
Credential account_secret(const Account& account, Auth auth, const Environment& environment) {
  const bool takes_key = auth == Auth::automatic || auth == Auth::key;
  const bool takes_sas = auth == Auth::automatic || auth == Auth::sas;
  if ((takes_key && std::holds_alternative<SharedKey>(account.credential)) ||
      (takes_sas && std::holds_alternative<Sas>(account.credential))) {
    return account.credential;
  }
  const std::string owner = named_account(environment);
  if (owner.empty() || owner == account.name) {
    const std::string key =
        environment.first_of({"AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"});
    if (takes_key && !key.empty()) return shared_key(key, "AZURE_STORAGE_KEY");
    const std::string token = environment.get("AZURE_STORAGE_SAS_TOKEN");
    if (takes_sas && !token.empty()) return sas(token);
  }
  if (auth == Auth::key || auth == Auth::sas) {
    throw UsageError(fmt::format("there is no {} for the account '{}'; set {} or {}",
                                 takes_key ? "key" : "SAS", account.name,
                                 takes_key ? "AZURE_STORAGE_KEY" : "AZURE_STORAGE_SAS_TOKEN",
                                 common_variable));
  }
  return Anonymous{};
}

void sign_in(Account& account, Auth auth, const Environment& environment) {
  account.credential = account_secret(account, auth, environment);
  if (!std::holds_alternative<Anonymous>(account.credential)) return;
  const Cloud* const cloud = cloud_of(any_origin(account));
  std::optional<Identity> identity =
      find_identity(auth, cloud != nullptr ? cloud->authority : public_authority, environment);
  if (!identity) return;
  const bool is_guess = auth == Auth::automatic && !is_set_by_user(*identity);
  // A person's own token does not go to an emulator or a gateway just because `az` is installed.
  if (is_guess && cloud == nullptr && std::holds_alternative<AzureCli>(*identity)) return;
  account.identity_is_guess = is_guess;
  account.credential = std::move(*identity);
}

std::optional<EncryptionKey> encryption_key_for(const Account& account, const Access& access,
                                                const Environment& environment) {
  const bool is_destination = account.use == Use::destination;
  auto key = load_encryption_key(
      is_destination ? access.destination_encryption_key : access.encryption_key,
      is_destination ? "--to-encryption-key" : "--encryption-key", environment);
  const auto is_plain = [](const auto& endpoint) { return endpoint && !endpoint->origin.tls; };
  if (key && (is_plain(account.blob) || is_plain(account.dfs))) {
    throw UsageError(
        fmt::format("the {} uses plain HTTP, which would expose the encryption key; use https://",
                    noun_for(account.use)));
  }
  return key;
}

}  // namespace

Account resolve_account(const Location& location, const Access& access,
                        const Environment& environment) {
  const bool is_destination = location.use == Use::destination;
  const auto common = from_connection_string(common_variable, environment);
  const auto own =
      is_destination ? from_connection_string(destination_variable, environment) : std::nullopt;
  const std::string name = name_for(location, access, own, common, environment);
  const auto& configured = own && applies_to(*own, name, location) ? own : common;

  Account account;
  bool trusted = true;
  if (configured && applies_to(*configured, name, location)) {
    account = *configured;
    const bool names_blob = location.api == Api::blob ||
                            (location.endpoint == account.blob && account.blob != account.dfs);
    if (names_blob && account.blob) account.dfs.reset();
    if (location.api == Api::dfs) account.preferred = Api::dfs;
  } else if (location.endpoint) {
    account = from_endpoint(location, *location.endpoint);
    trusted =
        cloud_of(location.endpoint->origin) != nullptr || location.endpoint->origin.is_loopback();
  } else {
    account.name = name;
    set_standard_endpoints(account, public_suffix);
  }

  const Auth auth = is_destination ? access.destination_auth.value_or(access.auth) : access.auth;
  if (!location.sas.empty()) {
    account.credential = sas(location.sas);
  } else if (trusted) {
    sign_in(account, auth, environment);
  } else if (auth != Auth::automatic && auth != Auth::none) {
    throw UsageError(fmt::format(
        "{} is not one of Azure's hosts, so no credential is sent there; if it is yours, name it "
        "as BlobEndpoint or DfsEndpoint in {}",
        any_origin(account).host, common_variable));
  }
  account.use = location.use;
  account.encryption_key = encryption_key_for(account, access, environment);
  return account;
}

LogService log_service_of(const Account& account, const Environment& environment) {
  const Cloud* const known = cloud_of(any_origin(account));
  const Cloud cloud = known != nullptr ? *known : Cloud{{}, public_authority};
  const auto* const own = std::get_if<Identity>(&account.credential);
  return {cloud.log_analytics, fmt::format("{}/.default", cloud.log_analytics_resource),
          own != nullptr ? *own : find_identity(Auth::automatic, cloud.authority, environment)};
}

bool is_in_azure(const http::Origin& origin) {
  return cloud_of(origin) != nullptr;
}

bool is_storage_url(std::string_view url, const Environment& environment) {
  // Only as far as the account: the rest of a lake path need not be well formed.
  const std::string_view base = url.substr(0, url.find('?'));
  const std::size_t path_start = base.find('/', base.find("://") + 3);
  const auto host = http::parse_url(base.substr(0, path_start));
  if (!host) return false;
  const http::Origin& origin = host->origin;
  const bool names_api = boost::algorithm::contains(origin.host, ".blob.") ||
                         boost::algorithm::contains(origin.host, ".dfs.");
  if (names_api && cloud_of(origin) != nullptr) return true;

  // Logic Apps and Service Bus sign their URLs too, but never with both a version and a resource.
  const std::string query = '&' + std::string(url.substr(std::min(base.size() + 1, url.size())));
  const auto has = [&](std::string_view text) { return query.find(text) != std::string::npos; };
  if (has("&sig=") && has("&sv=") && (has("&sr=") || has("&srt="))) return true;

  const std::string path = std::string(base.substr(std::min(path_start, base.size()))) + '/';
  const auto lies_in = [&](const std::optional<http::Url>& endpoint) {
    return endpoint && endpoint->origin == origin && path.starts_with(endpoint->path + '/');
  };
  for (const std::string_view variable : {common_variable, destination_variable}) {
    const auto configured = from_connection_string(variable, environment);
    if (configured && (lies_in(configured->blob) || lies_in(configured->dfs))) return true;
  }
  const std::string name = named_account(environment);
  return origin.is_loopback() && !name.empty() && path.starts_with('/' + name + '/');
}

}  // namespace sluice::io::azure
