// The part of the Kusto Query Language that docs/test-lake.md lists, over StorageBlobLogs.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "tools/lake/kql_tokens.h"
#include "tools/lake/write_log.h"

namespace sluice::lake {

using Value = std::variant<std::monostate, bool, std::uint64_t, Instant, std::string_view>;

// Whatever a query has renamed or computed, an expression reads the stored row.
struct Expression {
  std::string_view type;  // As KQL names it.
  std::function<Value(const LogRow&)> evaluate;
};

struct Column {
  std::string name;
  Expression expression;
};

struct Query {
  // A row is in the result if all of these pass it, in order. Those of `take` count as they go.
  std::vector<std::function<bool(const LogRow&)>> filters;
  std::vector<Column> columns;
};

// Throws a QueryError.
Query compile_query(std::string_view text);

}  // namespace sluice::lake
