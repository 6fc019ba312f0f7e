#include "parse/xlsx/styles.h"

#include <algorithm>
#include <map>

#include "parse/xlsx/values.h"

namespace sluice::parse::xlsx {
namespace {

// From 27 on they are those of Chinese, Japanese, Korean and Thai.
Meaning meaning_of_built_in(std::uint32_t id) {
  if (id == 46 || id == 79) return Meaning::duration;
  const auto within = [&](std::uint32_t first, std::uint32_t last) {
    return id >= first && id <= last;
  };
  return within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58) || within(71, 81)
             ? Meaning::moment
             : Meaning::number;
}

// As in [h] or [mm], and unlike [Magenta] or [$-409].
bool is_elapsed_unit(std::string_view inside) {
  return !inside.empty() && inside.find_first_not_of(inside.front()) == std::string_view::npos &&
         std::string_view("hmsHMS").find(inside.front()) != std::string_view::npos;
}

}  // namespace

Meaning meaning_of_format(std::string_view code) {
  bool has_date_letters = false;
  bool has_digits = false;
  // The first section decides. The others are for negative numbers, zero and text.
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char symbol = code[at];
    if (symbol == '"' || symbol == '[') {
      const std::size_t end = std::min(code.find(symbol == '[' ? ']' : '"', at + 1), code.size());
      if (symbol == '[' && is_elapsed_unit(code.substr(at + 1, end - at - 1))) {
        return Meaning::duration;
      }
      at = end;
    } else if (symbol == '\\' || symbol == '_' || symbol == '*') {
      ++at;
    } else if (symbol == '#' || symbol == '?' || symbol == '0') {
      // After the seconds, zeros are their fraction. Before, letters are an unquoted unit: 0.0 mm.
      has_digits = has_digits || symbol == '#' || !has_date_letters;
    } else if (std::string_view("dmyhsDMYHS").find(symbol) != std::string_view::npos) {
      has_date_letters = true;
    }
  }
  return has_date_letters && !has_digits ? Meaning::moment : Meaning::number;
}

std::vector<Meaning> read_styles(Package& package, const zip::Member& part) {
  std::map<std::uint32_t, Meaning> custom;
  std::vector<std::uint32_t> formats;
  package.walk(part, [&](const xml::Tag& tag, xml::Cutter& cutter) -> std::size_t {
    const std::string_view name = xml::local_name(tag.name);
    const std::string_view parent = xml::local_name(cutter.parent());
    const auto format_id = [&] { return parse_index(attribute(tag, "numFmtId")).value_or(0); };
    if (name == "numFmt" && parent == "numFmts") {
      custom[format_id()] = meaning_of_format(attribute(tag, "formatCode"));
      constexpr std::size_t map_node_bytes = 48;
      return map_node_bytes;
    }
    if (name != "xf" || parent != "cellXfs") return 0;
    formats.push_back(format_id());
    return 2 * sizeof formats[0];
  });
  std::vector<Meaning> meanings(formats.size());
  std::ranges::transform(formats, meanings.begin(), [&](std::uint32_t id) {
    const auto found = custom.find(id);
    return found != custom.end() ? found->second : meaning_of_built_in(id);
  });
  return meanings;
}

}  // namespace sluice::parse::xlsx
