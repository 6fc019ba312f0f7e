#include "engine/select/file_tests.h"

#include <algorithm>
#include <array>

#include "engine/select/times.h"
#include "engine/templating.h"
#include "parse/json_text.h"
#include "parse/template/fault.h"

namespace sluice::engine {
namespace {

using parse::templates::Condition;

constexpr std::array<std::string_view, 4> field_names{"name", "path", "size", "modified"};

// As text, every time is less than '7d', and the size 9 is more than '10MB'.
Condition compile_filter(const std::string& text, parse::values::DateOrder order) {
  Condition filter = for_option("--filter", [&] { return Condition(text, order); });
  for (std::size_t index = 0; index < filter.fields().size(); ++index) {
    const std::string& field = filter.fields()[index];
    if (std::ranges::count(field_names, field) == 0) {
      throw io::UsageError(fmt::format(
          "--filter: a file has no {}; it has name, path, size and modified, and text needs quotes",
          parse::json_string(field)));
    }
    if (field == "size" && !filter.compares_as(index, Condition::Kind::number))
      throw io::UsageError(
          "--filter: compare size with a number of bytes, or use --min-size and --max-size");
    if (field == "modified" && !filter.compares_as(index, Condition::Kind::date)) {
      throw io::UsageError(
          "--filter: compare modified with a date in quotes, such as '2024-02-29'; for an age, use "
          "--modified-since and --modified-before");
    }
  }
  return filter;
}

[[noreturn]] void cannot_judge(std::string_view cause) {
  throw io::StoreError(io::Failure::this_path,
                       fmt::format("the selectors cannot judge it: {}", cause));
}

std::string field_json(std::string_view field, const io::FileEntry& file, std::string_view path) {
  if (field == "name") return parse::json_string(path.substr(path.rfind('/') + 1));
  if (field == "path") return parse::json_string(path);
  if (file.is_stream) cannot_judge("a pipe has no size or time");
  if (field == "size") return std::to_string(file.size);
  if (!file.modified) cannot_judge("its time is not known");
  return '"' + utc_text(*file.modified) + '"';
}

bool holds(const Condition& filter, const io::FileEntry& file, std::string_view path) {
  std::array<parse::PaddedBuffer, field_names.size()> texts;
  std::array<std::string_view, field_names.size()> values;
  for (std::size_t index = 0; index < filter.fields().size(); ++index) {
    texts[index].append(field_json(filter.fields()[index], file, path));
    values[index] = texts[index].view();
  }
  try {
    return filter.holds(std::span(values).first(filter.fields().size()));
  } catch (const parse::templates::ConditionError& error) {
    cannot_judge(error.what());
  }
}

}  // namespace

FileTests::FileTests(const Selectors& selectors, const parse::templates::RunFacts& run,
                     std::chrono::milliseconds usual_settle)
    : min_size_(selectors.min_size), max_size_(selectors.max_size) {
  try {
    if (!selectors.match.empty()) match_.emplace(selectors.match, "");
  } catch (const parse::templates::Fault& fault) {
    throw io::UsageError(fmt::format("--match: {}; for a glob, use --include", fault.what()));
  }
  if (min_size_ && max_size_ && *min_size_ > *max_size_)
    throw io::UsageError("--min-size is above --max-size, so no file could be selected");
  if (!selectors.modified_since.empty())
    since_ = parse_moment("--modified-since", selectors.modified_since, run);
  if (!selectors.modified_before.empty())
    before_ = parse_moment("--modified-before", selectors.modified_before, run);
  if (since_ && before_ && *since_ >= *before_) {
    throw io::UsageError(
        "--modified-since is not earlier than --modified-before, so no file could be selected");
  }
  for (const std::string& text : selectors.filters)
    filters_.push_back(compile_filter(text, run.date_order));

  // A file's time is cut to whole seconds, so all of that second must lie far enough back.
  if (const auto settle = selectors.settle.value_or(usual_settle); settle.count() > 0) {
    const auto started = std::chrono::seconds(run.started.seconds) +
                         std::chrono::nanoseconds(run.started.nanoseconds);
    settled_before_ = std::chrono::floor<std::chrono::seconds>(started - settle).count();
  }
}

FileTests::Verdict FileTests::judge(const io::FileEntry& file, std::string_view path) const {
  if (file.is_stream && has_bounds()) cannot_judge("a pipe has no size or time");
  if ((min_size_ && file.size < *min_size_) || (max_size_ && file.size > *max_size_))
    return Verdict::left_out;
  if ((since_ || before_) && !file.modified) cannot_judge("its time is not known");
  if ((since_ && *file.modified < *since_) || (before_ && *file.modified >= *before_))
    return Verdict::left_out;
  for (const Condition& filter : filters_) {
    if (!holds(filter, file, path)) return Verdict::left_out;
  }
  const bool is_settled =
      !settled_before_ || file.is_stream || (file.modified && *file.modified < *settled_before_);
  return is_settled ? Verdict::selected : Verdict::unsettled;
}

}  // namespace sluice::engine
