#include "io/azure/account.h"

#include <algorithm>
#include <array>
#include <map>

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

#include "io/error.h"

namespace sluice::io::azure {
namespace {

struct Cloud {
  std::string_view suffix;
  std::string_view authority;
};

constexpr std::string_view public_suffix = "core.windows.net";
constexpr std::string_view public_authority = "https://login.microsoftonline.com";
constexpr std::string_view onelake_suffix = ".fabric.microsoft.com";
constexpr std::array clouds{
    Cloud{".core.windows.net", public_authority},
    Cloud{".storage.azure.net", public_authority},
    Cloud{onelake_suffix, public_authority},
    Cloud{".core.usgovcloudapi.net", "https://login.microsoftonline.us"},
    Cloud{".core.chinacloudapi.cn", "https://login.chinacloudapi.cn"},
};

const Cloud* cloud_of(const http::Origin& origin) {
  const auto* const found = std::ranges::find_if(
      clouds, [&](const Cloud& cloud) { return origin.host.ends_with(cloud.suffix); });
  return found == clouds.end() ? nullptr : found;
}

const http::Origin& any_origin(const Account& account) {
  return (account.blob ? account.blob : account.dfs).value().origin;
}

http::Url secure_url(std::string_view text, std::string_view what) {
  const auto url = http::parse_url(text);
  if (!url) throw UsageError(fmt::format("{} is not a valid https:// address", what));
  if (!url->origin.tls && !url->origin.is_loopback()) {
    throw UsageError(
        fmt::format("{} uses plain HTTP, which would expose credentials; use https://", what));
  }
  return *url;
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

std::optional<Account> from_connection_string(const std::string& text) {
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
    throw UsageError(
        "AZURE_STORAGE_CONNECTION_STRING has neither AccountName nor BlobEndpoint; put the whole "
        "string in quotes, since it holds semicolons");
  } else {
    const std::string& suffix = fields["endpointsuffix"];
    set_standard_endpoints(account, suffix.empty() ? public_suffix : std::string_view(suffix));
  }

  if (!fields["accountkey"].empty()) {
    account.credential = shared_key(fields["accountkey"], "AZURE_STORAGE_CONNECTION_STRING");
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

Credential from_environment(const Account& account, const Environment& environment) {
  const std::string owner = named_account(environment);
  if (owner.empty() || owner == account.name) {
    const std::string key =
        environment.first_of({"AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"});
    if (!key.empty()) return shared_key(key, "AZURE_STORAGE_KEY");
    const std::string token = environment.get("AZURE_STORAGE_SAS_TOKEN");
    if (!token.empty()) return sas(token);
  }

  ServicePrincipal principal{{},
                             environment.get("AZURE_TENANT_ID"),
                             environment.get("AZURE_CLIENT_ID"),
                             environment.get("AZURE_CLIENT_SECRET")};
  if (principal.client_secret.empty()) return Anonymous{};
  if (principal.tenant_id.empty() || principal.client_id.empty()) {
    throw UsageError(
        "AZURE_CLIENT_SECRET is set, so AZURE_TENANT_ID and AZURE_CLIENT_ID must be too");
  }
  std::string authority = environment.get("AZURE_AUTHORITY_HOST");
  if (authority.empty()) {
    const Cloud* const cloud = cloud_of(any_origin(account));
    authority = cloud != nullptr ? cloud->authority : public_authority;
  }
  if (authority.find("://") == std::string::npos) authority.insert(0, "https://");
  principal.authority = secure_url(authority, "AZURE_AUTHORITY_HOST");
  return principal;
}

}  // namespace

Account resolve_account(const Location& location, const Access& access,
                        const Environment& environment) {
  const auto configured =
      from_connection_string(environment.get("AZURE_STORAGE_CONNECTION_STRING"));
  std::string name = location.account.empty() ? access.account : location.account;
  if (name.empty()) {
    name = configured ? configured->name : named_account(environment);
  }
  if (name.empty()) {
    throw UsageError(
        fmt::format("the {} does not say which storage account it is in; pass --account, set "
                    "AZURE_STORAGE_CONNECTION_STRING, or write "
                    "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/",
                    noun_for(location.use)));
  }

  // The connection string applies if it is for this account, and in the same cloud.
  const auto is_same_place = [&](const http::Url& endpoint) {
    const Cloud* const named = cloud_of(endpoint.origin);
    const Cloud* const known = cloud_of(any_origin(*configured));
    return endpoint == configured->blob || endpoint == configured->dfs ||
           (named != nullptr && (known == nullptr || known == named));
  };
  Account account;
  bool trusted = true;
  if (configured && configured->name == name &&
      (!location.endpoint || is_same_place(*location.endpoint))) {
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

  if (!location.sas.empty()) {
    account.credential = sas(location.sas);
  } else if (trusted && std::holds_alternative<Anonymous>(account.credential)) {
    account.credential = from_environment(account, environment);
  }
  account.use = location.use;
  return account;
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
  const auto configured =
      from_connection_string(environment.get("AZURE_STORAGE_CONNECTION_STRING"));
  if (configured && (lies_in(configured->blob) || lies_in(configured->dfs))) return true;
  const std::string name = named_account(environment);
  return origin.is_loopback() && !name.empty() && path.starts_with('/' + name + '/');
}

}  // namespace sluice::io::azure
