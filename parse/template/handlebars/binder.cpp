#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "parse/template/fault.h"
#include "parse/template/handlebars/syntax.h"
#include "parse/template/helpers/helper.h"

namespace sluice::parse::templates {
namespace {

// What is known of a value before there is a record.
enum class Known : std::uint8_t { root, file, other, maybe_root };

class Binder {
 public:
  Binder(Uses offered, Mentions& mentions) : offered_(offered), mentions_(mentions) {}

  Uses uses() const { return uses_; }

  void bind_all(std::vector<Node>& nodes) {
    for (Node& node : nodes) {
      if (node.kind == Node::Kind::section) {
        ++guards_;
        bind_block(node);
        --guards_;
      } else if (node.kind != Node::Kind::text) {
        bind_value(node.expression);
      }
    }
  }

 private:
  // A block that gives its body a new context.
  struct Level {
    Known context = Known::root;
    const Node* block = nullptr;
  };

  void bind_value(Expression& value) {
    if (bind_head(value) == Known::file) {
      throw Fault("file has parts, such as file.path; a field of that name is record.file",
                  value.offset);
    }
    if (value.helper != nullptr && value.helper->is_only_a_block) {
      throw Fault(fmt::format("{0} is a block: {{{{#{0} ...}}}}...{{{{/{0}}}}}", value.text),
                  value.offset);
    }
  }

  void bind_block(Node& node) {
    Expression& head = node.expression;
    if (const Helper* helper = find_helper(head.text);
        helper != nullptr && helper->is_only_a_block) {
      head.kind = Expression::Kind::call;
    }
    const Known value = bind_head(head);
    if (node.expression.helper != nullptr) node.kind = node.expression.helper->block;
    if (node.kind == Node::Kind::test) {
      if (!node.names.empty()) {
        throw Fault("only #each and #with can name their value", node.expression.offset);
      }
      bind_all(node.body);
    } else {
      Known context = value == Known::file && node.kind != Node::Kind::each ? value : Known::other;
      // A section keeps its context if its value is true.
      if (node.kind == Node::Kind::section && context == Known::other) context = Known::maybe_root;
      levels_.push_back({context, &node});
      bind_all(node.body);
      levels_.pop_back();
    }
    bind_all(node.otherwise);
  }

  // Alone in a tag, a literal is a name, and the one helper that needs no argument is a call.
  Known bind_head(Expression& head) {
    if (head.kind == Expression::Kind::literal) {
      head.kind = Expression::Kind::path;
      head.path.segments = {{head.text}};
    } else if (head.text == "timestamp") {
      head.kind = Expression::Kind::call;
    }
    return bind_expression(head);
  }

  Known bind_expression(Expression& expression) try {
    if (expression.kind == Expression::Kind::literal) return Known::other;
    if (expression.kind == Expression::Kind::path) return bind_path(expression.path);
    return bind_call(expression);
  } catch (Fault& fault) {
    fault.locate(expression.offset);
    throw;
  }

  Known bind_call(Expression& call) {
    call.helper = &helper_named(call.text);
    check_call(call);
    const int guard = call.helper->name() == "default" || call.helper->name() == "getValue" ? 1 : 0;
    guards_ += guard;
    if (call.helper->name() == "getValue") bind_named_path(call.arguments.front());
    for (Expression& option : call.options) bind_expression(option);
    Known known = Known::other;
    for (Expression& argument : call.arguments) known = bind_expression(argument);
    guards_ -= guard;
    return call.helper->block == Node::Kind::with ? known : Known::other;
  }

  void bind_named_path(const Expression& name) {
    if (name.kind != Expression::Kind::literal) {
      uses_ = offered_;
      return;
    }
    Path path = parse_path(name.text);
    bind_path(path);
  }

  bool bind_block_name(Path& path) const {
    if (path.start != Path::Start::context || path.up > 0 || path.is_explicit ||
        path.segments.empty()) {
      return false;
    }
    for (std::size_t out = 0; out + 1 < levels_.size(); ++out) {
      const std::vector<std::string>& names = levels_[levels_.size() - 1 - out].block->names;
      const auto name = std::ranges::find(names, path.segments.front().name);
      if (name == names.end()) continue;
      path.start = name == names.begin() ? Path::Start::item : Path::Start::key;
      path.named_scope = out;
      path.segments.erase(path.segments.begin());
      return true;
    }
    return false;
  }

  Known start_of(const Path& path) const {
    if (path.start == Path::Start::root) return Known::root;
    if (path.start != Path::Start::context) return Known::other;
    if (path.up >= levels_.size()) throw Fault("this ../ climbs above the outermost context");
    const auto level = levels_.end() - 1 - static_cast<std::ptrdiff_t>(path.up);
    const bool is_unsure = std::any_of(level, levels_.end(), [](const Level& passed) {
      return passed.context == Known::maybe_root;
    });
    return is_unsure ? Known::maybe_root : level->context;
  }

  Known bind_path(Path& path) {
    if (bind_block_name(path)) return Known::other;
    Known known = start_of(path);
    std::span<const Segment> rest = path.segments;
    if (known == Known::root || known == Known::maybe_root) {
      const Segment first = rest.empty() ? Segment{"this"} : rest.front();
      note(first, known == Known::root);
      if (known == Known::root && !rest.empty()) mention(rest);
      if (first.variable != Variable::file || known != Known::root) return Known::other;
      known = Known::file;
      rest = rest.subspan(1);
    }
    if (rest.empty()) return known;
    if (known == Known::file && !rest.front().property) {
      throw Fault(
          fmt::format("file has no {}; {}", excerpt(rest.front().name),
                      suggest(rest.front().name, file_property_names,
                              fmt::format("it has {}", fmt::join(file_property_names, ", ")))));
    }
    return Known::other;
  }

  void mention(std::span<const Segment> path) {
    const Variable first = path.front().variable;
    if (first != Variable::none) path = path.subspan(1);
    if (path.empty()) return;
    if (first == Variable::settings && guards_ == 0)
      mentions_.needed_settings.push_back(path.front().name);
    if (first != Variable::none && first != Variable::record && first != Variable::data) return;
    mentions_.fields.push_back(path.front().name);
    if (guards_ == 0) mentions_.needed_fields.push_back(path.front().name);
  }

  void note(const Segment& name, bool is_sure) {
    bool Uses::* use = &Uses::record;
    if (name.variable == Variable::file) {
      use = &Uses::file;
    } else if (name.variable == Variable::line || name.variable == Variable::record_number) {
      use = &Uses::position;
    } else if (name.variable > Variable::data && name.variable != Variable::none) {
      return;
    }
    uses_.*use = offered_.*use;
    if (offered_.*use || !is_sure) return;
    const std::string_view cure = offered_.file
                                      ? "use file, settings or the export times"
                                      : "use settings, the export times or a helper such as date";
    throw Fault(fmt::format("{} is not known where this template is used; {}", excerpt(name.name),
                            name.variable == Variable::none
                                ? suggest(name.name, variable_names, cure)
                                : std::string(cure)));
  }

  Uses offered_;
  Uses uses_;
  Mentions& mentions_;
  int guards_ = 0;  // The blocks and defaults around the expression in hand.
  std::vector<Level> levels_ = {{}};
};

}  // namespace

Uses bind_names(std::vector<Node>& nodes, Uses offered, Mentions& mentions) {
  Binder binder(offered, mentions);
  binder.bind_all(nodes);
  return binder.uses();
}

}  // namespace sluice::parse::templates
