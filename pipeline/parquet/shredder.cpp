#include "pipeline/parquet/shredder.h"

#include <array>

#include <fmt/core.h>

#include "pipeline/parquet/values.h"

namespace sluice::pipeline::parquet {
namespace {

// Lists count twice in a schema, and pyarrow reads none deeper than 100.
constexpr std::size_t max_depth = 32;
// Room in a splitter for a key in two spellings, and for some keys that have no column.
constexpr std::size_t splitter_bytes_per_key = 400;
constexpr std::size_t spare_splitter_bytes = 1024;
constexpr std::uint16_t every_kind = UINT16_MAX;

// By a value's first byte. Any number counts as an integer, and null as none.
constexpr auto json_kinds = [] {
  std::array<std::uint16_t, 256> kinds{};
  for (const char byte : std::string_view("-0123456789")) kinds[byte] = Traits::integer;
  kinds['t'] = kinds['f'] = Traits::boolean;
  kinds['"'] = Traits::text;
  kinds['{'] = Traits::object;
  kinds['['] = Traits::list;
  return kinds;
}();

std::uint16_t json_kind_of(std::string_view json) {
  return json_kinds[static_cast<unsigned char>(json.front())];
}

std::uint16_t json_kind_of(const ColumnType& type) {
  using enum ColumnType::Kind;
  if (type.kind == boolean) return Traits::boolean;
  const bool is_number = type.kind == integer || type.kind == floating || type.kind == decimal;
  return is_number ? Traits::integer : Traits::text;
}

std::uint32_t offset_within(std::string_view outer, std::uint32_t offset, std::string_view inner) {
  return offset + static_cast<std::uint32_t>(inner.data() - outer.data());
}

void renew_splitter(Node& object) {
  object.splitter = std::make_unique<parse::fields::MemberSplitter>();
  for (const Node& child : object.children) object.splitter->number_of(child.key);
}

Field field_of(const Node& node) {
  Field field{node.key, node.traits, {}};
  field.children.reserve(node.children.size());
  for (const Node& child : node.children) field.children.push_back(field_of(child));
  return field;
}

void clear_values(Node& node) {
  node.cells = {};
  node.gaps = {};
  node.lengths = {};
  node.next_slot = node.elements = 0;
  for (Node& child : node.children) clear_values(child);
}

}  // namespace

Shredder::Shredder(const Settings& settings, const Field& known)
    : settings_(settings), allowance_(settings.writer_bytes), arena_(allowance_.staged_bytes) {
  plant(root_, known);
  renew_splitter(root_);
  rest_.key = rest_key;
}

void Shredder::plant(Node& node, const Field& known) {
  node.children.reserve(known.children.size());
  for (const Field& field : known.children) {
    if (field.key == rest_key) {
      rest_.traits = field.traits;
      continue;
    }
    Node& child = add_child(node, field.key);
    child.traits = field.traits;
    plant(child, field);
    if (child.traits.kinds != Traits::object) continue;
    weight_ += object_weight;
    renew_splitter(child);
  }
}

[[gnu::always_inline]] inline void Shredder::add_value(Node& node, std::uint32_t slot,
                                                       std::string_view json, std::uint32_t offset,
                                                       std::size_t depth) {
  const std::uint16_t kind = json_kind_of(json);
  if (kind == 0) return;
  if (slot != node.next_slot) node.gaps.push(arena_, {node.cells.size(), slot - node.next_slot});
  node.next_slot = slot + 1;
  node.cells.push(arena_, {offset, static_cast<std::uint32_t>(json.size())});
  if ((kind & node.settled_kinds) == 0) study(node, json, offset, depth);
}

// Null if the key is new, and there is no room for it.
[[gnu::always_inline]] inline Node* Shredder::member(Node& object, std::uint32_t number) {
  Node* const known = object.children.data();
  const std::size_t count = object.children.size();
  if (number < count) [[likely]] {
    return known + number;
  }
  const std::string& key = object.splitter->name_of(number);
  const bool has_room = number == count && weight_ + weight_of_key(key) <= allowance_.columns &&
                        (count < max_members || &object == &root_);
  return has_room ? &add_child(object, key) : nullptr;
}

void Shredder::add(std::string_view record) {
  longest_record_ = std::max(longest_record_, record.size());
  record = {parse::after_space(record.data()), record.end()};
  if (record.front() == '{') [[likely]] {
    add_members(record);
  } else {
    while (static_cast<unsigned char>(record.back()) <= ' ') record.remove_suffix(1);
    if (Node* const node = member(root_, root_.splitter->number_of(value_key))) {
      // It is no member of a record, and so has not been converted.
      if (node->declaration != nullptr) make_text(*node);
      add_value(*node, rows_, record, arena_.keep(record), 1);
    } else {
      add_to_rest(value_key, record);
    }
  }
  if (!rest_of_record_.empty()) [[unlikely]] {
    rest_of_record_.append("}");
    make_text(rest_);
    add_value(rest_, rows_, rest_of_record_.view(), arena_.keep(rest_of_record_.view()), 1);
    rest_of_record_.set_size(0);
  }
  ++rows_;
}

void Shredder::add_members(std::string_view record) {
  const std::uint32_t row = rows_;
  // Keys that have no column must not pile up in the splitter, even within one record.
  const auto is_splitter_full = [&] {
    return root_.splitter->retained_bytes() > root_.splitter_bytes + spare_splitter_bytes;
  };
  while (!record.empty()) {
    const std::string_view members = std::exchange(record, {});
    root_.splitter->split(members, [&](std::uint32_t number, std::string_view value) {
      Node* const node = member(root_, number);
      if (node != nullptr && node->next_slot <= row) [[likely]] {
        add_value(*node, row, value, arena_.keep(value), 1);
        return true;
      }
      add_to_rest(root_.splitter->name_of(number), value);
      if (is_splitter_full()) record = {parse::after_space(value.end()), members.end()};
      return record.empty();
    });
    if (is_splitter_full()) renew_splitter(root_);
  }
}

void Shredder::add_to_rest(std::string_view key, std::string_view value) {
  rest_of_record_.append(rest_of_record_.empty() ? "{" : ",");
  rest_of_record_.append(parse::json_string(key));
  rest_of_record_.append(":");
  rest_of_record_.append(value);
}

void Shredder::study(Node& node, std::string_view json, std::uint32_t offset, std::size_t depth) {
  const std::uint16_t kind = json_kind_of(json);
  const std::uint16_t kinds_before = node.traits.kinds;
  if (kinds_before == Traits::text) return make_text(node);
  if (node.declaration != nullptr) {
    if (kind != json_kind_of(*node.declaration)) return make_text(node);
    node.traits.kinds = Traits::declared;
    if (!is_in_nanoseconds(*node.declaration)) {
      node.settled_kinds = kind;
    } else if (!fits_in_nanoseconds(json)) {
      throw parse::FormatError(fmt::format(
          "{} is {}, and Parquet holds nanoseconds only from 1677 to 2262; declare it in "
          "microseconds",
          node.key, json));
    }
    return;
  }
  if (kind == Traits::integer) {
    node.traits.see_number(json);
  } else if (kind == Traits::text && settings_.infers_times) {
    if (depth == 1 && is_blank(json)) {
      node.traits.kinds |= Traits::blank;
    } else {
      node.traits.see_time_or_text(json);
    }
  } else if (kind == Traits::text || kind == Traits::boolean) {
    node.traits.kinds |= kind;
    node.settled_kinds |= kind;
  } else {
    const bool fits = (kinds_before | kind) == kind && depth <= max_depth &&
                      (kind == Traits::object ? enter_object(node, json, offset, depth)
                                              : enter_list(node, json, offset, depth));
    if (!fits) make_text(node);
    return;
  }
  if (node.traits.kinds != kinds_before && node.traits.needs_text()) make_text(node);
}

bool Shredder::enter_object(Node& node, std::string_view json, std::uint32_t offset,
                            std::size_t depth) {
  if (node.traits.kinds == 0) {
    if (weight_ + object_weight > allowance_.columns) return false;
    weight_ += object_weight;
    node.traits.kinds = Traits::object;
    renew_splitter(node);
  }
  const std::uint32_t slot = node.cells.size() - 1;
  bool fits = true;
  node.splitter->split(json, [&](std::uint32_t number, std::string_view value) {
    Node* const child = member(node, number);
    fits = child != nullptr && child->next_slot <= slot;
    if (fits) add_value(*child, slot, value, offset_within(json, offset, value), depth + 1);
    return fits;
  });
  if (node.splitter->retained_bytes() > node.splitter_bytes + spare_splitter_bytes) {
    renew_splitter(node);
  }
  return fits;
}

bool Shredder::enter_list(Node& node, std::string_view json, std::uint32_t offset,
                          std::size_t depth) {
  if (node.traits.kinds == 0) {
    if (weight_ + weight_of_key("") > allowance_.columns) return false;
    node.traits.kinds = Traits::list;
    add_child(node, "");
  }
  const std::uint32_t first = node.elements;
  parse::fields::for_each_element(json, [&](std::string_view value) {
    add_value(node.children.front(), node.elements++, value, offset_within(json, offset, value),
              depth + 1);
  });
  node.lengths.push(arena_, node.elements - first);
  return true;
}

Node& Shredder::add_child(Node& parent, std::string_view key) {
  weight_ += weight_of_key(key);
  parent.splitter_bytes += static_cast<std::uint32_t>(splitter_bytes_per_key + 3 * key.size());
  Node& child = parent.children.emplace_back();
  child.key = key;
  if (const auto type = settings_.types.find(key);
      &parent == &root_ && type != settings_.types.end()) {
    child.declaration = &type->second;
  }
  return child;
}

void Shredder::make_text(Node& node) {
  weight_ -= weight_below(field_of(node)) + (node.splitter ? object_weight : 0);
  node.traits = {Traits::text};
  node.settled_kinds = every_kind;
  node.children = std::vector<Node>();
  node.splitter.reset();
}

void Shredder::clear() {
  clear_values(root_);
  clear_values(rest_);
  arena_.clear(allowance_.staged_bytes - weight_ * column_bytes);
  rest_of_record_ = {};
  rows_ = 0;
  longest_record_ = 0;
}

Field Shredder::fields() const {
  Field records = field_of(root_);
  if (rest_.traits.kinds != 0) records.children.push_back(field_of(rest_));
  return records;
}

std::size_t Shredder::arena_limit() const {
  const std::size_t room = allowance_.staged_bytes - weight_ * column_bytes;
  return room - std::min(room / 8, weight_ * sizeof(Cell) * ArenaList<Cell>::max_block_items);
}

}  // namespace sluice::pipeline::parquet
