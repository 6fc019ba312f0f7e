// What the lake remembers of a path beyond its bytes, and the headers that carry it.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tools/lake/call.h"
#include "tools/lake/lease.h"

namespace sluice::lake {

constexpr std::string_view superuser = "$superuser";
constexpr std::string_view folder_mark = "hdi_isfolder";
constexpr std::string_view archive_tier = "Archive";

struct Attributes {
  struct Extent {
    std::uint64_t offset;
    std::uint64_t length;
  };

  std::string_view permissions(bool is_directory) const;

  Fields metadata{};
  std::string md5{};
  std::string content_type = "application/octet-stream";
  std::string content_encoding{};
  std::string key_hash{};
  std::map<std::string, Extent> blocks{};  // The committed ones, by id.
  Lease lease{};

  std::string tier{};  // Empty for the account's own, which is Hot.
  std::string archive_status{};
  std::string rehydrate_priority{};

  std::string owner{superuser};
  std::string group{superuser};
  std::string chosen_permissions{};  // As in "rwxr-x---+".
  std::string acl{};                 // Empty if the permissions say it all.
};

// `base`, changed by whatever the headers of a write set.
Attributes with_headers_of(const Call& call, Attributes base = {});

// Refuses a header that is neither absent nor a tier.
std::string_view tier_of(const Call& call);

void add_metadata(Reply& reply, const Attributes& attributes, const Call& call);

}  // namespace sluice::lake
