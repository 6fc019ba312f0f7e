// Order and paging, which the DFS and Blob listings share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/lake/account.h"
#include "tools/lake/call.h"

namespace sluice::lake {

struct Entry {
  std::string name;  // Relative to the container.
  Properties properties;
  const Attributes* attributes = nullptr;  // Of a path that is listed.
  bool is_prefix = false;                  // Stands for every name that starts with `name`.
};

struct Page {
  std::vector<Entry> entries;
  std::string next;  // Empty on the last page.
};

// These read the page size and the continuation from the call's query.
Page list_containers(Account& account, const Call& call);
Page list_names(Account& account, const Call& call, std::string_view prefix,
                std::string_view delimiter);

}  // namespace sluice::lake
