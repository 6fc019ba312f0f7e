#include "pipeline/parquet/layout.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "parse/table/record_shape.h"

namespace sluice::pipeline::parquet {
namespace {

using Shape = Column::Shape;
using Prospect = Column::Prospect;

std::string lower_case(const std::string& name) {
  std::string lower;
  return icu::UnicodeString::fromUTF8(name).toLower(icu::Locale::getRoot()).toUTF8String(lower);
}

// Spark refuses names that differ only in case, so the later ones get a suffix.
void name_members(std::vector<Column>& members) {
  std::vector<std::string> lower;
  lower.reserve(members.size());
  for (Column& member : members) {
    member.name = member.key == rest_key ? "_rest" : member.key;
    if (member.key.find_first_not_of(" \t") == std::string::npos) {
      member.name = "Column" + std::to_string(lower.size() + 1);
    }
    lower.push_back(lower_case(member.name));
  }
  const std::vector<std::string> unique = parse::table::unique_names(lower);
  for (std::size_t at = 0; at < members.size(); ++at) {
    members[at].name += std::string_view(unique[at]).substr(lower[at].size());
  }
}

void add_children(Layout& layout, Column& parent, const Field& field,
                  const parse::values::ColumnTypes& declared, std::size_t path_bytes) {
  const int step = parent.shape == Shape::list ? 1 : 0;
  parent.children.reserve(field.children.size());
  for (const Field& child : field.children) {
    Column& column = parent.children.emplace_back();
    column.key = child.key;
    column.name = "element";
    column.first_leaf = static_cast<std::uint32_t>(layout.leaves);
    column.definition = static_cast<std::uint8_t>(parent.definition + 1 + step);
    column.repetition = static_cast<std::uint8_t>(parent.repetition + step);
    ++layout.columns;
    const std::size_t path = path_bytes + 1 + (step == 0 ? child.key : "list.element").size();
    if (!child.children.empty()) {
      column.shape = child.traits.kinds == Traits::list ? Shape::list : Shape::object;
      add_children(layout, column, child, {}, path);
      continue;
    }
    const auto declaration = declared.find(child.key);
    column.value =
        child.traits.type(declaration == declared.end() ? nullptr : &declaration->second);
    // Parquet has no struct without members, so that is text for now.
    if (child.traits.kinds == Traits::object) column.prospect = Prospect::object;
    if ((child.traits.kinds & ~Traits::blank) == 0) column.prospect = Prospect::anything;
    ++layout.leaves;
    layout.path_bytes += path;
  }
  if (parent.shape == Shape::object) name_members(parent.children);
}

bool can_pad(const Column& narrow, const Column& wide) {
  if (narrow.prospect == Prospect::anything) return true;
  if (narrow.prospect == Prospect::object && wide.shape == Shape::object) return true;
  if (narrow.shape != wide.shape || narrow.value != wide.value) return false;
  ChildFinder find(wide.children);
  return std::ranges::all_of(narrow.children, [&](const Column& child) {
    const Column* const wider = find(child.key);
    return wider != nullptr ? can_pad(child, *wider) : child.prospect == Prospect::anything;
  });
}

}  // namespace

Layout lay_out(const Field& records, const parse::values::ColumnTypes& declared) {
  Layout layout;
  layout.root.name = "schema";
  layout.root.shape = Shape::object;
  // Rows need a column to be counted by.
  const Field stand_in{"", {}, {{std::string(value_key), {}, {}}}};
  add_children(layout, layout.root, records.children.empty() ? stand_in : records, declared, 0);
  return layout;
}

bool can_pad(const Layout& narrow, const Layout& wide) {
  return &narrow == &wide || can_pad(narrow.root, wide.root);
}

Physical physical_of(const ColumnType& type) {
  using enum ColumnType::Kind;
  switch (type.kind) {
    case text:
      return Physical::bytes;
    case floating:
      return Physical::float64;
    case boolean:
      return Physical::boolean;
    case date:
      return Physical::int32;
    case decimal:
      if (type.precision <= 9) return Physical::int32;
      return type.precision <= 18 ? Physical::int64 : Physical::fixed_bytes;
    default:
      return Physical::int64;
  }
}

}  // namespace sluice::pipeline::parquet
