#include "engine/job_file/connection.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "engine/option_values.h"
#include "parse/template/fault.h"

namespace sluice::engine::job_file {
namespace {

using io::Auth;
using Kind = ConnectionField::Kind;
using parse::templates::suggest;

constexpr auto fields = std::to_array<ConnectionField>({
    {"account", Kind::text, "The storage account's name"},
    {"blob-endpoint", Kind::text, "In place of the account's usual Blob address"},
    {"dfs-endpoint", Kind::text, "In place of the account's usual DFS address"},
    {"connection-string", Kind::secret, "A whole connection string"},
    {"auth", Kind::text, "The way to sign in (default: the one that the other fields describe)"},
    {"key", Kind::secret, "The account's key", {}, Auth::key},
    {"sas", Kind::secret, "A shared access signature", {}, Auth::sas},
    {"tenant-id", Kind::text, "The Entra tenant", "AZURE_TENANT_ID"},
    {"client-id", Kind::text, "The application, or a user-assigned identity", "AZURE_CLIENT_ID"},
    {"client-secret", Kind::secret, "The application's secret", "AZURE_CLIENT_SECRET",
     Auth::secret},
    {"certificate", Kind::path, "A PEM or PKCS#12 file with the application's certificate and key",
     "AZURE_CLIENT_CERTIFICATE_PATH", Auth::certificate},
    {"certificate-password", Kind::secret, "Of that file", "AZURE_CLIENT_CERTIFICATE_PASSWORD"},
    {"send-certificate-chain", Kind::flag, "For sign-in by subject name and issuer",
     "AZURE_CLIENT_SEND_CERTIFICATE_CHAIN"},
    {"federated-token-file", Kind::path, "The token of a workload identity",
     "AZURE_FEDERATED_TOKEN_FILE", Auth::workload},
    {"authority", Kind::text, "Entra's address (default: that of the account's cloud)"},
    {"ca-file", Kind::path, "Also trust the authorities in this PEM file"},
    {"encryption-key", Kind::secret, "A customer-provided key"},
});

constexpr std::string_view source_string = "AZURE_STORAGE_CONNECTION_STRING";
constexpr std::string_view destination_string = "SLUICE_DESTINATION_CONNECTION_STRING";
constexpr std::string_view stand_in_account = "unknown";

struct Connection {
  Place place;
  std::map<std::string, std::string, std::less<>> values{};
  io::SecretPlace encryption_key{};
  Auth auth = Auth::automatic;  // Automatic leaves signing in to the environment.
  bool is_whole = true;

