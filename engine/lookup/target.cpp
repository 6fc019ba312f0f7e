#include "engine/lookup/target.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "engine/lookup/resolver.h"
#include "engine/select/glob.h"
#include "engine/templating.h"
#include "io/azure/location.h"
#include "parse/fields/finder.h"
#include "parse/json_text.h"

namespace sluice::engine::lookup {
namespace {

using parse::templates::Place;
using parse::templates::Template;
using parse::templates::ValueSpan;

constexpr auto npos = std::string_view::npos;

// The length of the longest start that is the same for every record.
std::size_t fixed_size(const std::string& text) {
  for (std::size_t end = text.size(); end > 0; --end) {
    const bool is_at_tag =
        text.compare(end, 2, "{{") == 0 && text[end - 1] != '{' && text[end - 1] != '\\';
    if (end < text.size() && !is_at_tag) continue;
    try {
      [[maybe_unused]] const Template start(text.substr(0, end), Place::path, {});
      return end;
    } catch (const parse::templates::TemplateError&) {  // NOLINT(bugprone-empty-catch)
      // It refers to the record, or ends inside a block.
    }
  }
  return 0;
}

SpelledSource spell(std::string_view option, std::string text, Options options,
                    const parse::templates::RunFacts& run, bool has_rest) {
  const std::string cure = fmt::format(
      "{} must start with a folder or a container that no record has a say in, as in "
      "az://CONTAINER/{{{{id}}}}.csv or ./{{{{id}}}}.csv",
      option);
  const std::string rendered = render(option, text, Place::path, options, run);
  const bool ends_in_host = io::azure::is_url(rendered) &&
                            rendered.find('/', rendered.find("://") + 3) == npos && has_rest;
  io::refuse_if(text.empty() || ends_in_host, cure);
  options.source = std::move(text);
  SpelledSource spelled;
  try {
    spelled = SourceText(options).at(run);
  } catch (const io::UsageError& error) {
    throw io::UsageError(
        boost::algorithm::replace_first_copy(std::string(error.what()), "the source", option));
  }
  io::refuse_if(has_rest && !rendered.starts_with(spelled.container), cure);
  io::refuse_if(has_rest && !spelled.query.empty(),
                fmt::format("{}: a record's values cannot stand in a SAS", option));
  return spelled;
}

[[noreturn]] void refuse(std::string_view text, std::string_view fault) {
  throw io::StoreError(
      io::Failure::this_path,
      fmt::format("the record gives {}, {}", parse::json_string(text.substr(0, 200)), fault));
}

void refuse_respelling(const std::vector<std::string>& fields, std::string_view record) {
  const std::vector<std::string> names = parse::fields::names_in(record);
  for (const std::string& field : fields) {
    if (std::ranges::count(names, field) > 0) continue;
    for (const std::string& name : names) {
      if (!parse::fields::is_respelling(name, field)) continue;
      throw io::StoreError(
          io::Failure::this_path,
          fmt::format("the template names {}, and the record has {}; letter case and spaces "
                      "matter, so write {{{{[{}]}}}}",
                      parse::json_string(field), parse::json_string(name), name));
    }
  }
}

}  // namespace

std::size_t find_outside_tags(std::string_view text, char mark) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == mark) return at;
    if (text.substr(at).starts_with("{{")) at = std::min(text.find("}}", at), text.size());
  }
  return npos;
}

TargetTemplate::TargetTemplate(std::string_view option, const std::string& text,
                               const Options& options, const parse::templates::RunFacts& run) {
  compile(option, text, Place::path, options);
  const std::size_t size = fixed_size(text);
  std::string rest = text.substr(size);
  fixed_ = spell(option, text.substr(0, size), options, run, !rest.empty());
  if (const std::size_t mark = find_outside_tags(rest, '?');
      mark != npos && !fixed_.container.empty()) {
    fixed_.query = engine::render(option, rest.substr(mark), Place::url, options, run);
    rest.resize(mark);
  }
  const std::size_t wild = first_wildcard(fixed_.glob);
  start_ = fixed_.glob.substr(fixed_.glob.substr(0, wild).rfind('/') + 1);
  const std::string directory =
      unescape_glob(fixed_.glob.substr(0, fixed_.glob.size() - start_.size()));
  location_ = fixed_.location_of(directory);
  fixed_characters_ = io::azure::path_characters(directory);
  if (rest.empty()) return;

  rest_ = compile(option, rest, Place::path, options);
  encodes_values_ = rest.find("{{{") == npos;
  const std::size_t star = find_outside_tags(rest, '*');
  shares_listings_ =
      wild != npos || (star != npos && rest.find("{{", rest.rfind('/', star) + 1) != npos);
}

void TargetTemplate::render(const parse::templates::Scope& scope, Question& question) const {
  question.glob = start_;
  question.has_encoded_value = false;
  if (!rest_) return;
  std::string text;
  std::vector<ValueSpan> values;
  const parse::templates::Mentions& mentions = rest_->mentions();
  // A field that may be absent would otherwise pass for absent.
  if (mentions.fields.size() > mentions.needed_fields.size())
    refuse_respelling(mentions.fields, scope.record);
  try {
    rest_->render(scope, text, &values);
  } catch (const parse::templates::TemplateError&) {
    refuse_respelling(mentions.fields, scope.record);
    throw;
  }
  for (const auto [begin, end] : values) {
    const std::string_view value = std::string_view(text).substr(begin, end - begin);
    if (value.find_first_not_of('/') == npos)
      refuse(value, "which would name the directory above; give it a value");
    if (value.find('\\') != npos) refuse(value, "but directories are separated with /");
    if (encodes_values_ && value.find('%') != npos) question.has_encoded_value = true;
  }
  question.glob += fixed_.glob_of(text, values);
  const bool means_directory =
      rest_->text().ends_with('/') || (!values.empty() && values.back().end == text.size());
  if (text.empty() || (text.ends_with('/') && !means_directory))
    refuse(text, "which would name a whole directory; give every part of the path a value");
  check(unescape_glob(question.glob));
}

void TargetTemplate::check(std::string_view path) const {
  for (std::size_t begin = 0, end = 0; begin < path.size(); begin = end + 1) {
    end = std::min(path.find('/', begin), path.size());
    // A service may drop the dots and spaces at the end of a name.
    if (path.substr(begin, end - begin).find_first_not_of(". ") == npos) {
      refuse(path,
             "which could lead outside the fixed part of the template; a path below that has no "
             "empty name, . or .. in it");
    }
  }
  if (!fixed_.container.empty() &&
      fixed_characters_ + io::azure::path_characters(path) > io::azure::max_path_characters) {
    refuse(path, "which makes a path of more than the 1,024 characters that a lake allows");
  }
}

}  // namespace sluice::engine::lookup
