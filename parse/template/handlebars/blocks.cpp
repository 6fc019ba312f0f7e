#include <utility>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/handlebars/syntax.h"
#include "parse/template/handlebars/tags.h"

namespace sluice::parse::templates {
namespace {

using Kind = Tag::Kind;

// Matches each opening tag with its closing one.
class BlockReader {
 public:
  explicit BlockReader(std::string_view source) : tags_(tags_of(source)) {}

  std::vector<Node> whole() {
    std::vector<Node> nodes = sequence(0);
    if (tags_[at_].kind != Kind::end) {
      throw Fault("this tag is outside any block; open one first, as in {{#if x}}",
                  tags_[at_].offset);
    }
    return nodes;
  }

 private:
  // Stops at an else, a closing tag or the end.
  std::vector<Node> sequence(std::size_t depth) {
    std::vector<Node> nodes;
    for (;; ++at_) {
      Tag& tag = tags_[at_];
      if (!tag.before.empty()) {
        Expression& text = nodes.emplace_back().expression;
        text.text = std::move(tag.before);
        text.offset = tag.offset;
      }
      if (tag.kind == Kind::value || tag.kind == Kind::raw_value) {
        nodes.push_back({tag.kind == Kind::value ? Node::Kind::value : Node::Kind::raw_value,
                         std::move(*tag.expression)});
      } else if (tag.kind == Kind::open || tag.kind == Kind::open_inverted) {
        nodes.push_back(block(depth + 1));
        check_closing(nodes.back().expression.text, tag.offset);
      } else if (tag.kind != Kind::comment) {
        return nodes;
      }
    }
  }

  // An else with a call of its own opens a block that shares the closing tag.
  Node block(std::size_t depth) {
    Tag& opening = tags_[at_++];
    if (depth > max_depth) {
      throw Fault(fmt::format("blocks are nested or chained more than {} deep", max_depth),
                  opening.offset);
    }
    Node node{Node::Kind::section, std::move(*opening.expression), std::move(opening.names)};
    node.body = sequence(depth);
    if (tags_[at_].kind == Kind::otherwise && tags_[at_].expression) {
      node.otherwise.push_back(block(depth + 1));
    } else if (tags_[at_].kind == Kind::otherwise) {
      ++at_;
      node.otherwise = sequence(depth);
    }
    if (opening.kind == Kind::open_inverted) std::swap(node.body, node.otherwise);
    return node;
  }

  void check_closing(std::string_view name, std::size_t opened_at) const {
    const Tag& tag = tags_[at_];
    if (tag.kind == Kind::end) {
      throw Fault(fmt::format("this block is never closed; add {{{{/{}}}}}", name), opened_at);
    }
    if (tag.kind != Kind::close || tag.expression->text != name ||
        tag.expression->kind == Expression::Kind::call) {
      throw Fault(fmt::format("expected {{{{/{}}}}} here", name), tag.offset);
    }
  }

  std::vector<Tag> tags_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Node> parse_template(std::string_view source) {
  return BlockReader(source).whole();
}

}  // namespace sluice::parse::templates
