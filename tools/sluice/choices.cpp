#include "tools/sluice/choices.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "io/error.h"
#include "parse/template/fault.h"

namespace sluice::cli {
namespace {

// What the option says that it expects. Empty if it takes this.
std::string refusal_of(const engine::OptionSpec& spec, std::string_view value) {
  try {
    engine::Options options;
    spec.set(options, value);
    return {};
  } catch (const std::invalid_argument& expected) {
    return expected.what();
  }
}

}  // namespace

// They are declared only where they are parsed, and parse_choice names them when it refuses.
std::vector<std::string> choices_of(const engine::OptionSpec& spec) {
  const std::string expected = refusal_of(spec, "");
  if (expected.find(" or ") == std::string::npos) return {};
  std::vector<std::string> words;
  boost::algorithm::split(words, boost::algorithm::replace_last_copy(expected, " or ", ", "),
                          [](char byte) { return byte == ','; });
  for (std::string& word : words) word.erase(0, word.find_first_not_of(' '));
  const auto is_choice = [&](const std::string& word) {
    return word.find(' ') == std::string::npos && refusal_of(spec, word).empty();
  };
  if (!std::ranges::all_of(words, is_choice)) words.clear();
  return words;
}

void set_with_advice(engine::Options& options, const engine::OptionSpec& spec,
                     std::string_view value) {
  try {
    engine::set_option(options, spec, value);
  } catch (const io::UsageError& error) {
    const std::vector<std::string> choices = choices_of(spec);
    const std::string advice = parse::templates::suggest(
        value, std::vector<std::string_view>(choices.begin(), choices.end()), "");
    if (advice.empty()) throw;
    throw io::UsageError(fmt::format("{}; {}", error.what(), advice));
  }
}

}  // namespace sluice::cli
