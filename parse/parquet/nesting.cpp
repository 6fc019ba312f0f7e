#include "parse/parquet/nesting.h"

#include <algorithm>

namespace sluice::parse::parquet {
namespace {

class Assembler {
 public:
  Assembler(binary::RecordWriter& writer, LeafReader* leaves) : writer_(writer), leaves_(leaves) {}

  // Writes `node` with its key. The next entry of each of its leaves must have this repetition
  // level, and at least the definition level of what lies around it.
  [[gnu::always_inline]] char* write(char* out, const Node& node, std::uint8_t repetition,
                                     std::uint8_t least_definition) {
    if (node.kind != Node::Kind::leaf) return write_group(out, node, repetition, least_definition);
    LeafReader& leaf = leaves_[node.first_leaf];
    leaf.require_entry();
    if (leaf.repetition() != repetition || leaf.definition() < least_definition) leaf.fail();
    return write_member(writer_, out, node.key.view(), leaf.type(), *leaf.take(1));
  }

 private:
  char* write_group(char* out, const Node& node, std::uint8_t repetition,
                    std::uint8_t least_definition) {
    out = writer_.reserve(out, node.key.size() + 4);
    if (!node.key.empty()) out = binary::write_verbatim(out, node.key.view());
    if (node.kind == Node::Kind::null) return binary::write_null(out);

    LeafReader& first = leaves_[node.first_leaf];
    first.require_entry();
    const std::uint8_t definition = first.definition();
    if (definition < least_definition) first.fail();
    if (definition < node.definition) {
      pass_absent(node, repetition, definition);
      return binary::write_null(out);
    }
    if (node.kind == Node::Kind::object) {
      for (const Node& member : node.children) {
        out = write(out, member, repetition, node.definition);
      }
      return writer_.put(out, '}');
    }
    if (definition == node.definition) {
      pass_absent(node, repetition, definition);
      return std::copy_n(node.kind == Node::Kind::list ? "[]" : "{}", 2, out);
    }
    return node.kind == Node::Kind::list ? write_list(out, node, repetition)
                                         : write_map(out, node, repetition);
  }

  char* write_list(char* out, const Node& list, std::uint8_t repetition) {
    char separator = '[';
    do {
      out = write(writer_.put(out, separator), list.children.front(), repetition,
                  list.definition + 1);
      separator = ',';
      repetition = list.repetition;
    } while (has_more(list));
    return writer_.put(out, ']');
  }

  char* write_map(char* out, const Node& node, std::uint8_t repetition) {
    const Node& key = node.children.front();
    const std::size_t map = writer_.open_map();
    do {
      // Presto declares keys optional. A null one could not be told from the text "null".
      if (key.kind != Node::Kind::null && leaves_[key.first_leaf].definition() < key.definition) {
        binary::throw_damage("a map has a key that is null");
      }
      out = write(writer_.begin_key(out, map), key, repetition, node.definition + 1);
      out = write(writer_.end_key(out), node.children.back(), repetition, node.definition + 1);
      repetition = node.repetition;
    } while (has_more(node));
    return writer_.close_map(out, map);
  }

  bool has_more(const Node& node) {
    LeafReader& first = leaves_[node.first_leaf];
    return first.has_entry() && first.repetition() == node.repetition;
  }

  // Each leaf has one entry for a null or an empty list that lies above it.
  void pass_absent(const Node& node, std::uint8_t repetition, std::uint8_t definition) {
    for (std::size_t index = node.first_leaf; index < node.end_leaf; ++index) {
      LeafReader& leaf = leaves_[index];
      leaf.require_entry();
      if (leaf.repetition() != repetition || leaf.definition() != definition) leaf.fail();
      leaf.take(1);
    }
  }

  binary::RecordWriter& writer_;
  LeafReader* leaves_;
};

}  // namespace

char* write_nested(binary::RecordWriter& writer, char* out, const Node& column,
                   LeafReader* leaves) {
  return Assembler(writer, leaves).write(out, column, 0, 0);
}

}  // namespace sluice::parse::parquet
