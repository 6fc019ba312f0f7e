#include <algorithm>
#include <array>
#include <string>
#include <unordered_set>
#include <vector>

#include "parse/template/helpers/helper.h"
#include "parse/template/letters.h"

namespace sluice::parse::templates {
namespace {

using Kind = Value::Kind;
using Elements = std::vector<std::string_view>;  // Each is JSON.

// A value that is not a list is a list of one, as XML gives for an element that does not repeat.
Elements elements_of(const Call& call) {
  Elements elements;
  check_text_size(call[0].text.size());
  if (call[0].is_list()) {
    for (Items items(call[0]); items.next();) elements.push_back(items.json());
  } else if (!call[0].is_absent()) {
    std::string json;
    append_json(json, call[0]);
    elements.push_back(call.arena().keep(json));
  }
  return elements;
}

Value list_of(const Call& call, std::span<const std::string_view> elements) {
  std::string json = "[";
  for (const std::string_view element : elements)
    json.append(json.size() > 1 ? "," : "").append(element);
  return call.copy(json + ']', Kind::array);
}

Value after(const Call& call) {
  const Elements elements = elements_of(call);
  return list_of(call, std::span(elements).subspan(std::min(call.count(1), elements.size())));
}

Value before(const Call& call) {
  Elements elements = elements_of(call);
  elements.resize(elements.size() - std::min(call.count(1), elements.size()));
  return list_of(call, elements);
}

Value reverse(const Call& call) {
  if (call[0].is_list()) {
    Elements elements = elements_of(call);
    std::ranges::reverse(elements);
    return list_of(call, elements);
  }
  std::string out;
  for (std::string_view text = call[0].text; !text.empty();) {
    const char* const end = text.end();
    take_last_character(text);
    out.append(text.end(), end);
  }
  return call.copy(out);
}

// `path` is a name, or names with dots between them; with none, the element itself.
Value part_of(std::string_view json, std::string_view path, Arena& arena) {
  Value value = json_value(json, false, arena);
  while (!path.empty()) {
    if (const Value whole = member_of(value, path, arena); whole.kind != Kind::missing)
      return whole;
    const std::size_t dot = std::min(path.find('.'), path.size());
    value = member_of(value, path.substr(0, dot), arena);
    path.remove_prefix(std::min(dot + 1, path.size()));
  }
  return value;
}

Value pluck(const Call& call) {
  std::string json = "[";
  for (const std::string_view element : elements_of(call)) {
    const Arena::Mark mark = call.arena().mark();
    if (const Value part = part_of(element, call[1].text, call.arena());
        part.kind != Kind::missing) {
      if (json.size() > 1) json += ',';
      append_json(json, part);
    }
    call.arena().rewind(mark);
  }
  return call.copy(json + ']', Kind::array);
}

Value filter(const Call& call) {
  Elements elements = elements_of(call);
  const Arena::Mark mark = call.arena().mark();
  std::erase_if(elements, [&](std::string_view element) {
    call.arena().rewind(mark);
    return !are_same(part_of(element, call[2].text, call.arena()), call[1]);
  });
  return list_of(call, elements);
}

Value unique(const Call& call) {
  Elements elements = elements_of(call);
  std::unordered_set<std::string_view> seen;
  std::erase_if(elements, [&](std::string_view element) { return !seen.insert(element).second; });
  return list_of(call, elements);
}

Value sort(const Call& call) {
  Elements elements = elements_of(call);
  const bool is_numeric = call.option("number");
  const bool is_reversed = call.option("reverse");
  const Arena::Mark mark = call.arena().mark();
  std::ranges::stable_sort(elements, [&](std::string_view left, std::string_view right) {
    call.arena().rewind(mark);
    const std::string_view first = json_value(is_reversed ? right : left, false, call.arena()).text;
    const std::string_view second =
        json_value(is_reversed ? left : right, false, call.arena()).text;
    return is_numeric ? std::is_lt(values::compare(number_of(first), number_of(second)))
                      : first < second;
  });
  return list_of(call, elements);
}

Value get_value(const Call& call) {
  const Value found = call[0].is_blank() ? Value{} : call.find(parse_path(call.text(0)));
  return found.is_blank() && call.arguments().size() > 1 ? call[1] : found;
}

constexpr std::array helpers = {
    Helper{"after list COUNT", after},
    Helper{"before list COUNT", before},
    Helper{"arrayify value", [](const Call& call) { return list_of(call, elements_of(call)); },
           true},
    Helper{"reverse value", reverse},
    Helper{"pluck list property", pluck},
    Helper{"filter list value [property]", filter, true, Node::Kind::each},
    Helper{"unique list", unique},
    Helper{"sort list [number=] [reverse=]", sort},
    Helper{"getValue path [fallback]", get_value, true},
    Helper{"lookup object key",
           [](const Call& call) { return member_of(call[0], call.text(1), call.arena()); }, true},
};

}  // namespace

std::span<const Helper> list_helpers() {
  return helpers;
}

}  // namespace sluice::parse::templates
