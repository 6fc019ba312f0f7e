#include "engine/follow/start_line.h"

#include <fmt/format.h>

#include "engine/select/times.h"

namespace sluice::engine {
namespace {

constexpr std::size_t entries_at_once = 1000;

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

StartLine::StartLine(const Options& options, const parse::templates::RunFacts& run,
                     const io::Store& store, const std::string& root, Destination& destination)
    : since_(parse_moment("--modified-since", options.select.modified_since, run)),
      store_(store),
      destination_(destination),
      mark_identity_(store.identity(root) + "!/start"),
      mark_etag_(digest_of_selection(options)) {}

bool StartLine::is_drawn() const {
  return has_listed_all_ || destination_.find(mark_identity_, mark_etag_) == Exported::this_version;
}

bool StartLine::leaves_out(const io::FileEntry& file) {
  if (file.modified.value_or(since_) >= since_) return false;
  std::string identity = store_.identity(file.path) + "!/before";
  if (destination_.find(identity, file.etag) == Exported::this_version) return true;
  if (is_drawn()) return false;
  record(std::move(identity), file.etag);
  if (unrecorded_.size() == entries_at_once) destination_.record(std::exchange(unrecorded_, {}));
  return true;
}

void StartLine::record(std::string identity, std::string etag) {
  unrecorded_.push_back({std::move(identity), std::move(etag)});
  ++entries_;
}

bool StartLine::end_walk(bool was_whole_listing) {
  if (!unrecorded_.empty()) destination_.record(std::exchange(unrecorded_, {}));
  has_listed_all_ = has_listed_all_ || was_whole_listing;
  if (has_listed_all_ && destination_.is_open() &&
      destination_.find(mark_identity_, mark_etag_) != Exported::this_version) {
    // The mark must not be durable before the files that it speaks for.
    destination_.flush();
    record(mark_identity_, mark_etag_);
    destination_.record(std::exchange(unrecorded_, {}));
  }
  return std::exchange(entries_at_last_walk_, entries_) != entries_;
}

}  // namespace sluice::engine
