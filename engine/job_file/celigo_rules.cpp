#include "engine/job_file/celigo_rules.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "engine/select/times.h"
#include "engine/settings.h"
#include "parse/json_text.h"
#include "parse/template/fault.h"
#include "parse/values/number.h"
#include "parse/values/text.h"

namespace sluice::engine::job_file {
namespace {

using Text = std::string_view;
using parse::templates::excerpt;
using parse::templates::suggest;

// The first six have the symbols below.
constexpr auto tests =
    std::to_array<Text>({"equals", "notequals", "lessthan", "lessthanequals", "greaterthan",
                         "greaterthanequals", "contains", "doesnotcontain", "startswith",
                         "endswith", "matches", "empty", "notempty", "and", "or", "not"});
constexpr auto symbols = std::to_array<Text>({"=", "!=", "<", "<=", ">", ">="});
constexpr auto operands =
    std::to_array<Text>({"extract", "settings", "string", "number", "epochtime", "lowercase",
                         "uppercase", "floor", "ceiling", "abs"});
constexpr auto celigo_fields = std::to_array<Text>({"filename", "filesize", "lastmodified"});
constexpr auto own_fields = std::to_array<Text>({"name", "size", "modified"});

struct Operand {
  // The fields are in the order of `own_fields`.
  enum class Kind : std::uint8_t { name, size, time, value };

  Kind kind;
  std::string text;  // A field as a condition spells it, or the value itself.
};

std::string quoted(const std::string& text) {
  return '\'' + boost::algorithm::replace_all_copy(text, "'", "''") + '\'';
}

std::string as_plain_pattern(Text text) {
  std::string pattern;
  for (const char byte : text) {
    if (std::ispunct(static_cast<unsigned char>(byte)) != 0) pattern += '\\';
    pattern += byte;
  }
  return pattern;
}

// Celigo counts milliseconds since 1970.
std::string time_of(const std::string& value) {
  std::uint64_t count = 0;
  const char* const end = value.data() + value.size();
  const auto [stop, error] = std::from_chars(value.data(), end, count);
  constexpr std::uint64_t year_10000 = 253'402'300'800'000;
  if (error != std::errc() || stop != end || count >= year_10000) return value;
  std::string text = utc_text(static_cast<std::int64_t>(count / 1000));
  return text.insert(text.size() - 1, fmt::format(".{:03}", count % 1000));
}

const std::string& word_of(const YamlNode& rule, std::span<const Text> known) {
  if (!rule.is_list() || rule.items.empty() || !rule.items.front().is_scalar())
    throw Fault(rule.place, "a rule is a list that starts with its operator");
  const YamlNode& word = rule.items.front();
  if (std::ranges::count(known, word.text) > 0) return word.text;
  throw Fault(
      word.place,
      fmt::format("{} cannot stand here in a file filter; {}", excerpt(word.text),
                  suggest(word.text, known, fmt::format("use {}", fmt::join(known, ", ")))));
}

void expect_operands(const YamlNode& rule, std::size_t count) {
  if (rule.items.size() == count + 1) return;
  throw Fault(rule.place, fmt::format("{} takes {}", rule.items.front().text,
                                      count == 1 ? "one operand" : "two operands"));
}

class Translator {
 public:
  explicit Translator(std::string settings) : settings_(std::move(settings)) {}

  std::string test(const YamlNode& rule) const {
    const std::string& word = word_of(rule, tests);
    if (word == "and" || word == "or") return joined(rule, word);
    const bool is_unary = word == "not" || word.ends_with("empty");
    expect_operands(rule, is_unary ? 1 : 2);
    if (word == "not") return fmt::format("not ({})", test(rule.items[1]));
    const Operand left = operand(rule.items[1]);
    const auto index = static_cast<std::size_t>(std::ranges::find(tests, word) - tests.begin());
    if (index < symbols.size())
      return comparison(rule, left, symbols.at(index), operand(rule.items[2]));
    if (left.kind == Operand::Kind::value)
      throw Fault(rule.place, word + " takes a file's field first, as in [extract, filename]");
    if (is_unary) return left.text + (word == "empty" ? " is empty" : " is not empty");
    return search(rule, word, left, operand(rule.items[2]));
  }

 private:
  std::string joined(const YamlNode& rule, const std::string& word) const {
    if (rule.items.size() < 2) throw Fault(rule.place, word + " takes at least one rule");
    std::vector<std::string> parts;
    for (const YamlNode& part : std::span(rule.items).subspan(1)) parts.push_back(test(part));
    return fmt::format("({})", fmt::join(parts, ' ' + word + ' '));
  }

  static std::string comparison(const YamlNode& rule, const Operand& left, Text symbol,
                                const Operand& right) {
    const bool starts_with_value = left.kind == Operand::Kind::value;
    const Operand& field = starts_with_value ? right : left;
    const Operand& value = starts_with_value ? left : right;
    if (field.kind == Operand::Kind::value || value.kind != Operand::Kind::value)
      throw Fault(rule.place, "a file filter compares one field of the file with one value");
    std::string field_text = field.text;
    std::string value_text = quoted(value.text);
    if (field.kind == Operand::Kind::name) {
      // Or a name that looks like a date or a number would be compared as one.
      field_text = fmt::format("text({})", field.text);
    } else if (field.kind == Operand::Kind::time) {
      value_text = quoted(time_of(value.text));
    } else if (!parse::values::parse_number(value.text)) {
      throw Fault(rule.place, "filesize is compared with a number of bytes");
    }
    if (field.kind == Operand::Kind::size) value_text = fmt::format("number({})", value_text);
    if (starts_with_value) std::swap(field_text, value_text);
    return fmt::format("{} {} {}", field_text, symbol, value_text);
  }

