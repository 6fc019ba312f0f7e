#include "engine/follow/polling_export.h"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "engine/select/times.h"
#include "engine/templating.h"
#include "io/azure/store.h"

// GCC 12 takes Asio's pooled coroutine frames for a mismatch when it inlines only their release.
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"

namespace sluice::engine {
namespace {

// What a delivered file, a failed one and a row of the logs may take.
constexpr std::size_t version_bytes = 2 * sizeof(Fingerprint);
constexpr std::size_t memory_for_each_setback = 4096;
constexpr std::size_t row_bytes = 2048;
constexpr std::size_t most_changes = 20'000;

// Ends a walk.
struct IndexFull {};

// StartLine does the work of --modified-since.
Options without_start(Options options) {
  options.select.modified_since.clear();
  return options;
}

// Every poll lists the same files again. So those that it passes over count in the first only.
void settle_counts(Summary& now, const Summary& before, bool is_whole) {
  Summary::Files& files = now.files;
  const std::uint64_t unfinished = is_whole ? 0 : files.listed - files.accounted_for();
  if (before.following.polls > 0 || !is_whole) {
    files.already_done = before.files.already_done;
    files.markers = before.files.markers;
    files.left_out = before.files.left_out;
    now.directories.passed_over = before.directories.passed_over;
    now.links_passed_over = before.links_passed_over;
  } else {
    // Polls that were cut short have delivered some of them.
    files.already_done -= std::min(files.already_done, before.files.done);
  }
  files.listed = files.accounted_for() + unfinished;
  now.source_is_empty = now.source_is_empty && files.listed == 0;
}

}  // namespace

PollingExport::PollingExport(const Options& given, const io::Environment& environment,
                             JobHooks given_hooks, FollowMemory& memory,
                             const std::optional<Summary>& earlier)
    : Export(without_start(given), environment, std::move(given_hooks), &memory.delivered),
      memory_(memory),
      background_(loop, 1),
      timer_(loop) {
  ledger.update([&](Summary& summary) {
    if (earlier) summary = *earlier;
    summary.following.is_on = true;
  });
  if (earlier) {
    ledger.count_errors(static_cast<std::int64_t>(earlier->problems()));
  }
  if (!given.select.modified_since.empty()) {
    const std::string state = ledger.summary().state_directory;
    if (!memory.modified_since) memory.modified_since = StartLine::moment_of(given, state);
    start_line_.emplace(given, *memory.modified_since, state, store_, selection_.root(),
                        destination_);
  }
  if (options.follow.detection != Detection::log_analytics) return;
  write_log_.emplace(loop, *io::azure::container_of(store_), options.follow.workspace,
                     options.follow.log_analytics_url, options.access, environment);
}

Progress PollingExport::progress() const {
  Progress progress = Export::progress();
  progress.is_between_polls = is_between_polls_;
  return progress;
}

io::Async<> PollingExport::work() {
  scheduler_->on_setback = [this](const io::FileEntry& file, FileExport::Outcome outcome) {
    if (outcome == FileExport::Outcome::changed) return look_again(file);
    note_setback(file.path, file.etag, outcome == FileExport::Outcome::refused);
  };
  if (aftercare_)
    aftercare_->on_failure = [this](const auto& file) { note_setback(file.path, file.etag, true); };
  if (write_log_) log_reader_.emplace(*write_log_, selection_.root(), max_changes());
  begin();
  co_await or_stop(keep_polling());
  co_await end();
}

void PollingExport::cancel() {
  Export::cancel();
  timer_.cancel();
  if (write_log_) write_log_->cancel();
}

io::Async<> PollingExport::keep_polling() {
  while (!ledger.stopping()) {
    timer_.expires_after(options.follow.between_polls());
    co_await poll();
    if (ledger.stopping() || is_full() || must_start_again_) co_return;
    is_between_polls_ = true;
    boost::system::error_code woken;
    co_await timer_.async_wait(boost::asio::redirect_error(boost::asio::use_awaitable, woken));
    is_between_polls_ = false;
  }
}

io::Async<> PollingExport::poll() {
  const Clock::time_point started = Clock::now();
  memory_.setbacks.start_poll(started);
  is_sweeping_ = memory_.owes_aftercare && !last_listing_;
  co_await resend_kept_pages();
  const std::optional<ChangedPaths> changes = co_await find_changes(started);
  const ChangedPaths* const only = changes ? &*changes : nullptr;

  plan_.shaping.run.started = facts_of_run(options).started;
  selection_.renew(plan_.shaping.run);
  if (aftercare_) aftercare_->renew(in_chosen_zone(plan_.shaping.run, options));
  ledger.update([](Summary& summary) {
    summary.files.unsettled = 0;
    summary.files.listed = summary.files.accounted_for();
  });
  const Summary before = ledger.summary();

  bool is_whole = co_await walk(only);
  co_await or_stop(commit(is_whole && only == nullptr));
  is_whole = is_whole && !ledger.stopping();
  ledger.update([&](Summary& summary) {
    settle_counts(summary, before, is_whole);
    if (is_whole) ++summary.following.polls;
    if (is_whole && only == nullptr) ++summary.following.listings;
  });
  if (is_whole) end_poll(started, only == nullptr);
  report(before);
}

void PollingExport::end_poll(Clock::time_point started, bool was_listing) {
  if (was_listing) last_listing_ = started;
  memory_.setbacks.end_poll(was_listing);
  memory_.owes_aftercare = must_start_again_;
  memory_.up_to_date_at = started;
  if (are_logs_down_) return;
  memory_.failed_attempts = 0;
  if (memory_.is_in_outage.exchange(false))
    hooks.on_event({Event::Kind::recovered, "The outage is over."});
}

// Nothing if all is to be listed. The logs are read even then, so that the next poll need not look
// at what this listing is about to show.
io::Async<std::optional<ChangedPaths>> PollingExport::find_changes(Clock::time_point now) {
  if (!log_reader_) co_return std::nullopt;
  ChangedPaths changes = std::exchange(to_look_at_again_, {});
  const bool is_listing_due =
      !last_listing_ || now - *last_listing_ >= options.follow.between_listings();
  bool is_all = false;
  are_logs_down_ = false;
  try {
    is_all = co_await log_reader_->read(changes);
  } catch (const io::StoreError& error) {
    // While only the logs are down, each new attempt at least lists.
    if (!is_listing_due || !error.is_passing()) throw;
    are_logs_down_ = true;
  }
  if (!is_all && !is_listing_due && !std::exchange(has_warned_of_logs_, true))
    warn(
        "The logs had more changes than are worth looking up, or did not give them all, so the "
        "source is listed instead.");
  if (!is_all || is_listing_due) co_return std::nullopt;
  memory_.setbacks.add_due(changes);
  co_return changes;
}

// Returns whether it got to the end.
io::Async<bool> PollingExport::walk(const ChangedPaths* only) {
  if (only != nullptr && only->size() == 0) co_return true;
  is_listed = false;
  try {
    co_await selection_.walk(*this, listing_bytes_, only);
    co_return !ledger.stopping();
  } catch (const IndexFull&) {
    co_return false;
  } catch (const io::UsageError&) {
    throw;
  } catch (const std::exception& error) {
    ledger.stop(error);
  }
  co_return false;
}

io::Async<> PollingExport::commit(bool was_whole_listing) {
  co_await scheduler_->drain();
  const bool has_files = std::exchange(files_committed_, files_selected) != files_selected;
  const bool has_entries = start_line_ && start_line_->end_walk(was_whole_listing);
  if (has_files || has_entries) {
    const std::function<void()> commit_all = [this] { scheduler_->commit(source_name()); };
    co_await background_.run(commit_all);
  }
  if (aftercare_) co_await aftercare_->join();
}

io::Async<> PollingExport::resend_kept_pages() {
  if (!has_kept_pages()) {
    kept_pages_ = {};
  } else if (kept_pages_.is_due(Clock::now()) && last_listing_) {
    const std::function<void()> resend = [this] { destination_.catch_up(); };
    co_await background_.run(resend);
    kept_pages_.fail(Clock::now(), options.follow.between_polls());
    // Their sources may now go, and only a sweep finds them.
    must_start_again_ = aftercare_ && !has_kept_pages();
  }
}

void PollingExport::report(const Summary& before) {
  const Summary now = ledger.summary();
  if (now.source_is_empty && now.following.polls == 1 && before.following.polls == 0)
    warn(fmt::format("There is nothing at {} yet.", source_name()));
  const std::uint64_t files = now.files.done - before.files.done;
  const std::uint64_t records = now.records.delivered - before.records.delivered;
  const std::uint64_t problems = now.problems() - before.problems();
  if (files + records + problems == 0) return;
  const auto counted = [](std::uint64_t count, std::string_view thing) {
    return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
  };
  hooks.on_event(
      {Event::Kind::polled,
       fmt::format("Exported {} from {}{}.", counted(records, "record"), counted(files, "file"),
                   problems > 0 ? ", with " + counted(problems, "problem") : ""),
       files, records});
  const std::string field = scheduler_->unknown_field();
  if (!field.empty() && !std::exchange(memory_.has_warned_of_field, true)) warn(field);
}

void PollingExport::warn(std::string text) const {
  hooks.on_event({Event::Kind::warning, std::move(text)});
}

bool PollingExport::wants(const io::FileEntry& file) {
  if (!destination_.is_open()) destination_.open();
  const auto pass_over = [this](std::uint64_t Summary::Files::* count) {
    ledger.update([&](Summary& summary) { ++(summary.files.*count); });
    return false;
  };
  Setbacks& setbacks = memory_.setbacks;
  const auto is_held_back = [&] {
    const bool is_held = setbacks.holds_back(file.path, file.etag);
    if (is_held) ++files_put_off_;
    return is_held;
  };
  if (destination_.find(store_.identity(file.path), file.etag) == Exported::this_version) {
    pass_over(&Summary::Files::already_done);
    // Its backup or deletion may have been cut short by the last stop, or have failed.
    return aftercare_ && (is_sweeping_ || setbacks.has(file.path)) && !is_held_back();
  }
  if (is_full()) throw IndexFull();
  if (start_line_ && start_line_->leaves_out(file)) return pass_over(&Summary::Files::left_out);
  if (is_being_written(file)) {
    left_unsettled(file);
    return pass_over(&Summary::Files::unsettled);
  }
  if (is_held_back()) return false;
  memory_.owes_aftercare = true;
  return Export::wants(file);
}

// A lake shows a file when its writer commits it, but a local one shows as it grows. Times are cut
// to whole seconds.
bool PollingExport::is_being_written(const io::FileEntry& file) const {
  return !store_.is_lake() && !options.select.settle &&
         std::abs(std::time(nullptr) - file.modified.value_or(0)) <= 1;
}

bool PollingExport::is_full() const {
  const std::uint64_t versions = files_selected + (start_line_ ? start_line_->entries() : 0);
  return versions > listing_bytes_ / version_bytes;
}

std::size_t PollingExport::max_changes() const {
  return std::clamp<std::size_t>(listing_bytes_ / row_bytes, 1, most_changes);
}

// No further row of the logs need tell of it. With too many of them, the next poll lists.
void PollingExport::look_again(const io::FileEntry& file) {
  if (log_reader_ && to_look_at_again_.size() <= max_changes()) to_look_at_again_.add(file.path);
}

void PollingExport::left_unsettled(const io::FileEntry& file) {
  ++files_put_off_;
  look_again(file);
  // It was there at the start, whenever it comes to rest.
  if (start_line_ && destination_.is_open()) start_line_->leaves_out(file);
}

void PollingExport::failed_to_see(const std::string& path) {
  ++files_put_off_;
  note_setback(path, {}, true);
  if (start_line_ && path.ends_with('/')) start_line_->note_unlisted(path);
}

bool PollingExport::postpones(const std::string& directory) {
  if (!memory_.setbacks.holds_back(directory, {})) return false;
  if (start_line_) start_line_->note_unlisted(directory);
  return true;
}

void PollingExport::note_setback(const std::string& path, const std::string& etag, bool may_pass) {
  memory_.setbacks.note(path, etag, may_pass);
  const std::size_t most = options.memory_bytes / memory_for_each_setback;
  if (memory_.setbacks.size() > most) {
    ledger.stop(fmt::format(
        "more than {} files keep failing; put that right, leave them out, or raise --memory",
        most));
  }
}

}  // namespace sluice::engine
