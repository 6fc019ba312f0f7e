#include "parse/template/template.h"

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/handlebars/context.h"
#include "parse/template/handlebars/output.h"
#include "parse/template/handlebars/syntax.h"

namespace sluice::parse::templates {
namespace {

// Loops inside loops can run for ever and write nothing.
constexpr std::size_t max_loop_turns = 1'000'000;

class Renderer {
 public:
  Renderer(const Scope& scope, Place place, std::string& out, std::vector<ValueSpan>* values)
      : output_(out, place, values), context_(scope, place) {}

  void render(const std::vector<Node>& nodes) {
    render_all(nodes, Frame{});
    output_.finish();
  }

 private:
  void render_all(const std::vector<Node>& nodes, const Frame& frame) {
    const Arena::Mark mark = context_.arena.mark();
    for (const Node& node : nodes) {
      try {
        render_node(node, frame);
      } catch (Fault& fault) {
        fault.locate(node.expression.offset);
        throw;
      }
      context_.arena.rewind(mark);
    }
  }

  void render_node(const Node& node, const Frame& frame) {
    if (node.kind == Node::Kind::text) return output_.add_text(node.expression.text);
    const Value value = evaluate(node.expression, frame, context_);
    if (node.kind <= Node::Kind::raw_value) return output_.add_value(value, node, context_.arena);
    if (!render_body(node, value, frame)) render_all(node.otherwise, frame);
  }

  // Returns whether the value called for it.
  [[gnu::noinline]] bool render_body(const Node& node, const Value& value, const Frame& frame) {
    const bool is_section = node.kind == Node::Kind::section;
    if (node.kind == Node::Kind::each || (is_section && value.is_list())) {
      return render_loop(node, value, frame);
    }
    if (node.kind == Node::Kind::test) {
      if (value.is_truthy()) render_all(node.body, frame);
      return value.is_truthy();
    }
    const bool is_boolean = value.kind == Value::Kind::boolean;
    if (value.is_absent() || (is_boolean && !value.is_truthy())) return false;
    if (!is_section && value.kind != Value::Kind::object && value.is_empty()) return false;
    const bool is_transparent = is_section && is_boolean;
    render_all(node.body, {&frame, is_transparent ? frame.value : value, is_transparent});
    return true;
  }

  bool render_loop(const Node& node, const Value& container, const Frame& parent) {
    Frame frame{.parent = &parent, .is_loop = true};
    const Arena::Mark mark = context_.arena.mark();
    for (Items items(container); items.next(); ++frame.index) {
      if (++loop_turns_ > max_loop_turns) {
        throw Fault(fmt::format("the loops pass the limit of {} turns", max_loop_turns));
      }
      frame.value = json_value(items.json(), container.is_trusted, context_.arena);
      frame.key = items.key();
      frame.is_last = items.is_last();
      render_all(node.body, frame);
      context_.arena.rewind(mark);
    }
    return frame.index > 0;
  }

  Output output_;
  std::size_t loop_turns_ = 0;
  Context context_;
};

}  // namespace

struct Template::Program {
  std::string text;
  Place place = Place::text;
  std::vector<Node> nodes;
  Uses uses;
  Mentions mentions;
};

Template::Template(std::string_view text, Place place, Uses offered) try {
  std::vector<Node> nodes = parse_template(text);
  Mentions mentions;
  const Uses uses = bind_names(nodes, offered, mentions);
  program_ = std::make_shared<Program>(
      Program{std::string(text), place, std::move(nodes), uses, std::move(mentions)});
} catch (const Fault& fault) {
  throw TemplateError(fault.message(text));
}

const std::string& Template::text() const {
  return program_->text;
}

Uses Template::uses() const {
  return program_->uses;
}

const Mentions& Template::mentions() const {
  return program_->mentions;
}

void Template::render(const Scope& scope, std::string& out, std::vector<ValueSpan>* values) const {
  const std::size_t start = out.size();
  try {
    Renderer(scope, program_->place, out, values).render(program_->nodes);
  } catch (const Fault& fault) {
    out.resize(start);
    throw TemplateError(fault.message(program_->text));
  }
}

}  // namespace sluice::parse::templates
