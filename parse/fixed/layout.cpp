#include "parse/fixed/layout.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <boost/json/stream_parser.hpp>
#include <fmt/format.h>

#include "parse/lines.h"

namespace sluice::parse::fixed {
namespace {

namespace json = boost::json;

constexpr std::int64_t max_characters = 1'000'000;

[[noreturn]] void fail(std::string_view place, std::string_view fault) {
  throw std::invalid_argument(fmt::format("{}: {}", place, fault));
}

json::value parse_json(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  json::stream_parser parser({}, {.allow_comments = true, .allow_trailing_commas = true});
  json::error_code error;
  const std::size_t parsed = parser.write(text.data(), text.size(), error);
  if (!error) parser.finish(error);
  if (error) {
    fail(fmt::format("line {}", count_line_breaks(text.substr(0, parsed)) + 1), "not valid JSON");
  }
  return parser.release();
}

// A misspelt key would otherwise change the records without a word.
const json::object& object_with(const json::value& value, std::string_view place,
                                std::initializer_list<std::string_view> keys) {
  const std::string expected = fmt::format("an object with {}", fmt::join(keys, ", "));
  if (!value.is_object()) fail(place, "expected " + expected);
  for (const auto& member : value.get_object()) {
    const std::string_view key = member.key();
    if (std::ranges::find(keys, key) == keys.end() && key != "description") {
      fail(place, fmt::format("\"{}\" is not known; expected {}", key, expected));
    }
  }
  return value.get_object();
}

std::optional<std::size_t> count_at(const json::object& object, std::string_view key,
                                    std::string_view place) {
  const json::value* const value = object.if_contains(key);
  if (value == nullptr) return std::nullopt;
  if (!value->is_int64() || value->get_int64() < 1 || value->get_int64() > max_characters) {
    fail(place, fmt::format("\"{}\" must be a whole number from 1 to {}", key, max_characters));
  }
  return value->get_int64();
}

// A slice with no start follows the one before.
Slice slice_in(const json::object& object, std::string_view place, std::size_t previous_end) {
  const auto length = count_at(object, "length", place);
  if (!length) fail(place, "\"length\" is missing");
  return {count_at(object, "start", place).value_or(previous_end + 1) - 1, *length};
}

RecordType type_of(const json::value& fields, const std::string& place,
                   std::optional<std::size_t> record_length) {
  if (!fields.is_array() || fields.get_array().empty()) fail(place, "expected a list of fields");
  std::vector<Slice> slices;
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const json::value& entry : fields.get_array()) {
    const std::string own_place = fmt::format("{}, field {}", place, slices.size() + 1);
    const json::object& field = object_with(entry, own_place, {"name", "start", "length"});
    const json::value* const name = field.if_contains("name");
    if (name == nullptr || !name->is_string()) fail(own_place, "\"name\" is missing");
    if (!taken.insert(names.emplace_back(name->get_string())).second) {
      fail(own_place, fmt::format("the name \"{}\" is used twice", names.back()));
    }
    slices.push_back(slice_in(field, own_place, slices.empty() ? 0 : slices.back().end()));
    if (slices.back().end() > record_length.value_or(max_characters)) {
      fail(own_place, "it ends past the record's length");
    }
  }
  const std::size_t end = std::ranges::max(slices, {}, &Slice::end).end();
  return {std::move(slices), table::RecordShape(names), record_length.value_or(end)};
}

}  // namespace

Layout parse_layout(std::string_view text) {
  constexpr std::string_view top = "the layout";
  const json::value document = parse_json(text);
  const json::object& root = object_with(
      document, top, {"fields", "recordLength", "recordTypeField", "recordTypes", "lineBreaks"});
  Layout layout;
  layout.record_length = count_at(root, "recordLength", top);
  if (const json::value* const line_breaks = root.if_contains("lineBreaks")) {
    if (!line_breaks->is_bool()) fail(top, "\"lineBreaks\" must be true or false");
    layout.has_line_breaks = line_breaks->get_bool();
  }

  const json::value* const types = root.if_contains("recordTypes");
  if (root.contains("fields") == (types != nullptr) ||
      root.contains("recordTypeField") != (types != nullptr)) {
    fail(top, R"(give either "fields", or "recordTypeField" and "recordTypes")");
  }
  if (types == nullptr) {
    layout.types.emplace("", type_of(root.at("fields"), "fields", layout.record_length));
    return layout;
  }
  layout.type_field =
      slice_in(object_with(root.at("recordTypeField"), "recordTypeField", {"start", "length"}),
               "recordTypeField", 0);
  if (!types->is_object() || types->get_object().empty()) {
    fail("recordTypes", "expected an object with a list of fields for each code");
  }
  for (const auto& [code, fields] : types->get_object()) {
    const std::string place = "record type " + std::string(code);
    layout.types.emplace(trimmed(code), type_of(fields, place, layout.record_length));
  }
  return layout;
}

}  // namespace sluice::parse::fixed
