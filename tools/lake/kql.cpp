#include "tools/lake/kql.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr unsigned max_nesting = 100;

Column text_column(const char* name, std::string LogRow::* field) {
  return {name, {"string", [field](const LogRow& row) { return std::string_view(row.*field); }}};
}

std::vector<Column> stored_columns() {
  return {
      {"TimeGenerated", {"datetime", [](const LogRow& row) { return row.generated; }}},
      text_column("AccountName", &LogRow::account),
      text_column("OperationName", &LogRow::operation),
      text_column("StatusCode", &LogRow::status_code),
      text_column("StatusText", &LogRow::status_text),
      text_column("Uri", &LogRow::uri),
      text_column("ObjectKey", &LogRow::object_key),
      text_column("SourceUri", &LogRow::source_uri),
      text_column("DestinationUri", &LogRow::destination_uri),
      text_column("Etag", &LogRow::etag),
      {"LastModifiedTime",
       {"datetime",
        [](const LogRow& row) { return row.last_modified ? Value(*row.last_modified) : Value(); }}},
      text_column("CorrelationId", &LogRow::correlation_id)};
}

enum class Operands { any, ordered, strings };

struct Comparison {
  std::string_view name;
  std::string_view opposite;
  Operands operands;
  bool (*holds)(const Value&, const Value&);
};

std::string folded(const Value& value) {
  return lower_case(std::get<std::string_view>(value));
}

constexpr auto comparisons = std::to_array<Comparison>({
    {"==", "!=", Operands::any, [](const Value& a, const Value& b) { return a == b; }},
    {"<", ">=", Operands::ordered, [](const Value& a, const Value& b) { return a < b; }},
    {">", "<=", Operands::ordered, [](const Value& a, const Value& b) { return a > b; }},
    {"=~", "!~", Operands::strings,
     [](const Value& a, const Value& b) { return folded(a) == folded(b); }},
    {"contains", "!contains", Operands::strings,
     [](const Value& a, const Value& b) { return contains(folded(a), folded(b)); }},
    {"startswith", "!startswith", Operands::strings,
     [](const Value& a, const Value& b) { return folded(a).starts_with(folded(b)); }},
});

Expression compare(const Comparison& comparison, bool is_opposite, Expression left,
                   Expression right) {
  const bool is_text = left.type == "string";
  if (left.type != right.type || (comparison.operands == Operands::ordered && is_text) ||
      (comparison.operands == Operands::strings && !is_text)) {
    throw QueryError{"SemanticError",
                     fmt::format("Cannot compare values of types {} and {} with '{}'", left.type,
                                 right.type, is_opposite ? comparison.opposite : comparison.name)};
  }
  return {"bool", [&comparison, is_opposite, left = std::move(left),
                   right = std::move(right)](const LogRow& row) {
            const Value a = left.evaluate(row);
            const Value b = right.evaluate(row);
            // Null differs from every value, and is in no order with any.
            if (a == Value() || b == Value()) {
              return comparison.operands == Operands::any && is_opposite && a != b;
            }
            return comparison.holds(a, b) != is_opposite;
          }};
}

Expression require_condition(Expression expression) {
  if (expression.type == "bool") return expression;
  throw QueryError{"SemanticError", fmt::format("Expected a bool, not a {}", expression.type)};
}

// `or` if one true term decides, `and` if one false term does.
Expression join(std::vector<Expression> terms, bool deciding) {
  if (terms.size() == 1) return std::move(terms.front());
  for (Expression& term : terms) term = require_condition(std::move(term));
  return {"bool", [terms = std::move(terms), deciding](const LogRow& row) {
            return deciding == std::ranges::any_of(terms, [&](const Expression& term) {
                     return std::get<bool>(term.evaluate(row)) == deciding;
                   });
          }};
}

class Compiler {
 public:
  explicit Compiler(std::string_view text) : tokens_(text) {}

  Query compile() {
    if (const std::string_view table = tokens_.take_name(); table != "StorageBlobLogs") {
      throw QueryError{"SemanticError", fmt::format("Failed to resolve table '{}'", table)};
    }
    while (!tokens_.peek().empty()) {
      tokens_.expect("|");
      read_operator();
    }
    return std::move(query_);
  }

