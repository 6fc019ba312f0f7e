#include "parse/template/regex.h"

#include <re2/re2.h>

#include <string>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/letters.h"

namespace sluice::parse::templates {
namespace {

std::string cause_of(const RE2& failed) {
  const std::string_view part = failed.error_arg();
  const bool is_look_around = failed.error_code() == RE2::ErrorBadPerlOp &&
                              (part.starts_with("(?=") || part.starts_with("(?!") ||
                               failed.pattern().find("(?<=") != std::string::npos ||
                               failed.pattern().find("(?<!") != std::string::npos);
  if (is_look_around) {
    return "lookbehind and lookahead are not supported; match that text too, and to take a part "
           "out write regexReplace x '$1' '.*id=(\\d+).*'";
  }
  return failed.error() + "; the syntax is RE2's, and a backslash makes punctuation plain";
}

}  // namespace

Regex::Regex(std::string_view pattern, std::string_view flags) {
  std::string prefix;
  for (const char flag : flags) {
    if (flag == 'g') {
      is_global_ = true;
    } else if (flag == 'i' || flag == 'm' || flag == 's') {
      prefix += fmt::format("(?{})", flag);
    } else {
      throw Fault(fmt::format("the flags {} are not all among g, i, m and s", excerpt(flags)));
    }
  }
  RE2::Options options;
  options.set_log_errors(false);
  compiled_ = std::make_shared<RE2>(prefix.append(pattern), options);
  if (!compiled_->ok()) {
    throw Fault(fmt::format("the pattern {} is wrong: {}", excerpt(pattern), cause_of(*compiled_)));
  }
}

Regex Regex::like(std::string_view pattern, bool ignores_case) {
  std::string translated = "^";
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '%' || pattern[at] == '_') {
      translated += pattern[at] == '%' ? ".*" : ".";
      continue;
    }
    if (pattern[at] == '\\' && pattern.find_first_of("%_\\", at + 1) == at + 1) ++at;
    translated += RE2::QuoteMeta({&pattern[at], 1});
  }
  return {translated + '$', ignores_case ? "is" : "s"};
}

std::size_t Regex::group_count() const {
  return static_cast<std::size_t>(compiled_->NumberOfCapturingGroups());
}

bool Regex::occurs_in(std::string_view text) const {
  return compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::optional<Regex::Match> Regex::next(std::string_view text, std::size_t& from) const {
  std::array<re2::StringPiece, std::tuple_size_v<Match>> pieces;
  const auto count = static_cast<int>(std::min(pieces.size(), group_count() + 1));
  if (from > text.size() || !compiled_->Match({text.data(), text.size()}, from, text.size(),
                                              RE2::UNANCHORED, pieces.data(), count)) {
    return std::nullopt;
  }
  Match match;
  std::ranges::transform(pieces, match.begin(), [](const re2::StringPiece& piece) {
    return std::string_view(piece.data(), piece.size());
  });
  from = static_cast<std::size_t>(match[0].end() - text.begin());
  if (match[0].empty())
    from += std::max<std::size_t>(first_characters(text.substr(from), 1).size(), 1);
  return match;
}

}  // namespace sluice::parse::templates
