#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "tools/lake/attributes.h"
#include "tools/lake/client_certificate.h"
#include "tools/lake/folder.h"
#include "tools/lake/settings.h"
#include "tools/lake/upload.h"
#include "tools/lake/workspace.h"

namespace sluice::lake {

enum class Audience { storage, logs };

// Nothing for a resource that the tenant does not know.
std::optional<Audience> audience_of(std::string_view resource);

struct Token {
  bool has_expired() const { return expiry <= std::chrono::steady_clock::now(); }

  std::chrono::steady_clock::time_point expiry;
  bool has_role;
  Audience audience;
};

// The storage account and the Entra tenant that guards it. Credentials are new on every start.
struct Account {
  explicit Account(Settings chosen);

  bool knows_client(std::string_view client) const;
  std::string grant_token(std::string_view client, Audience audience);
  const Token* find_token(std::string_view authorization) const;

  // What the lake remembers of this version, or else what the command line's globs give it.
  const Attributes& attributes_of(const std::string& path, const Properties& properties);
  Attributes& edit_attributes(const std::string& path, const Properties& properties);
  void remember(const std::string& path, const Properties& properties, Attributes attributes);

  // As in Folder, and for what is remembered of the path and of all below it too.
  bool rename(const std::string& from, const std::string& to);
  bool remove(const std::string& path, bool recursive);

  void refuse_if_denied(std::string_view path) const;
  void refuse_if_read_only(const std::string& path) const;

  Settings settings;
  Folder folder;
  std::unordered_map<std::string, Upload> uploads;  // By "container/path".
  std::string key;                                  // Raw bytes.
  std::string tenant_id;
  std::string client_id;
  std::string roleless_client_id;
  std::string client_secret;
  ClientCertificate certificate;
  std::string federated_token_file;
  std::string identity_header;
  std::string encryption_key;  // Raw bytes.
  std::unordered_map<std::string, Token> tokens;
  Workspace workspace{settings};

 private:
  struct Record {
    Properties version;
    Attributes attributes;
  };

  Attributes* recall(const std::string& path, const Properties& properties);
  Attributes* seed(const std::string& path, const Properties& properties);
  void seed_all(const std::string& path);

  std::map<std::string, Record> records_;
};

}  // namespace sluice::lake
