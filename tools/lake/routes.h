#pragma once

#include <optional>
#include <string_view>

#include "tools/lake/call.h"
#include "tools/lake/errors.h"

namespace sluice::lake {

struct Route {
  Api api;
  std::string_view methods;
  std::optional<Level> level;  // Any, when empty.
  std::string_view selector;   // The query parameters that choose the operation; Entra's path.
  std::string_view operation;  // The name in the request log.
  Reply (*handle)(Account&, const Call&);

  // Each kind of SAS needs one of these permission letters; empty when any SAS will do.
  std::string_view account_sas{};
  std::string_view service_sas{};
};

// In place of a permission letter: no SAS of that kind may make the call.
constexpr std::string_view never = "never";

// Null when the lake has no such operation.
const Route* find_route(const Call& call);
Refusal no_route(const Call& call);

}  // namespace sluice::lake
