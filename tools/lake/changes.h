// What the lake remembers of writes beyond the bytes in its folder, and the checks that they share.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>

#include "tools/lake/call.h"
#include "tools/lake/errors.h"
#include "tools/lake/folder.h"

namespace sluice::lake {

// Of one version of a file. It is forgotten if the file is changed on disk.
struct Attributes {
  struct Extent {
    std::uint64_t offset;
    std::uint64_t length;
  };

  std::string etag{};
  Fields metadata{};
  std::string key_hash{};
  std::map<std::string, Extent> blocks{};  // The committed ones, by id.
};

// All by "container/path".
struct Changes {
  const Attributes& attributes_of(const std::string& path, const Properties& properties) const;

  std::unordered_map<std::string, Attributes> attributes;
  std::unordered_map<std::string, std::map<std::string, std::string>> uncommitted_blocks;
  std::unordered_map<std::string, std::map<std::uint64_t, std::string>> appended;
};

// What is at the call's path now, once its container, name, body and conditions have passed.
std::optional<Properties> check_change(const Account& account, const Call& call);

// Makes `pieces` the content of the call's file, and replies with the new version.
Reply store_file(Account& account, const Call& call, std::span<const std::string_view> pieces,
                 Attributes attributes);

// The x-ms-meta- headers.
Fields metadata_of(const Call& call);

inline Reply created() {
  return {201, "Created"};
}
inline Reply accepted() {
  return {202, "Accepted"};
}

}  // namespace sluice::lake
