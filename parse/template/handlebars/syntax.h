#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/template/handlebars/variables.h"
#include "parse/template/regex.h"
#include "parse/template/value.h"

// A template as a tree. Each offset is a place in its source.
namespace sluice::parse::templates {

struct Helper;

struct Segment {
  std::string name;
  // What the name means in the root context, and after `file`.
  Variable variable = Variable::none;
  std::optional<FileProperty> property{};
};

struct Path {
  enum class Start : std::uint8_t { context, root, index, key, first, last, item };

  Start start = Start::context;
  std::size_t up = 0;  // How many times ../ stands before it.
  // For a name from `as |item key|`: how many scopes lie inside the one that gave it.
  std::optional<std::size_t> named_scope;
  bool is_explicit = false;  // It starts with this or a dot.
  std::vector<Segment> segments;
};

struct Expression {
  enum class Kind : std::uint8_t { literal, path, call };

  Kind kind = Kind::literal;
  std::size_t offset = 0;
  std::string text;    // A literal's value; otherwise the path or the helper as written.
  std::string option;  // The key, if this is the value of key=value.
  Value::Kind literal_kind = Value::Kind::text;
  Path path;
  std::vector<Expression> arguments;
  std::vector<Expression> options;
  const Helper* helper = nullptr;
  std::optional<std::size_t> choice;  // Of a literal given for one|of|these.
  std::optional<Regex> regex;         // The helper's pattern, if that is a literal.
};

struct Node {
  enum class Kind : std::uint8_t {
    text,
    value,
    raw_value,
    test,  // A block that keeps its context.
    each,
    with,
    section,  // One of those three, as its value decides.
  };

  Kind kind = Kind::text;
  Expression expression{};           // A literal, for a text.
  std::vector<std::string> names{};  // From `as |item key|`.
  std::vector<Node> body{};
  std::vector<Node> otherwise{};
};

// All three throw Fault.
Path parse_path(std::string_view text);
std::vector<Node> parse_template(std::string_view source);

// Finds each helper and checks all that can be known without a record.
Uses bind_names(std::vector<Node>& nodes, Uses offered, Mentions& mentions);

}  // namespace sluice::parse::templates
