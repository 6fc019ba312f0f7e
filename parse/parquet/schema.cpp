#include "parse/parquet/schema.h"

#include <array>
#include <span>

#include "parse/binary/columns.h"

namespace sluice::parse::parquet {
namespace {

using binary::Form;
using binary::throw_damage;
using binary::ValueType;
using Annotated = Annotation::Kind;

// Levels then fit in a byte.
constexpr int max_depth = 200;

struct Field {
  const SchemaElement* element = nullptr;
  std::size_t chunk = 0;
  std::vector<Field> children;

  bool is_group() const { return !children.empty() || !element->physical; }
  bool is_repeated() const { return element->repetition == Repetition::repeated; }
};

Field take_field(std::span<const SchemaElement>& elements, std::size_t& leaves, int depth) {
  if (elements.empty()) throw_damage("the schema is incomplete");
  if (depth > max_depth)
    throw_damage("the schema is nested more than 200 deep, which is the limit");
  Field field{&elements.front(), leaves, {}};
  elements = elements.subspan(1);
  for (std::int32_t child = 0; child < field.element->children; ++child) {
    field.children.push_back(take_field(elements, leaves, depth + 1));
  }
  if (depth == 0) return field;
  if (static_cast<unsigned>(field.element->repetition) > 2) throw_damage("a field is damaged");
  if (!field.is_group()) ++leaves;
  return field;
}

std::size_t width_of(const SchemaElement& element) {
  constexpr std::array<std::size_t, 7> widths{0, 4, 8, 12, 4, 8, 0};
  const auto physical = static_cast<std::size_t>(*element.physical);
  if (physical < widths.size()) return widths[physical];
  if (element.physical != Physical::fixed_bytes || element.fixed_bytes <= 0) {
    throw_damage("a field has no valid type");
  }
  return static_cast<std::size_t>(element.fixed_bytes);
}

ValueType integer_type(const Annotation& annotation) {
  switch (annotation.kind) {
    case Annotated::unsigned_integer:
      return {Form::unsigned_integer};
    case Annotated::decimal:
      return {Form::decimal, false, annotation.scale};
    case Annotated::date:
      return {Form::date};
    case Annotated::time:
      return {Form::time, annotation.is_utc, annotation.scale};
    case Annotated::timestamp:
      return {Form::timestamp, annotation.is_utc, annotation.scale};
    default:
      return {Form::integer};
  }
}

// An annotation that is unknown, or does not suit what is stored, is passed over.
ValueType value_type(const SchemaElement& element, std::size_t width, bool bytes_may_be_text) {
  const Annotated kind = element.annotation.kind;
  switch (*element.physical) {
    case Physical::boolean:
      return {Form::json};
    case Physical::int32:
    case Physical::int64:
      return integer_type(element.annotation);
    case Physical::int96:
      return {Form::int96};
    case Physical::float32:
      return {Form::float32};
    case Physical::float64:
      return {Form::float64};
    default:
      break;
  }
  if (kind == Annotated::text) return {Form::text};
  if (kind == Annotated::decimal)
    return {Form::big_endian_decimal, false, element.annotation.scale};
  if (kind == Annotated::uuid && width == 16) return {Form::uuid};
  if (kind == Annotated::float16 && width == 2) return {Form::float16};
  if (kind == Annotated::interval && width == 12) return {Form::interval};
  const bool is_bare = kind == Annotated::none && width == 0;
  return {is_bare && bytes_may_be_text ? Form::text_or_base64 : Form::base64};
}

// Where a field lies in the schema.
struct Place {
  std::string path;
  std::uint8_t definition = 0;
  std::uint8_t repetition = 0;

  Place enter(const Field& field) const {
    const bool is_required = field.element->repetition == Repetition::required;
    return {path.empty() ? field.element->name : path + '.' + field.element->name,
            static_cast<std::uint8_t>(definition + (is_required ? 0 : 1)),
            static_cast<std::uint8_t>(repetition + (field.is_repeated() ? 1 : 0))};
  }
};

class Builder {
 public:
  Builder(std::vector<Leaf>& leaves, bool bytes_may_be_text)
      : leaves_(leaves), bytes_may_be_text_(bytes_may_be_text) {}

