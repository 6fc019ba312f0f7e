#include "engine/select/backfill.h"

#include <algorithm>
#include <array>
#include <set>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "engine/fingerprint.h"
#include "engine/select/times.h"
#include "io/error.h"

namespace sluice::engine {
namespace {

using parse::templates::RunFacts;

constexpr std::size_t max_steps = 100'000;
constexpr std::array<std::string_view, 3> step_names{"hour", "day", "month"};
// 1987-01-02T03:04:05Z and 2046-11-24T19:38:47Z, which differ in every part of a date.
constexpr std::array<std::int64_t, 2> unlike_times{536'555'045, 2'426'701'127};

[[noreturn]] void refuse(std::string_view fault) {
  throw io::UsageError(fmt::format("--backfill: {}", fault));
}

Period parse_range(const std::string& text, const RunFacts& run) {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos || dots == 0 || dots + 2 == text.size())
    refuse("give both ends, as in 2024-01-01..2024-03-31 or 2024-01-01..now");
  const std::string end = text.substr(dots + 2);
  const Period range{parse_period("--backfill", text.substr(0, dots), run).first,
                     boost::algorithm::iequals(end, "now")
                         ? run.started.seconds
                         : parse_period("--backfill", end, run).last};
  if (range.first > range.last)
    refuse("the range ends before it starts; put the earlier date first");
  return range;
}

class Planner {
 public:
  Planner(const SourceText& source, const Selectors& selectors, const RunFacts& run)
      : source_(source),
        asked_(selectors.step),
        range_(parse_range(selectors.backfill, run)),
        run_(run) {}

  Backfill plan() {
    if (!changes_with_the_date([&](const RunFacts& run) { return source_.rendered_at(run); }, run_))
      refuse("the source has no date in it; write one as in \"in/{{date 'YYYY/MM/DD'}}/\"");
    Backfill backfill{{}, source_.at(at(unlike_times[0]))};
    take(unlike_times[1], backfill.undated);
    std::set<Fingerprint> seen;
    for (const std::int64_t start : starts()) {
      std::string glob = take(start, backfill.undated);
      if (seen.insert(fingerprint({glob})).second) backfill.globs.push_back(std::move(glob));
    }
    return backfill;
  }

 private:
  const RunFacts& at(std::int64_t time) {
    run_.started = {time};
    return run_;
  }

  // Returns the glob at `time`, and cuts `undated` down to what it has in common with that.
  std::string take(std::int64_t time, SpelledSource& undated) {
    SpelledSource step = source_.at(at(time));
    if (step.container != undated.container || step.query != undated.query)
      refuse("the container changes with the date; run once for each container");
    undated.glob.erase(std::ranges::mismatch(undated.glob, step.glob).in1, undated.glob.end());
    return std::move(step.glob);
  }

  // Nothing if the path changes within a step, since what lies between would be skipped.
  std::optional<std::vector<std::int64_t>> starts_by(BackfillStep step) {
    std::vector<std::int64_t> starts;
    for (std::int64_t start = start_of_step(range_.first, step, run_.zone), next = 0;
         start <= range_.last; start = next) {
      if (starts.size() == max_steps)
        refuse("the range has more than 100,000 steps; check its years, or split it");
      next = start_of_next_step(start, step, run_.zone);
      const std::string path = source_.rendered_at(at(start));
      // The middle tells a weekday, which a month may both start and end on.
      for (const std::int64_t within : {next - 1, start + (next - start) / 3}) {
        if (source_.rendered_at(at(within)) != path) return std::nullopt;
      }
      starts.push_back(start);
    }
    return starts;
  }

  // Such a path keeps another zone's days, so the range would reach into a day that was not asked
  // for.
  void refuse_if_daily(std::int64_t start) {
    const std::string first = source_.rendered_at(at(start + 12 * 3600));
    if (first != source_.rendered_at(at(start)) &&
        first != source_.rendered_at(at(start + 23 * 3600)))
      return;
    refuse(
        "the source's path changes during the day, and not by the hour; give the zone of its dates "
        "to --timezone, or add --step hour to take every path that the range touches");
  }

  std::vector<std::int64_t> starts() {
    for (const BackfillStep step : {BackfillStep::month, BackfillStep::day, BackfillStep::hour}) {
      if (asked_ && step > *asked_) continue;
      std::optional<std::vector<std::int64_t>> found = starts_by(step);
      if (!found) continue;
      if (step == BackfillStep::hour && asked_ != step) refuse_if_daily(found->front());
      if (!asked_ || step == *asked_) return std::move(*found);
      refuse(fmt::format(
          "the source's path changes within one {}, so that step would skip data; use --step {}",
          step_names[static_cast<std::size_t>(*asked_)],
          step_names[static_cast<std::size_t>(step)]));
    }
    refuse(
        "the source's path changes within an hour, so any step would skip data; write * in place "
        "of minutes and seconds");
  }

  const SourceText& source_;
  std::optional<BackfillStep> asked_;
  Period range_;
  RunFacts run_;
};

}  // namespace

bool changes_with_the_date(const std::function<std::string(const RunFacts&)>& render,
                           RunFacts run) {
  run.started = {unlike_times[0]};
  const std::string first = render(run);
  run.started = {unlike_times[1]};
  return render(run) != first;
}

Backfill plan_backfill(const SourceText& source, const Selectors& selectors, const RunFacts& run) {
  return Planner(source, selectors, run).plan();
}

}  // namespace sluice::engine