  static std::string search(const YamlNode& rule, const std::string& word, const Operand& field,
                            const Operand& value) {
    if (field.kind != Operand::Kind::name || value.kind != Operand::Kind::value)
      throw Fault(rule.place, word + " takes the filename, and then a value");
    const std::string pattern =
        word == "matches"
            ? value.text
            : fmt::format("(?i){}{}{}", word == "startswith" ? "^" : "",
                          as_plain_pattern(value.text), word == "endswith" ? "$" : "");
    return fmt::format("{} {}matches {}", field.text, word == "doesnotcontain" ? "not " : "",
                       quoted(pattern));
  }

  Operand operand(const YamlNode& node) const {
    if (!node.is_list()) return {Operand::Kind::value, node.scalar("an operand")};
    const std::string& word = word_of(node, operands);
    expect_operands(node, 1);
    const YamlNode& argument = node.items[1];
    if (word == "extract") return field(argument);
    if (word == "settings") return {Operand::Kind::value, setting(argument)};
    Operand inner = operand(argument);
    const bool changes_case = word.ends_with("case");
    if (changes_case && inner.kind == Operand::Kind::name)
      return {inner.kind, fmt::format("{}({})", word.substr(0, 5), inner.text)};
    // The field's own type decides how it is compared, so these have nothing left to do.
    const bool is_cast = word == "string" || word == "number" || word == "epochtime";
    const bool is_idle = inner.kind == Operand::Kind::name   ? word == "string"
                         : inner.kind == Operand::Kind::size ? !changes_case && word != "epochtime"
                                                             : is_cast;
    if (is_idle) return inner;
    throw Fault(node.place, fmt::format("{} of this operand cannot be carried over; write the "
                                        "value as it should be, or the filter as a condition",
                                        word));
  }

  static Operand field(const YamlNode& node) {
    const std::string name = boost::algorithm::to_lower_copy(node.scalar("extract"));
    for (std::size_t index = 0; index < own_fields.size(); ++index) {
      if (name == celigo_fields.at(index) || name == own_fields.at(index))
        return {static_cast<Operand::Kind>(index), std::string(own_fields.at(index))};
    }
    throw Fault(node.place,
                fmt::format("a file has no {}; {}", excerpt(node.text),
                            suggest(name, celigo_fields,
                                    "it has filename, filesize and lastmodified. For the fields of "
                                    "records, use where")));
  }

  std::optional<std::string> setting_at(Text path) const {
    std::optional<std::string> json = settings_;
    for (std::size_t start = 0; json && start <= path.size();) {
      const std::size_t end = std::min(path.find('.', start), path.size());
      json = member_of(*json, path.substr(start, end - start));
      start = end + 1;
    }
    return json;
  }

  // Celigo's path starts with a scope, such as flow or export, and a job has only one.
  std::string setting(const YamlNode& node) const {
    const std::string& path = node.scalar("settings");
    std::optional<std::string> json = setting_at(path);
    if (!json) json = setting_at(Text(path).substr(path.find('.') + 1));
    if (!json || !(json->starts_with('"') || is_json_word(*json)))
      throw Fault(node.place, fmt::format("settings has no value at {}", excerpt(path)));
    const parse::PaddedBuffer padded(*json);
    std::string scratch;
    return std::string(parse::values::text_of(padded.view(), scratch));
  }

  std::string settings_;
};

const YamlNode& rules_in(const YamlNode& node) {
  if (const YamlNode* const type = node.find("type"); type != nullptr && type->text != "expression")
    throw Fault(type->place,
                "only an expression can be carried over; write a script as a condition");
  if (const YamlNode* const version = node.find("version");
      version != nullptr && version->text != "1")
    throw Fault(version->place, "only version 1 of Celigo's rules is known");
  for (const char* name : {"expression", "rules"}) {
    if (const YamlNode* const inner = node.find(name))
      return inner->is_map() ? rules_in(*inner) : *inner;
  }
  throw Fault(node.place,
              "filter takes a condition, or Celigo's rules, or an object that has them");
}

}  // namespace

bool is_celigo_filter(const YamlNode& node) {
  if (!node.is_list()) return node.is_map();
  // No condition is a single word.
  const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0; };
  return !node.items.empty() && node.items.front().is_scalar() &&
         std::ranges::all_of(node.items.front().text, is_letter);
}

std::string condition_of_rules(const YamlNode& node, const std::string& settings) {
  const YamlNode& rules = node.is_map() ? rules_in(node) : node;
  return rules.is_list() && rules.items.empty() ? "" : Translator(settings).test(rules);
}

}  // namespace sluice::engine::job_file
