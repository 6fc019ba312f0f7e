#include "parse/template/value.h"

#include <charconv>

#include "parse/json_text.h"
#include "parse/template/letters.h"
#include "parse/values/number.h"
#include "parse/values/text.h"

namespace sluice::parse::templates {
namespace {

using Kind = Value::Kind;

[[gnu::noinline]] std::string_view unescaped(std::string_view json, Arena& arena) {
  thread_local std::string scratch;
  check_text_size(json.size());
  values::unescape(json, scratch);
  return arena.keep(scratch);
}

std::string_view string_text(std::string_view json, Arena& arena) {
  return has_escape(json) ? unescaped(json, arena) : json.substr(1, json.size() - 2);
}

[[gnu::flatten]] std::string_view find_member(const Value& object, std::string_view name,
                                              Arena& arena) {
  const char initial = name.empty() ? '"' : name.front();
  for (Items items(object); items.next();) {
    const std::string_view key = items.key();
    if (key[1] != initial && key[1] != '\\') continue;
    const Arena::Mark mark = arena.mark();
    if (string_text(key, arena) == name) return items.json();
    arena.rewind(mark);
  }
  return {};
}

std::string_view find_element(const Value& list, std::size_t index) {
  for (Items items(list); items.next();) {
    if (index-- == 0) return items.json();
  }
  return {};
}

}  // namespace

bool Value::is_empty() const {
  if (text.empty()) return true;
  if (!is_container()) return false;
  const char first = *after_space(text.data() + 1);
  return first == ']' || first == '}';
}

bool Value::is_truthy() const {
  if (kind == Kind::boolean) return text == "true";
  if (kind != Kind::number) return !text.empty();
  const auto number = values::parse_number(text);
  return !number || number->significant().size() != 0;
}

Value integer_value(std::int64_t number, Arena& arena) {
  constexpr std::size_t max_digits = 20;
  char* const out = arena.allocate(max_digits);
  return {{out, std::to_chars(out, out + max_digits, number).ptr}, Kind::number, true};
}

Value json_value(std::string_view json, bool is_trusted, Arena& arena) {
  if (json.empty()) return {};
  switch (json.front()) {
    case '"':
      return {string_text(json, arena), Kind::text, is_trusted};
    case '{':
      return {json, Kind::object, is_trusted};
    case '[':
      return {json, Kind::array, is_trusted};
    case 'n':
      return {{}, Kind::null, is_trusted};
    case 't':
    case 'f':
      return {json, Kind::boolean, is_trusted};
    default:
      return {json, Kind::number, is_trusted};
  }
}

void append_json(std::string& out, const Value& value) {
  if (value.kind == Kind::text) {
    append_json_string(out, value.text);
  } else {
    out += value.is_absent() ? "null" : value.text;
  }
}

std::string_view display_text(const Value& value, Arena& arena) {
  if (!value.is_list()) return value.text;
  std::string text;
  const Arena::Mark mark = arena.mark();
  for (Items items(value); items.next(); arena.rewind(mark)) {
    text += json_value(items.json(), false, arena).text;
    if (!items.is_last()) text += ',';
  }
  return arena.keep(text);
}

std::size_t count_items(const Value& container) {
  std::size_t count = 0;
  for (Items items(container); items.next();) ++count;
  return count;
}

Value member_of(const Value& value, std::string_view name, Arena& arena) {
  if (value.kind == Kind::object) {
    return json_value(find_member(value, name, arena), value.is_trusted, arena);
  }
  if (name == "length" && (value.is_list() || value.kind == Kind::text)) {
    const std::size_t length = value.is_list() ? count_items(value) : count_characters(value.text);
    return integer_value(static_cast<std::int64_t>(length), arena);
  }
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), index);
  if (error == std::errc() && end == name.end()) {
    if (value.is_list()) return json_value(find_element(value, index), value.is_trusted, arena);
    const std::string_view rest = after_characters(value.text, index);
    if (value.kind != Kind::text || rest.empty()) return {};
    return {first_characters(rest, 1), Kind::text, value.is_trusted};
  }
  if (value.kind != Kind::rows) return {};
  return member_of(json_value(find_element(value, 0), value.is_trusted, arena), name, arena);
}

}  // namespace sluice::parse::templates