  std::vector<Node> members(const Field& group, const Place& place,
                            const std::vector<std::string>& wanted = {}) {
    std::vector<std::string> names;
    names.reserve(group.children.size());
    for (const Field& child : group.children) names.push_back(child.element->name);
    std::vector<Node> nodes;
    for (binary::Member& member : binary::choose_members(std::move(names), wanted)) {
      nodes.push_back(child(group.children[member.index], place));
      nodes.back().key = std::move(member.key);
    }
    return nodes;
  }

 private:
  // A repeated field that no list or map claims is a list in its own right.
  Node child(const Field& field, const Place& outer) {
    const Place place = outer.enter(field);
    if (!field.is_repeated()) return value(field, place);
    Node list = begin(Node::Kind::list, outer);
    list.children.push_back(value(field, place));
    return end(std::move(list));
  }

  // One value of a field, whatever its repetition.
  Node value(const Field& field, const Place& place) {
    if (!field.is_group()) return leaf(field, place);
    const Annotated kind = field.element->annotation.kind;
    if ((kind == Annotated::list || kind == Annotated::map) && field.children.size() == 1 &&
        field.children.front().is_repeated()) {
      const std::size_t parts = field.children.front().children.size();
      return kind == Annotated::map && parts == 2 ? map(field, place) : list(field, place);
    }
    Node object = begin(Node::Kind::object, place);
    object.children = members(field, place);
    return end(std::move(object));
  }

  Node leaf(const Field& field, const Place& place) {
    Node node = begin(Node::Kind::leaf, place);
    const std::size_t width = width_of(*field.element);
    leaves_.push_back({place.path, field.chunk, *field.element->physical, width,
                       value_type(*field.element, width, bytes_may_be_text_), place.definition,
                       place.repetition});
    return end(std::move(node));
  }

  // A map with no values is a list of its keys. Older writers made the repeated field the item
  // itself, which the specification tells from a wrapper by these rules.
  Node list(const Field& field, const Place& place) {
    const Field& repeated = field.children.front();
    const std::string& name = repeated.element->name;
    const bool is_wrapper = repeated.children.size() == 1 &&
                            !repeated.children.front().is_repeated() && name != "array" &&
                            name != field.element->name + "_tuple";
    Node node = begin(Node::Kind::list, place);
    const Place inside = place.enter(repeated);
    node.children.push_back(is_wrapper ? child(repeated.children.front(), inside)
                                       : value(repeated, inside));
    return end(std::move(node));
  }

  Node map(const Field& field, const Place& place) {
    const Field& pair = field.children.front();
    Node node = begin(Node::Kind::map, place);
    for (const Field& part : pair.children) node.children.push_back(child(part, place.enter(pair)));
    return end(std::move(node));
  }

  Node begin(Node::Kind kind, const Place& place) const {
    return {
        kind, {}, place.definition, static_cast<std::uint8_t>(place.repetition + 1), leaves_.size(),
        0,    {}};
  }

  // Nothing is stored of a group with no leaves.
  Node end(Node node) const {
    node.end_leaf = leaves_.size();
    if (node.first_leaf == node.end_leaf) node.kind = Node::Kind::null;
    return node;
  }

  std::vector<Leaf>& leaves_;
  bool bytes_may_be_text_;
};

}  // namespace

Schema build_schema(const Footer& footer, const std::vector<std::string>& columns) {
  Schema schema;
  std::span<const SchemaElement> elements = footer.schema;
  const Field root = take_field(elements, schema.stored_leaves, 0);
  if (!elements.empty()) throw_damage("the schema has fields that belong nowhere");
  // Impala stores its strings as it does its bytes, with no annotation.
  Builder builder(schema.leaves, footer.writer.starts_with("impala"));
  schema.columns = builder.members(root, {}, columns);
  return schema;
}

}  // namespace sluice::parse::parquet
