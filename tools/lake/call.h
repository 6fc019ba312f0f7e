#pragma once

#include <string>
#include <string_view>

#include "tools/lake/message.h"

namespace sluice::lake {

struct Account;
struct Properties;

// The values are the letters of an account SAS's resource types.
enum class Level : char { account = 's', container = 'c', object = 'o' };

enum class Scheme { none, shared_key, sas, bearer };

// A request with its address worked out.
struct Call {
  Call(const Request& received, std::string_view account_name);

  std::string_view parameter(std::string_view name) const { return value_of(query, name); }
  std::string_view header(std::string_view name) const { return request.header(name); }
  std::string_view required_header(std::string_view name) const;
  bool is_storage() const { return api == Api::blob || api == Api::dfs; }
  Level level() const;
  Scheme scheme() const;

  // The name of the header that holds the range: only Blob knows x-ms-range, and prefers it.
  std::string_view range_header() const;

  // "container/path"; for a listing, the path is its directory or prefix.
  std::string subject() const;

  const Request& request;
  Api api;
  bool is_valid = false;  // The target is well formed and names this account.
  bool is_path_style = true;
  std::string_view raw_path;
  Fields query;
  std::string container;  // On the token API, the tenant; on the logs API, the workspace.
  std::string path;
  bool wants_empty_page = false;
};

// Throws the 404 of the call's API unless its container exists.
Properties require_container(const Account& account, const Call& call);

// Throws the 404 of the call's API for a missing container, or else a missing path.
[[noreturn]] void refuse_as_missing(const Account& account, const Call& call);

}  // namespace sluice::lake