 private:
  void read_operator() {
    if (tokens_.take_if("where")) {
      query_.filters.emplace_back([condition = require_condition(read_or())](const LogRow& row) {
        return std::get<bool>(condition.evaluate(row));
      });
    } else if (tokens_.take_if("extend")) {
      for (Column& column : read_columns()) {
        std::erase_if(query_.columns, [&](const Column& old) { return old.name == column.name; });
        query_.columns.push_back(std::move(column));
      }
    } else if (tokens_.take_if("project")) {
      query_.columns = read_columns();
    } else if (tokens_.take_if("take")) {
      query_.filters.emplace_back([most = read_number(), seen = std::uint64_t{0}](
                                      const LogRow& /*row*/) mutable { return seen++ < most; });
    } else {
      tokens_.refuse("where, extend, project or take");
    }
  }

  std::vector<Column> read_columns() {
    std::vector<Column> columns;
    do {
      const std::string_view name = tokens_.take_name();
      columns.push_back({std::string(name), tokens_.take_if("=") ? read_or() : column(name)});
    } while (tokens_.take_if(","));
    return columns;
  }

  Expression read_or() {
    if (++nesting_ > max_nesting) tokens_.refuse("fewer parentheses");
    std::vector<Expression> terms{read_and()};
    while (tokens_.take_if("or")) terms.push_back(read_and());
    --nesting_;
    return join(std::move(terms), true);
  }

  Expression read_and() {
    std::vector<Expression> terms{read_comparison()};
    while (tokens_.take_if("and")) terms.push_back(read_comparison());
    return join(std::move(terms), false);
  }

  Expression read_comparison() {
    Expression left = read_operand();
    const std::string_view name = tokens_.peek();
    if (tokens_.take_if("in") || tokens_.take_if("!in")) return read_list(left, name == "!in");
    for (const Comparison& comparison : comparisons) {
      if (tokens_.take_if(comparison.name) || tokens_.take_if(comparison.opposite)) {
        return compare(comparison, name == comparison.opposite, std::move(left), read_operand());
      }
    }
    return left;
  }

  Expression read_list(const Expression& left, bool is_opposite) {
    std::vector<Expression> terms;
    tokens_.expect("(");
    do {
      terms.push_back(compare(comparisons.front(), is_opposite, left, read_operand()));
    } while (tokens_.take_if(","));
    tokens_.expect(")");
    return join(std::move(terms), !is_opposite);
  }

  Expression read_operand() {
    if (tokens_.peek() == "\"") {
      return {"string",
              [text = tokens_.take_string()](const LogRow&) { return std::string_view(text); }};
    }
    if (parse_number(tokens_.peek())) {
      return {"long", [number = read_number()](const LogRow&) { return number; }};
    }
    Expression operand;
    if (tokens_.take_if("(")) {
      operand = read_or();
    } else if (tokens_.take_if("datetime")) {
      tokens_.expect("(");
      const auto time = parse_iso_instant(tokens_.take_until(')'));
      if (!time) tokens_.refuse("an ISO 8601 time in UTC");
      operand = {"datetime", [time = *time](const LogRow&) { return time; }};
    } else if (tokens_.take_if("ingestion_time")) {
      tokens_.expect("(");
      operand = {"datetime", [](const LogRow& row) { return row.ingested; }};
    } else {
      return column(tokens_.take_name());
    }
    tokens_.expect(")");
    return operand;
  }

  std::uint64_t read_number() {
    const auto number = parse_number(tokens_.peek());
    if (!number) tokens_.refuse("a number");
    tokens_.take();
    return *number;
  }

  Expression column(std::string_view name) const {
    const auto found = std::ranges::find(query_.columns, name, &Column::name);
    if (found != query_.columns.end()) return found->expression;
    throw QueryError{"SemanticError", fmt::format("Failed to resolve the name '{}'", name)};
  }

  KqlTokens tokens_;
  Query query_{{}, stored_columns()};
  unsigned nesting_ = 0;
};

}  // namespace

Query compile_query(std::string_view text) {
  return Compiler(text).compile();
}

}  // namespace sluice::lake
