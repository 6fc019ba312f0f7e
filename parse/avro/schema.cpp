#include "parse/avro/schema.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include <boost/json/parse.hpp>
#include <fmt/core.h>

namespace sluice::parse::avro {
namespace {

namespace json = boost::json;
using binary::Damage;
using binary::Form;
using binary::ValueType;

constexpr std::size_t max_json_depth = 600;

struct Primitive {
  std::string_view name;
  Kind kind;
  Form form = Form::json;
  std::size_t fixed_bytes = 0;
};

constexpr std::array primitives{Primitive{"null", Kind::null},
                                Primitive{"boolean", Kind::boolean},
                                Primitive{"int", Kind::integer},
                                Primitive{"long", Kind::integer},
                                Primitive{"float", Kind::fixed, Form::float32, 4},
                                Primitive{"double", Kind::fixed, Form::float64, 8},
                                Primitive{"bytes", Kind::bytes, Form::base64},
                                Primitive{"string", Kind::string}};

struct Temporal {
  std::string_view name;
  std::string_view stored_as;
  ValueType value;
};

constexpr std::array temporals{
    Temporal{"date", "int", {Form::date}},
    Temporal{"time-millis", "int", {Form::time, false, 3}},
    Temporal{"time-micros", "long", {Form::time, false, 6}},
    Temporal{"timestamp-millis", "long", {Form::timestamp, true, 3}},
    Temporal{"timestamp-micros", "long", {Form::timestamp, true, 6}},
    Temporal{"timestamp-nanos", "long", {Form::timestamp, true, 9}},
    Temporal{"local-timestamp-millis", "long", {Form::timestamp, false, 3}},
    Temporal{"local-timestamp-micros", "long", {Form::timestamp, false, 6}},
    Temporal{"local-timestamp-nanos", "long", {Form::timestamp, false, 9}}};

const json::value& required(const json::value& owner, std::string_view key) {
  const json::value* const value =
      owner.is_object() ? owner.get_object().if_contains(key) : nullptr;
  if (value == nullptr) throw Damage(fmt::format("a part of the schema lacks its \"{}\"", key));
  return *value;
}

std::string_view text_of(const json::value& value) {
  if (!value.is_string()) throw Damage("a name in the schema is not a string");
  return value.get_string();
}

const json::array& list_at(const json::value& owner, std::string_view key) {
  const json::value& value = required(owner, key);
  if (!value.is_array()) throw Damage(fmt::format("\"{}\" in the schema is not an array", key));
  return value.get_array();
}

std::optional<std::string_view> text_at(const json::object& owner, std::string_view key) {
  const json::value* const value = owner.if_contains(key);
  if (value == nullptr || !value->is_string()) return std::nullopt;
  return value->get_string();
}

// Negative if it is not a number from 0 to 2^31.
std::int32_t count_at(const json::object& owner, std::string_view key, std::int32_t if_absent) {
  const json::value* const value = owner.if_contains(key);
  if (value == nullptr) return if_absent;
  json::error_code error;
  const auto count = value->to_number<std::int32_t>(error);
  return error ? -1 : count;
}

// The specification has a logical type that is unknown or invalid read as the type beneath it.
void apply_logical_type(Type& type, std::string_view stored_as, const json::object& definition) {
  const std::string_view name = text_at(definition, "logicalType").value_or("");
  for (const Temporal& temporal : temporals) {
    if (temporal.name != name || temporal.stored_as != stored_as) continue;
    type.kind = Kind::logical_integer;
    type.value = temporal.value;
  }
  const bool is_fixed = stored_as == "fixed";
  if (name == "decimal" && (is_fixed || stored_as == "bytes")) {
    const std::int32_t precision = count_at(definition, "precision", -1);
    const std::int32_t scale = count_at(definition, "scale", 0);
    if (precision > 0 && scale >= 0 && scale <= precision) {
      type.value = {Form::big_endian_decimal, false, scale};
    }
  }
  if (name == "big-decimal" && stored_as == "bytes") type.kind = Kind::big_decimal;
  if (name == "uuid" && is_fixed && type.fixed_bytes == 16) type.value = {Form::uuid};
  if (name == "duration" && is_fixed && type.fixed_bytes == 12) type.value = {Form::interval};
}

class Parser {
 public:
  explicit Parser(std::deque<Type>& types) : types_(types) {}

