#pragma once

#include <cstddef>
#include <string_view>

#include "parse/template/handlebars/syntax.h"

namespace sluice::parse::templates {

// One scope of a template that is being rendered. Its parents are further up the stack.
struct Frame {
  const Frame* parent = nullptr;
  Value value{{}, Value::Kind::root};
  bool is_transparent = false;  // It has its parent's value, so ../ does not count it.
  bool is_loop = false;
  bool is_last = false;
  std::size_t index = 0;
  std::string_view key{};  // As JSON. Empty for an element of an array.
};

// All that one rendering shares.
struct Context {
  Context(const Scope& given, Place target) : scope(given), place(target) {}

  const Scope& scope;
  Place place;
  Arena arena;
};

// Both throw Fault.
Value resolve(const Path& path, const Frame& frame, Context& context);
Value evaluate(const Expression& expression, const Frame& frame, Context& context);

}  // namespace sluice::parse::templates
