// The If- headers. Each check throws a Refusal.
#pragma once

#include "tools/lake/call.h"
#include "tools/lake/folder.h"

namespace sluice::lake {

void check_read_conditions(const Call& call, const Properties& properties);

// `properties` is empty if nothing is at the path.
void check_write_conditions(const Call& call, const std::optional<Properties>& properties);

bool names_etag(std::string_view condition, const Properties& properties, Api api);

}  // namespace sluice::lake