  // `space` is the namespace of the nearest named type around this one.
  const Type* parse(const json::value& definition, const std::string& space) {
    if (definition.is_array()) {
      Type& choice = add(Kind::choice);
      for (const json::value& branch : definition.get_array()) {
        choice.children.push_back(parse(branch, space));
      }
      return &choice;
    }
    const json::value& stored_as =
        definition.is_string() ? definition : required(definition, "type");
    if (!stored_as.is_string()) return parse(stored_as, space);
    const std::string_view name = stored_as.get_string();
    Type* type = add_primitive(name);
    if (definition.is_object()) {
      if (type == nullptr) type = add_complex(name, definition, space);
      if (type != nullptr) apply_logical_type(*type, name, definition.get_object());
    }
    return type != nullptr ? type : find(std::string(name), space);
  }

 private:
  Type& add(Kind kind) { return types_.emplace_back(Type{kind}); }

  Type* add_primitive(std::string_view name) {
    const auto* const found = std::ranges::find(primitives, name, &Primitive::name);
    if (found == primitives.end()) return nullptr;
    return &types_.emplace_back(
        Type{found->kind, {found->form}, found->fixed_bytes, found->kind == Kind::null});
  }

  Type* add_complex(std::string_view name, const json::value& definition, std::string space) {
    if (name == "array" || name == "map") {
      Type& type = add(name == "map" ? Kind::map : Kind::array);
      type.children = {parse(required(definition, name == "map" ? "values" : "items"), space)};
      return &type;
    }
    if (name == "record" || name == "error") {
      Type& record = add_named(Kind::record, definition, space);
      add_fields(record, list_at(definition, "fields"), space);
      return &record;
    }
    if (name == "enum") {
      Type& type = add_named(Kind::enumeration, definition, space);
      for (const json::value& symbol : list_at(definition, "symbols")) {
        std::string quoted;
        append_json_string(quoted, text_of(symbol));
        type.symbols.emplace_back(quoted);
      }
      return &type;
    }
    if (name != "fixed") return nullptr;
    const std::int32_t size = count_at(definition.get_object(), "size", -1);
    if (size < 0) throw Damage("a fixed type in the schema has no valid size");
    Type& type = add_named(Kind::fixed, definition, space);
    type.value = {Form::base64};
    type.fixed_bytes = static_cast<std::size_t>(size);
    type.takes_no_bytes = size == 0;
    return &type;
  }

  void add_fields(Type& record, const json::array& fields, const std::string& space) {
    std::vector<std::string> names;
    for (const json::value& field : fields) {
      names.emplace_back(text_of(required(field, "name")));
      record.children.push_back(parse(required(field, "type"), space));
    }
    record.members = binary::choose_members(std::move(names));
    record.takes_no_bytes = std::ranges::all_of(record.children, &Type::takes_no_bytes);
  }

  // Changes `space` to that of the new type. Polars leaves the name of its root record empty.
  Type& add_named(Kind kind, const json::value& definition, std::string& space) {
    std::string name(text_at(definition.get_object(), "name").value_or(""));
    if (const std::size_t dot = name.rfind('.'); dot != std::string::npos) {
      space = name.substr(0, dot);
      name.erase(0, dot + 1);
    } else if (const auto stated = text_at(definition.get_object(), "namespace")) {
      space = *stated;
    }
    Type& type = add(kind);
    named_[space + '.' + name] = &type;
    return type;
  }

  // Writers refer to a type that has no namespace by its bare name, even from within one.
  const Type* find(const std::string& name, const std::string& space) const {
    const bool is_full = name.find('.') != std::string::npos;
    auto found = named_.find(is_full ? name : space + '.' + name);
    if (found == named_.end()) found = named_.find('.' + name);
    if (found == named_.end()) {
      throw Damage(fmt::format("the schema uses the type '{}' without defining it", name));
    }
    return found->second;
  }

  std::deque<Type>& types_;
  std::map<std::string, const Type*> named_;
};

}  // namespace

Schema::Schema(std::string_view text, const std::vector<std::string>& columns) {
  json::parse_options options;
  options.max_depth = max_json_depth;
  options.allow_comments = true;
  json::error_code error;
  const json::value definition = json::parse(text, error, {}, options);
  if (error) throw Damage("the schema is not valid JSON");
  root_ = Parser(types_).parse(definition, "");

  if (columns.empty()) return;
  if (root_->kind != Kind::record) {
    throw FormatError("the file holds values that have no columns; leave out --columns");
  }
  std::vector<std::string> names;
  names.reserve(root_->members.size());
  for (const binary::Member& member : root_->members) names.push_back(member.name);
  chosen_ = binary::choose_members(std::move(names), columns);
}

}  // namespace sluice::parse::avro
