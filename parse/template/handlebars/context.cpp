#include "parse/template/handlebars/context.h"

#include <boost/container/small_vector.hpp>

#include "parse/template/fault.h"
#include "parse/template/handlebars/output.h"
#include "parse/template/helpers/helper.h"

namespace sluice::parse::templates {
namespace {

using Start = Path::Start;

// Null if the path climbs out of them all.
const Frame* frame_for(const Path& path, const Frame* frame) {
  if (path.named_scope) {
    for (std::size_t out = *path.named_scope; out > 0; --out) frame = frame->parent;
    return frame;
  }
  for (std::size_t up = path.up; frame != nullptr; frame = frame->parent) {
    const bool counts = path.start == Start::context ? !frame->is_transparent : frame->is_loop;
    if (counts && up-- == 0) break;
  }
  return frame;
}

Value start_of(const Path& path, const Frame& innermost, Arena& arena) {
  if (path.start == Start::root) return Frame{}.value;
  const Frame* const frame = frame_for(path, &innermost);
  if (frame == nullptr) return {};
  if (path.start == Start::context || path.start == Start::item) return frame->value;
  if (!frame->is_loop) return {};
  if (path.start == Start::first) return boolean_value(frame->index == 0);
  if (path.start == Start::last) return boolean_value(frame->is_last);
  if (path.start == Start::key && !frame->key.empty()) {
    return json_value(frame->key, frame->value.is_trusted, arena);
  }
  return integer_value(static_cast<std::int64_t>(frame->index), arena);
}

// Takes the segments that name a variable.
Value enter_root(std::span<const Segment>& rest, const Scope& scope, Arena& arena) {
  if (rest.empty() || rest[0].variable == Variable::none) return record_value(scope, arena);
  const Variable variable = rest[0].variable;
  rest = rest.subspan(1);
  if (variable != Variable::file || rest.empty() || !rest[0].property || scope.file == nullptr) {
    return variable_value(variable, scope, arena);
  }
  const FileProperty property = *rest[0].property;
  rest = rest.subspan(1);
  return file_value(property, *scope.file, arena);
}

[[gnu::noinline]] Value call_helper(const Expression& call, const Frame& frame,
                                    Context& context) try {
  boost::container::small_vector<Value, 6> arguments;
  for (const Expression& argument : call.arguments) {
    arguments.push_back(evaluate(argument, frame, context));
    // Else the helper would hide that it is missing.
    if (context.place == Place::path && !call.helper->takes_missing &&
        argument.kind != Expression::Kind::literal) {
      require_for_path(arguments.back(), argument);
    }
  }
  return call.helper->run(Call(call, {arguments.data(), arguments.size()}, frame, context));
} catch (Fault& fault) {
  fault.locate(call.offset);
  throw;
}

}  // namespace

Value resolve(const Path& path, const Frame& frame, Context& context) {
  Value value = start_of(path, frame, context.arena);
  std::span<const Segment> rest = path.segments;
  if (value.kind == Value::Kind::root) value = enter_root(rest, context.scope, context.arena);
  for (const Segment& segment : rest) value = member_of(value, segment.name, context.arena);
  return value;
}

Value evaluate(const Expression& expression, const Frame& frame, Context& context) {
  if (expression.kind == Expression::Kind::path) return resolve(expression.path, frame, context);
  if (expression.kind == Expression::Kind::call) return call_helper(expression, frame, context);
  return {expression.text, expression.literal_kind, true};
}

}  // namespace sluice::parse::templates
