#include <algorithm>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <fmt/format.h>

#include "parse/template/dates/format.h"
#include "parse/template/dates/zone.h"
#include "parse/template/fault.h"
#include "parse/template/helpers/helper.h"
#include "parse/template/letters.h"
#include "parse/values/text.h"

namespace sluice::parse::templates {
namespace {

using Words = boost::container::small_vector<std::string_view, 12>;

Words split(std::string_view text, char separator) {
  Words words;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find(separator, begin), text.size());
    words.push_back(text.substr(begin, end - begin));
  }
  return words;
}

Words parameters_of(const Helper& helper) {
  Words words = split(helper.usage, ' ');
  words.erase(words.begin());
  return words;
}

std::string_view without_brackets(std::string_view word) {
  return word.starts_with('[') ? word.substr(1, word.size() - 2) : word;
}

auto all_helpers() {
  return std::array{date_helpers(),  encoding_helpers(), number_helpers(), list_helpers(),
                    logic_helpers(), pattern_helpers(),  text_helpers()};
}

void check_count(const Expression& call, const Words& parameters) {
  std::size_t least = 0;
  std::size_t most = 0;
  for (const std::string_view parameter : parameters) {
    least += parameter.starts_with('[') ? 0 : 1;
    most += parameter.ends_with("=]") ? 0 : 1;
    if (parameter.ends_with("...")) most += call.arguments.size();
  }
  if (call.arguments.size() < least || call.arguments.size() > most) {
    throw Fault(fmt::format("too {} arguments; write {}",
                            call.arguments.size() < least ? "few" : "many", call.helper->usage));
  }
  for (const Expression& option : call.options) {
    if (std::ranges::count(parameters, fmt::format("[{}=]", option.option)) == 0) {
      throw Fault(
          fmt::format("there is no option {}=; write {}", option.option, call.helper->usage),
          option.offset);
    }
  }
}

void check_literal(Expression& call, const Words& parameters, std::size_t index) try {
  const std::string_view parameter = without_brackets(parameters[index]);
  const std::string& text = call.arguments[index].text;
  if (parameter.find('|') != std::string_view::npos) {
    call.arguments[index].choice = choice_of(*call.helper, index, text);
  }
  if (parameter == "zone") zone_offset(text, 0);
  if (parameter == "format") check_format(text);
  if (parameter == "inFormat") check_input_format(text);
  if (parameter.front() != ascii_lower(parameter.front()) && !text.empty()) integer_of(text);
  if (parameter == "flags") static_cast<void>(Regex("", text));
  if (parameter == "pattern") {
    // The flags come last.
    const Expression& flags = call.arguments.back();
    const bool has_flags = call.arguments.size() == parameters.size();
    call.regex.emplace(text,
                       has_flags && flags.kind == Expression::Kind::literal ? flags.text : "");
    if (has_flags && flags.kind != Expression::Kind::literal) call.regex.reset();
  }
} catch (const Fault& fault) {
  throw Fault(fmt::format("{} (usage: {})", fault.what(), call.helper->usage),
              call.arguments[index].offset);
}

}  // namespace

const Helper* find_helper(std::string_view name) {
  for (const std::span<const Helper> group : all_helpers()) {
    const auto found = std::ranges::find(group, name, &Helper::name);
    if (found != group.end()) return &*found;
  }
  return nullptr;
}

const Helper& helper_named(std::string_view name) {
  if (const Helper* helper = find_helper(name)) return *helper;
  if (name == "random") {
    throw Fault("there is no random, since a rerun must give the same output; use hash");
  }
  std::vector<std::string_view> names;
  for (const std::span<const Helper> group : all_helpers()) {
    for (const Helper& helper : group) names.push_back(helper.name());
  }
  throw Fault(
      fmt::format("there is no helper {}; {}", excerpt(name),
                  suggest(name, names, "a field whose name has spaces is written [like this]")));
}

void check_call(Expression& call) {
  const Words parameters = parameters_of(*call.helper);
  check_count(call, parameters);
  if (call.text == "lookup" && call.arguments.front().kind == Expression::Kind::literal) {
    throw Fault(
        "there are no named lookups; keep the table in settings, and write "
        "{{lookup settings.table record.key}}");
  }
  for (std::size_t index = 0; index < std::min(parameters.size(), call.arguments.size()); ++index) {
    if (call.arguments[index].kind == Expression::Kind::literal) {
      check_literal(call, parameters, index);
    }
  }
}

std::size_t choice_of(const Helper& helper, std::size_t index, std::string_view text) {
  const Words choices = split(without_brackets(parameters_of(helper)[index]), '|');
  // SHA-256 is sha256, and UTF-8 is utf8.
  std::string plain(text);
  std::erase(plain, '-');
  for (std::size_t choice = 0; choice < choices.size(); ++choice) {
    if (values::equals_in_any_case(choices[choice], plain)) return choice;
  }
  throw Fault(fmt::format("{} is none of {}", excerpt(text), fmt::join(choices, ", ")));
}

}  // namespace sluice::parse::templates
