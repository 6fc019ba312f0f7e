#include "engine/follow/start_line.h"

#include <fmt/format.h>

#include "engine/deliver/line_file.h"
#include "engine/select/times.h"
#include "engine/templating.h"

namespace sluice::engine {
namespace {

constexpr std::size_t entries_at_once = 1000;
constexpr std::string_view moment_name = "start";

// Other selectors bring other files into view, which the date must judge in their turn.
std::string digest_of_selection(const Options& options) {
  const Selectors& select = options.select;
  const auto list = [](const std::vector<std::string>& items) {
    return fmt::format("{}", fmt::join(items, "\n"));
  };
  // A SAS may be renewed.
  const std::string_view source = options.source;
  return fingerprint({source.substr(0, source.find('?')), select.recursive ? "r" : "",
                      list(select.includes), list(select.excludes), select.match,
                      std::to_string(select.min_size.value_or(0)),
                      std::to_string(select.max_size.value_or(0)), list(select.filters),
                      select.backfill, select.modified_since, select.modified_before})
      .hex();
}

}  // namespace

std::int64_t StartLine::moment_of(const Options& options, const std::filesystem::path& state) {
  const std::int64_t moment = parse_moment("--modified-since", options.select.modified_since,
                                           in_chosen_zone(facts_of_run(options), options));
  if (state.empty()) return moment;
  const std::filesystem::path file = state / moment_name;
  const std::string front = digest_of_selection(options) + ' ';
  if (!options.fresh && std::filesystem::exists(file)) {
    const std::string line = read_line_file(file);
    if (line.starts_with(front)) return std::stoll(line.substr(front.size()));
  }
  write_line_file(file, front + std::to_string(moment));
  io::sync_directory(state);
  return moment;
}

StartLine::StartLine(const Options& options, std::int64_t since, std::filesystem::path state,
                     const io::Store& store, const std::string& root, Destination& destination)
    : since_(since),
      state_(std::move(state)),
      store_(store),
      destination_(destination),
      mark_identity_(store.identity(root) + "!/start"),
      mark_etag_(digest_of_selection(options)) {}

bool StartLine::is_marked() const {
  return destination_.find(mark_identity_, mark_etag_) == Exported::this_version;
}

bool StartLine::is_judged(std::string_view path) const {
  return is_marked() || (unjudged_ && !unjudged_->covers(path));
}

bool StartLine::leaves_out(const io::FileEntry& file) {
  if (file.modified.value_or(since_) >= since_) return false;
  std::string identity = store_.identity(file.path) + "!/before";
  if (destination_.find(identity, file.etag) == Exported::this_version) return true;
  if (is_judged(file.path)) return false;
  record(std::move(identity), file.etag);
  if (unrecorded_.size() == entries_at_once) destination_.record(std::exchange(unrecorded_, {}));
  return true;
}

void StartLine::note_unlisted(const std::string& directory) {
  if (!is_judged(directory)) unlisted_.add(directory);
}

void StartLine::record(std::string identity, std::string etag) {
  unrecorded_.push_back({std::move(identity), std::move(etag)});
  ++entries_;
}

bool StartLine::end_walk(bool was_whole_listing) {
  if (!unrecorded_.empty()) destination_.record(std::exchange(unrecorded_, {}));
  ChangedPaths unlisted = std::exchange(unlisted_, {});
  if (was_whole_listing) unjudged_ = std::move(unlisted);
  if (unjudged_ && unjudged_->size() == 0 && destination_.is_open() && !is_marked()) {
    // The mark must not be durable before the files that it speaks for.
    destination_.flush();
    record(mark_identity_, mark_etag_);
    destination_.record(std::exchange(unrecorded_, {}));
    destination_.flush();
  }
  if (is_marked() && !state_.empty() && std::exchange(keeps_moment_, false))
    std::filesystem::remove(state_ / moment_name);
  return std::exchange(entries_at_last_walk_, entries_) != entries_;
}

}  // namespace sluice::engine
