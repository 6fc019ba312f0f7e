#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "parse/json_members.h"
#include "parse/template/arena.h"

namespace sluice::parse::templates {

// A view of a JSON value, in a record or an Arena.
struct Value {
  enum class Kind : std::uint8_t {
    missing,
    null,
    boolean,
    number,
    text,
    array,
    object,
    rows,  // A group: an array that also answers for the fields of its first element.
    root,  // The outermost context of a template, which has its variables.
  };

  // Of a text, without quotes or escapes. Empty for null. Otherwise JSON, and then followed by
  // `padding` if it is an array or object.
  std::string_view text{};
  Kind kind = Kind::missing;
  // No slash or dot in it came from a record, so in a path it may name directories.
  bool is_trusted = false;

  bool is_absent() const { return kind <= Kind::null; }
  bool is_list() const { return kind == Kind::array || kind == Kind::rows; }
  bool is_container() const { return kind >= Kind::array; }
  // Absent, or an empty text, which is all that CSV has to say so.
  bool is_blank() const { return text.empty(); }
  // Blank, or a container of nothing.
  bool is_empty() const;
  // By JavaScript's rules.
  bool is_truthy() const;
};

inline Value boolean_value(bool holds) {
  return {holds ? "true" : "false", Value::Kind::boolean, true};
}

Value integer_value(std::int64_t number, Arena& arena);

// Takes valid JSON, or nothing.
Value json_value(std::string_view json, bool is_trusted, Arena& arena);

void append_json(std::string& out, const Value& value);

// As a template shows it. A list is its elements with commas between them.
std::string_view display_text(const Value& value, Arena& arena);

// Those of a value, of which there are none unless it is an array or an object.
class Items : public JsonItems {
 public:
  explicit Items(const Value& container)
      : JsonItems(container.is_container() && !container.text.empty() ? container.text.data()
                                                                      : "[]") {}
};

std::size_t count_items(const Value& container);

// An object's member; an element of an array or a character of a text, by number; their `length`.
Value member_of(const Value& value, std::string_view name, Arena& arena);

}  // namespace sluice::parse::templates
