#pragma once

#include <ctime>
#include <limits>
#include <string>
#include <string_view>

#include "tools/lake/call.h"

namespace sluice::lake {

struct Lease {
  static constexpr std::time_t for_ever = std::numeric_limits<std::time_t>::max();

  bool is_active() const;
  std::string_view state() const;
  std::string_view status() const { return is_active() ? "locked" : "unlocked"; }
  // Empty unless the state is "leased".
  std::string_view duration() const;

  // Refuses a change unless the header holds the active lease's id, or there is neither.
  void require(const Call& call, std::string_view header = "x-ms-lease-id") const;

  std::string id{};  // Empty when there is no lease.
  std::time_t end = for_ever;
  std::time_t seconds = 0;  // Of a fixed lease.
  bool is_broken = false;
};

}  // namespace sluice::lake
