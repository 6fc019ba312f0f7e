#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <unordered_map>

#include "tools/lake/changes.h"
#include "tools/lake/client_certificate.h"
#include "tools/lake/folder.h"
#include "tools/lake/settings.h"

namespace sluice::lake {

struct Token {
  std::chrono::steady_clock::time_point expiry;
  bool has_role;
};

// The storage account and the Entra tenant that guards it. Credentials are new on every start.
struct Account {
  explicit Account(Settings chosen);

  bool knows_client(std::string_view client) const;
  std::string grant_token(std::string_view client);

  // What the lake remembers of this version, or else what the command line's globs give it.
  Attributes attributes_of(const std::string& path, const Properties& properties) const;

  bool is_archived(const std::string& path) const;
  void refuse_if_denied(std::string_view path) const;
  void refuse_if_read_only(const std::string& path) const;

  Settings settings;
  Folder folder;
  Changes changes;
  std::string key;  // Raw bytes.
  std::string tenant_id;
  std::string client_id;
  std::string roleless_client_id;
  std::string client_secret;
  ClientCertificate certificate;
  std::string federated_token_file;
  std::string identity_header;
  std::string encryption_key;  // Raw bytes.
  std::unordered_map<std::string, Token> tokens;
};

}  // namespace sluice::lake