  bool has(std::string_view name) const { return values.contains(name); }
  std::string operator[](std::string_view name) const {
    return has(name) ? values.find(name)->second : "";
  }
  bool has_endpoint() const { return has("blob-endpoint") || has("dfs-endpoint"); }
  bool is_identity() const {
    return auth != Auth::automatic && auth != Auth::key && auth != Auth::sas && auth != Auth::none;
  }
};

std::string_view name_of(Auth auth) {
  return io::auth_names.at(static_cast<std::size_t>(auth));
}

void read_field(const YamlNode& node, const Resolver& resolver, Connection& connection) {
  const auto* const field = std::ranges::find(fields, node.key, &ConnectionField::name);
  if (field == fields.end()) {
    std::array<std::string_view, fields.size()> names;
    std::ranges::transform(fields, names.begin(), &ConnectionField::name);
    throw Fault(
        node.key_place,
        fmt::format("a connection has no {}; {}", node.key,
                    suggest(node.key, names, fmt::format("it has {}", fmt::join(names, ", ")))));
  }
  std::optional<std::string> value;
  if (field->kind == Kind::flag) {
    value = node.boolean(node.key) ? "true" : "false";
  } else {
    value = field->kind == Kind::secret ? resolver.secret(node, node.key)
                                        : resolver.value(node, node.key);
  }
  if (value && value->empty()) throw Fault(node.place, node.key + " is empty");
  if (value && field->kind == Kind::path) value = resolver.path(*value);
  if (value && field->name == "encryption-key") {
    // It is read again where it is used, since a file may hold the bare bytes.
    const YamlNode& where = node.items.front();
    connection.encryption_key = where.key == "env" ? io::SecretPlace{{}, where.text}
                                                   : io::SecretPlace{resolver.path(where.text), {}};
  }
  connection.is_whole = connection.is_whole && value;
  connection.values[node.key] = value.value_or("");
}

Auth named_way(const YamlNode& node, const std::string& name) {
  try {
    return static_cast<Auth>(parse_choice(name, io::auth_names));
  } catch (const std::invalid_argument& expected) {
    throw Fault(node.place, fmt::format("auth takes {}; {}", expected.what(),
                                        suggest(name, io::auth_names, "choose one of those")));
  }
}

Auth way_of(const YamlNode& node, const Connection& connection) {
  Auth way = connection["auth"].empty() ? Auth::automatic
                                        : named_way(*node.find("auth"), connection["auth"]);
  std::string chosen_by = fmt::format("auth: {}", name_of(way));
  for (const ConnectionField& field : fields) {
    if (field.implies == Auth::automatic || !connection.has(field.name)) continue;
    if (way != Auth::automatic && way != field.implies) {
      throw Fault(
          node.find(field.name)->key_place,
          fmt::format("{} and {} are two ways to sign in; keep one", chosen_by, field.name));
    }
    way = field.implies;
    chosen_by = field.name;
  }
  if (way != Auth::automatic) return way;
  const std::string text = connection["connection-string"];
  if (boost::algorithm::icontains(text, "AccountKey=")) return Auth::key;
  return boost::algorithm::icontains(text, "SharedAccessSignature=") ? Auth::sas : way;
}

void check_fields(const Connection& connection) {
  const auto refuse_if = [&](bool is_wrong, std::string_view cause) {
    if (is_wrong) throw Fault(connection.place, cause);
  };
  const bool has_string = connection.has("connection-string");
  const bool has_own_secret = connection.has("key") || connection.has("sas");
  refuse_if(
      has_string && (connection.has("account") || connection.has_endpoint() || has_own_secret),
      "a connection-string has the account, its endpoints and its key or SAS; leave those out");
  refuse_if(has_own_secret && !connection.has("account"),
            "a key or a SAS needs the account that it is for");
  for (const char* name : {"account", "blob-endpoint", "dfs-endpoint", "key", "sas"})
    refuse_if(connection[name].find(';') != std::string::npos,
              fmt::format("{} has a semicolon; give a whole string as connection-string", name));

  const Auth way = connection.auth;
  const bool is_principal = way == Auth::secret || way == Auth::certificate;
  for (const ConnectionField& field : fields) {
    const bool is_needed = is_principal || ((way == Auth::key || way == Auth::sas) && !has_string);
    refuse_if(is_needed && field.implies == way && !connection.has(field.name),
              fmt::format("auth: {} needs {} here, since a connection takes no credential from the "
                          "environment unasked",
                          name_of(way), field.name));
    refuse_if(!field.variable.empty() && connection.has(field.name) && !connection.is_identity(),
              fmt::format("{} goes with client-secret, certificate, or auth: workload, managed or "
                          "cli",
                          field.name));
  }
  refuse_if(is_principal && !(connection.has("tenant-id") && connection.has("client-id")),
            "an application signs in with both tenant-id and client-id");
}

Connection read_inline(const YamlNode& node, const Resolver& resolver) {
  if (!node.is_map() || is_reference(node)) {
    throw Fault(node.place, fmt::format("{} takes the name of a profile, or fields such as account "
                                        "or connection-string",
                                        node.key));
  }
  Connection connection{node.key_place};
  bool is_sound = true;
  for (const YamlNode& field : node.items)
    is_sound &= resolver.findings().attempt([&] { read_field(field, resolver, connection); });
  is_sound = is_sound && resolver.findings().attempt([&] {
    connection.auth = way_of(node, connection);
    check_fields(connection);
  });
  connection.is_whole = connection.is_whole && is_sound;
  return connection;
}

Connection read_profile(const YamlNode& name, const std::string& path, Resolver resolver) {
  if (holds_secret(name.text)) throw literal_secret(name, name.key);
  if (std::error_code absent; !std::filesystem::exists(path, absent)) {
    throw Fault(name.place, fmt::format("{} names a profile, but there is no {}; write it, or name "
                                        "another with --profiles",
                                        name.key, path));
  }
  const YamlNode profiles = parse_document(read_text_file(path), path, resolver.findings());
  const YamlNode* const profile = profiles.find(name.text);
  if (profile == nullptr) {
    std::vector<std::string_view> names;
    names.reserve(profiles.items.size());
    for (const YamlNode& known : profiles.items) names.push_back(known.key);
    throw Fault(name.place, fmt::format("{} has no such profile; {}", path,
                                        suggest(name.text, names,
                                                fmt::format("it has {}", fmt::join(names, ", ")))));
  }
  resolver.base = std::filesystem::path(path).parent_path();
  return read_inline(*profile, resolver);
}

Connection read(const YamlNode& node, const std::string& profiles_path, const Resolver& resolver) {
  Connection connection{.place = node.key_place, .is_whole = false};
  resolver.findings().attempt([&] {
    connection = node.is_scalar() ? read_profile(node, profiles_path, resolver)
                                  : read_inline(node, resolver);
  });
  if (connection.is_whole) return connection;
  const std::string account = connection["account"];
  return {connection.place,
          {{"account", account.empty() ? std::string(stand_in_account) : account}},
          {},
          Auth::none,
          false};
}

std::string connection_string(const Connection& connection) {
  std::string text = connection["connection-string"];
  for (const auto& [field, name] : {std::pair{"account", "AccountName"},
                                    {"blob-endpoint", "BlobEndpoint"},
                                    {"dfs-endpoint", "DfsEndpoint"},
                                    {"key", "AccountKey"},
                                    {"sas", "SharedAccessSignature"}}) {
    if (connection.has(field)) text += fmt::format("{}={};", name, connection[field]);
  }
  return text;
}

void set_identity(const Connection& connection, Variables& variables) {
  for (const ConnectionField& field : fields) {
    if (field.variable.empty()) continue;
    const std::string variable(field.variable);
    if (connection.has(field.name)) {
      variables[variable] = connection[field.name];
    } else if (connection.auth != Auth::workload) {  // Whose variables are set by the platform.
      variables.erase(variable);
    }
  }
}

void set_shared(const Connection& connection, io::Access& access, Variables& variables) {
  if (connection.has("authority")) variables["AZURE_AUTHORITY_HOST"] = connection["authority"];
  if (connection.has("ca-file")) access.http.ca_file = connection["ca-file"];
}

void apply_source(const Connection& connection, io::Access& access, Variables& variables) {
  variables.erase(std::string(destination_string));
  if (connection.auth != Auth::automatic) {
    std::erase_if(variables,
                  [](const auto& pair) { return pair.first.starts_with("AZURE_STORAGE_"); });
    set_identity(connection, variables);
    // Unlike a connection string, these hold in every cloud.
    variables["AZURE_STORAGE_ACCOUNT"] = connection["account"];
    variables["AZURE_STORAGE_KEY"] = connection["key"];
    variables["AZURE_STORAGE_SAS_TOKEN"] = connection["sas"];
  }
  if (connection.has("connection-string") || connection.has_endpoint())
    variables[std::string(source_string)] = connection_string(connection);
  access.account = connection["account"];
  access.auth = connection.auth;
  access.encryption_key = connection.encryption_key;
  set_shared(connection, access, variables);
}

// A process has one set of the variables that describe an identity.
void check_pair(const Connection& source, const Connection& destination) {
  if (!source.is_whole) return;
  for (const char* name : {"authority", "ca-file"}) {
    if (source.has(name) && destination.has(name) && source[name] != destination[name])
      throw Fault(destination.place, fmt::format("both connections must have the same {}", name));
  }
  if (!destination.is_identity()) return;
  if (source.auth == Auth::automatic) {
    throw Fault(
        destination.place,
        "with an identity for the destination, connection must say how the source signs in");
  }
  const auto differs = [&](const ConnectionField& field) {
    return !field.variable.empty() && source[field.name] != destination[field.name];
  };
  if (source.is_identity() &&
      (source.auth != destination.auth || std::ranges::any_of(fields, differs))) {
    throw Fault(destination.place,
                "a job signs in to Entra as one identity; give that one a role in both accounts, "
                "or use a key or a SAS for one of them");
  }
}

void apply_destination(const Connection& connection, io::Access& access, Variables& variables) {
  if (connection.is_identity()) set_identity(connection, variables);
  if (connection.auth != Auth::automatic) access.destination_auth = connection.auth;
  const bool says_more_than_account = connection.has("connection-string") ||
                                      connection.has_endpoint() || connection.has("key") ||
                                      connection.has("sas");
  variables[std::string(destination_string)] =
      says_more_than_account ? connection_string(connection) : "";
  access.destination_account = connection["account"];
  access.destination_encryption_key = connection.encryption_key;
  set_shared(connection, access, variables);
}

}  // namespace

std::span<const ConnectionField> connection_fields() {
  return fields;
}

std::string default_profiles_path(const io::Environment& environment) {
  if (std::string path = environment.get("SLUICE_PROFILES"); !path.empty()) return path;
  const std::string base = environment.get("XDG_CONFIG_HOME");
  return (base.empty() ? environment.get("HOME") + "/.config" : base) + "/sluice/profiles.yaml";
}

std::vector<std::string> profile_names(const std::string& path) {
  std::vector<std::string> names;
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return names;
  Findings findings;
  const YamlNode profiles = parse_document(read_text_file(path), path, findings);
  names.reserve(profiles.items.size());
  for (const YamlNode& profile : profiles.items) names.push_back(profile.key);
  return names;
}

void apply_connections(const Connections& connections, const Resolver& resolver, io::Access& access,
                       Variables& variables) {
  Connection source;
  if (connections.source != nullptr) {
    source = read(*connections.source, connections.profiles_path, resolver);
    apply_source(source, access, variables);
  }
  if (connections.destination == nullptr) return;
  const Connection destination =
      read(*connections.destination, connections.profiles_path, resolver);
  resolver.findings().attempt([&] { check_pair(source, destination); });
  apply_destination(destination, access, variables);
}

}  // namespace sluice::engine::job_file
