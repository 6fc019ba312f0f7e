#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "parse/template/handlebars/context.h"
#include "parse/template/handlebars/syntax.h"
#include "parse/values/number.h"

namespace sluice::parse::templates {

// One use of a helper, with the values of its arguments. What reads them throws Fault.
class Call {
 public:
  Call(const Expression& expression, std::span<const Value> arguments, const Frame& frame,
       Context& context)
      : expression_(expression), arguments_(arguments), frame_(frame), context_(context) {}

  std::span<const Value> arguments() const { return arguments_; }
  Arena& arena() const { return context_.arena; }
  const RunFacts& run() const;

  // An argument that was not given is missing.
  Value operator[](std::size_t index) const {
    return index < arguments_.size() ? arguments_[index] : Value{};
  }
  std::string_view text(std::size_t index) const { return display_text((*this)[index], arena()); }
  std::int64_t integer(std::size_t index, std::int64_t otherwise = 0) const;
  // The same, with what is negative taken as zero.
  std::size_t count(std::size_t index, std::size_t otherwise = 0) const;
  // Of an argument whose usage is a|b|c: which it is, or the first if it is missing.
  std::size_t choice(std::size_t index) const;
  Regex regex(std::size_t pattern_index, std::size_t flags_index) const;

  // Whether key=value is there and true.
  bool option(std::string_view key) const;
  Value find(const Path& path) const { return resolve(path, frame_, context_); }

  // A result that is part of an argument or already in the arena, and one that must be copied.
  // Each is trusted only if all the arguments are.
  Value view(std::string_view text, Value::Kind kind = Value::Kind::text) const;
  Value copy(std::string_view text, Value::Kind kind = Value::Kind::text) const {
    return view(arena().keep(text), kind);
  }

 private:
  const Expression& expression_;
  std::span<const Value> arguments_;
  const Frame& frame_;
  Context& context_;
};

struct Helper {
  // The name, then each argument: `[optional]`, `many...`, `one|of|these`, `[key=]`. Calls are
  // checked against it when a template is compiled, and so are literals for `zone`, `format`,
  // `inFormat`, `pattern` with `flags`, and the whole numbers, whose names are capitals.
  std::string_view usage;
  Value (*run)(const Call&);
  bool takes_missing = false;  // Even in a path.
  Node::Kind block = Node::Kind::test;
  bool is_only_a_block = false;

  std::string_view name() const { return usage.substr(0, usage.find(' ')); }
};

std::span<const Helper> date_helpers();
std::span<const Helper> encoding_helpers();
std::span<const Helper> list_helpers();
std::span<const Helper> logic_helpers();
std::span<const Helper> number_helpers();
std::span<const Helper> pattern_helpers();
std::span<const Helper> text_helpers();

// Calls `visit` with each value, and in place of a list with each of its elements.
template <class Visit>
void for_each_value(std::span<const Value> values, Arena& arena, Visit visit) {
  const Arena::Mark mark = arena.mark();
  for (const Value& value : values) {
    if (!value.is_list()) {
      visit(value);
      continue;
    }
    for (Items items(value); items.next(); arena.rewind(mark)) {
      visit(json_value(items.json(), value.is_trusted, arena));
    }
  }
}

// JavaScript's ===, but exact for numbers and by content for containers.
bool are_same(const Value& left, const Value& right);

// Null if there is none.
const Helper* find_helper(std::string_view name);

// The rest throw Fault.
const Helper& helper_named(std::string_view name);

// Also compiles its pattern.
void check_call(Expression& call);

std::size_t choice_of(const Helper& helper, std::size_t index, std::string_view text);
values::Number number_of(std::string_view text);
std::int64_t integer_of(std::string_view text);

}  // namespace sluice::parse::templates
