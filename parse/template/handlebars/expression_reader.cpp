#include "parse/template/handlebars/expression_reader.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/letters.h"
#include "parse/values/number.h"
#include "parse/values/text.h"

namespace sluice::parse::templates {
namespace {

constexpr std::string_view not_in_names = " \t\r\n\f\v!\"#%&'()*+,./;<=>@[\\]^`{|}~";
constexpr std::string_view after_literals = " \t\r\n\f\v~})";

// In the order of Path::Start, from its second.
constexpr std::array<std::string_view, 5> data_names = {"root", "index", "key", "first", "last"};

std::size_t index_of(std::string_view name, std::span<const std::string_view> names) {
  return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

Segment segment_named(const std::string& name) {
  Segment segment{name, static_cast<Variable>(index_of(name, variable_names))};
  if (const std::size_t index = index_of(name, file_property_names);
      index < file_property_names.size()) {
    segment.property = static_cast<FileProperty>(index);
  }
  return segment;
}

// Only what is also a number in JSON: 0.5 is one, but 0.x and 007 are paths.
bool is_number(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  const std::size_t point = word.find('.');
  return !word.empty() && values::is_digit(word.front()) && values::parse_number(word) &&
         (word.size() == 1 || word[0] != '0' || !values::is_digit(word[1])) &&
         (point == std::string_view::npos ||
          (point + 1 < word.size() && values::is_digit(word[point + 1])));
}

}  // namespace

bool ExpressionReader::take(std::string_view text) {
  if (!is_at(text)) return false;
  at_ += text.size();
  return true;
}

std::string_view ExpressionReader::next_word() const {
  return source_.substr(at_, source_.find_first_of(not_in_names, at_) - at_);
}

bool ExpressionReader::take_word(std::string_view word) {
  return next_word() == word && take(word);
}

void ExpressionReader::skip_spaces() {
  at_ = std::min(source_.find_first_not_of(white_space, at_), source_.size());
}

void ExpressionReader::expected(std::string_view what) const {
  const std::string_view found = first_characters(source_.substr(at_), 1);
  throw Fault(
      fmt::format("found {} but expected {}", found.empty() ? "the end" : excerpt(found), what),
      at_);
}

bool ExpressionReader::is_at_block_names() const {
  ExpressionReader ahead = *this;
  if (!ahead.take_word("as")) return false;
  ahead.skip_spaces();
  return ahead.is_at("|");
}

bool ExpressionReader::is_at_end_of_call() const {
  return at_ == source_.size() || is_at("}") || is_at("~") || is_at(")") || is_at_block_names();
}

std::vector<std::string> ExpressionReader::block_names() {
  std::vector<std::string> names;
  if (!take_word("as")) return names;
  skip_spaces();
  take("|");
  for (skip_spaces(); names.empty() || !take("|"); skip_spaces()) {
    if (next_word().empty() || names.size() == 2) expected("one or two names, as in |item index|");
    take(names.emplace_back(next_word()));
  }
  return names;
}

Expression ExpressionReader::content() {
  skip_spaces();
  Expression call = argument();
  const bool can_call = call.kind == Expression::Kind::path;
  for (skip_spaces(); !is_at_end_of_call(); skip_spaces()) {
    if (!can_call) expected("}}");
    call.kind = Expression::Kind::call;
    const std::string key(next_word());
    if (key.empty() || !take(key + '=')) {
      call.arguments.push_back(argument());
    } else {
      call.options.emplace_back(argument()).option = key;
    }
  }
  return call;
}

Expression ExpressionReader::argument() {
  Expression result;
  result.offset = at_;
  if (take("(")) {
    if (++depth_ > max_depth) {
      throw Fault(fmt::format("calls are nested more than {} deep", max_depth), at_);
    }
    result = content();
    --depth_;
    if (!take(")")) expected(")");
    if (result.kind == Expression::Kind::path) result.kind = Expression::Kind::call;
    return result;
  }
  if (is_at("\"") || is_at("'")) {
    result.text = quoted(source_[at_]);
    return result;
  }
  const std::string_view word =
      source_.substr(at_, source_.find_first_of(after_literals, at_) - at_);
  if (word == "null" || word == "undefined") {
    result.literal_kind = word == "null" ? Value::Kind::null : Value::Kind::missing;
    take(word);
  } else if (word == "true" || word == "false" || is_number(word)) {
    result.literal_kind = is_number(word) ? Value::Kind::number : Value::Kind::boolean;
    result.text = word;
    take(word);
  } else {
    result.kind = Expression::Kind::path;
    result.path = path();
    result.text = source_.substr(result.offset, at_ - result.offset);
  }
  return result;
}

// A backslash escapes only the closing mark, so a pattern is written as it is.
std::string ExpressionReader::quoted(char closing) {
  const std::size_t start = at_++;
  std::string text;
  for (; at_ < source_.size() && source_[at_] != closing; ++at_) {
    if (is_at(std::string{'\\', closing})) ++at_;
    text += source_[at_];
  }
  if (at_++ == source_.size()) {
    throw Fault(fmt::format("this {} is never closed; add a {}", source_[start], closing), start);
  }
  return text;
}

Path ExpressionReader::path() {
  Path result;
  const bool is_data = take("@");
  while (take("../")) ++result.up;
  if (is_data) {
    const std::size_t index = index_of(next_word(), data_names);
    if (index == data_names.size()) {
      throw Fault(fmt::format("there is no @{0}; {1}", next_word(),
                              suggest(next_word(), data_names,
                                      "write a field whose name starts with @ as [@name]")),
                  at_);
    }
    take(data_names[index]);
    result.start = static_cast<Path::Start>(index + 1);
  } else if (take("..")) {
    ++result.up;
    return result;
  } else {
    result.is_explicit = take_word("this") || take(".");
  }
  const bool is_own = result.is_explicit && result.up == 0;
  for (bool is_due = !is_data && !result.is_explicit; is_due || take(".") || take("/");
       is_due = false) {
    if (is_at("[")) {
      result.segments.push_back(segment_named(quoted(']')));
    } else if (next_word().empty()) {
      expected("a name; one with spaces or punctuation is written [like this]");
    } else {
      take(result.segments.emplace_back(segment_named(std::string(next_word()))).name);
    }
  }
  if (is_at("[")) expected("a dot before it, as in items.[0]");
  // `this` is the record itself, so this.line is its field and not the variable.
  if (is_own && !result.segments.empty()) result.segments.front().variable = Variable::none;
  return result;
}

Path parse_path(std::string_view text) try {
  ExpressionReader reader(text, 0);
  Path path = reader.path();
  if (reader.at() != text.size())
    reader.expected("a dot; a name with spaces is written [like this]");
  return path;
} catch (const Fault& fault) {
  throw Fault(fmt::format("in the path {}, {}", excerpt(text), fault.what()));
}

}  // namespace sluice::parse::templates
