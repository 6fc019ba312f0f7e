#include "engine/file_scheduler.h"

#include <boost/asio/post.hpp>

#include "engine/fingerprint.h"
#include "io/error.h"
#include "pipeline/download.h"

namespace sluice::engine {
namespace {

constexpr int max_versions_tried = 3;

// What shapes the records, and not where they go.
std::string settings_id(const Options& options) {
  BoundSettings settings = bound_settings(options);
  settings.erase("compress");
  std::string id;
  for (const auto& [name, value] : settings) id = fingerprint({id, name, value}).hex();
  return id;
}

}  // namespace

FileScheduler::FileScheduler(io::EventLoop& loop, io::Store& store, const Options& options,
                             const Plan& plan, const pipeline::Budget& budget,
                             Destination& destination, Ledger& ledger)
    : loop_(loop),
      store_(store),
      budget_(budget),
      places_(loop, budget.open_files),
      read_ahead_bytes_(store.downloader() != nullptr ? budget.download_bytes / 3
                                                      : budget.download_bytes),
      download_memory_(loop, read_ahead_bytes_),
      files_(loop),
      census_(plan.shaping.named_fields()),
      chunks_(budget.threads, budget.chunks_ahead, budget.chunk_bytes, budget.batch_bytes,
              [&](pipeline::Chunk& chunk) {
                if (plan.tracks_origins()) chunk.batch.track_origins();
                if (plan.shaping.is_needed())
                  chunk.shaper.emplace(plan.shaping, census_, budget.batch_bytes * 3 / 4);
              }),
      // Files that sort by themselves have their builders among what they retain.
      gate_(budget.retained_bytes +
            (plan.sorting == Sorting::whole_export ? 0 : budget.threads * budget.sort.run_bytes)),
      stitching_{budget.limits.max_record_bytes, budget.batch_bytes, plan.tracks_origins()},
      // A lane is queued at most once, but may still be so when its file's place has been taken.
      workers_(budget.threads, 2 * (budget.open_files + 2 * budget.threads)),
      sorting_{budget.sort, [&destination] { return destination.make_scratch(); }, workers_,
               ledger.stopping(), static_cast<std::int64_t>(budget.sort.spare_bytes)},
      context_{options,
               plan,
               budget_,
               {plan.read, budget.limits, sorting_.make_scratch},
               {workers_, chunks_, gate_, ledger.stopping()},
               stitching_,
               sorting_,
               destination,
               ledger,
               bytes_read_,
               settings_id(options),
               static_cast<std::ptrdiff_t>(2 * budget.threads),
               census_} {
  destination.equip(budget_, sorting_, census_);
  if (plan.sorting == Sorting::whole_export) context_.sorted = &sorted_.emplace(context_);
}

io::Async<> FileScheduler::admit(io::FileEntry entry) {
  SourceFile file{std::move(entry), {}, {}};
  file.identity = store_.identity(file.entry.path);
  file.name = store_.display_name(file.entry.path);

  Permit place = co_await places_.acquire(1);
  Permit reservation = co_await download_memory_.acquire(
      budget_.reservation_for(file.entry.size, store_.downloader() == nullptr));
  ++files_admitted_;
  files_.start(export_file(std::move(file), std::move(place), std::move(reservation)));
}

io::Async<> FileScheduler::drain() {
  return files_.join();
}

void FileScheduler::cancel() {
  places_.close();
  download_memory_.close();
  for (FileExport* const file : active_) file->wake();
}

void FileScheduler::commit(const std::string& source) {
  if (sorted_) {
    sorted_->finish(source);
    const std::lock_guard lock(sorted_mutex_);
    context_.sorted = &sorted_.emplace(context_);
  }
  context_.destination.flush();
}

void FileScheduler::finish(const std::string& source) {
  if (sorted_) sorted_->finish(source);
  context_.destination.close();
  context_.ledger.update([&](Summary& summary) {
    summary.bytes.spilled += sorting_.spilled_bytes;
    summary.is_sorted = sorted_.has_value();
    // A file that was not read to its end may have the field, or has said that it does not.
    if (summary.stopped_because.empty() && summary.files.failed == 0)
      summary.unknown_field = unknown_field();
  });
}

void FileScheduler::add_to(Progress& progress) const {
  {
    const std::lock_guard lock(sorted_mutex_);
    if (sorted_) sorted_->add_to(progress);
  }
  progress.files_done = files_done_;
  const std::uint64_t admitted = files_admitted_;
  progress.queues = {progress.files_selected - std::min(admitted, progress.files_selected),
                     admitted - progress.files_done, context_.destination.uncommitted()};
  progress.bytes_read = bytes_read_;
  progress.records = stitching_.records_seen;
}

io::Async<> FileScheduler::export_file(SourceFile file, [[maybe_unused]] Permit place,
                                       Permit reservation) {
  FileExport::Attempt attempt;
  for (int versions = 1;;) {
    attempt.may_retry_if_changed = versions < max_versions_tried;
    const FileExport::Outcome outcome = co_await make_attempt(file, attempt, reservation);
    if (outcome == FileExport::Outcome::retry_whole) {
      attempt.may_take_short_cuts = false;
      continue;
    }
    if (on_setback && outcome != FileExport::Outcome::settled) on_setback(file.entry, outcome);
    if (on_setback || outcome != FileExport::Outcome::changed) break;
    ++versions;
    const bool has_new_version = co_await look_up_again(file);
    if (!has_new_version) break;
  }
  ++files_done_;
}

io::Async<FileExport::Outcome> FileScheduler::make_attempt(const SourceFile& file,
                                                           FileExport::Attempt attempt,
                                                           Permit& reservation) {
  std::optional<pipeline::Download> download;
  if (io::Downloader* const downloader = store_.downloader()) {
    download.emplace(loop_, *downloader, file.entry, budget_, bytes_read_);
  }
  std::optional<FileExport::Outcome> outcome;
  io::Signal done(loop_);
  const auto on_done = [&, &loop = loop_](FileExport::Outcome result) {
    boost::asio::post(loop, [&, result] {
      outcome = result;
      if (download) download->close();
      done.notify();
    });
  };

  FileExport work(context_, file, attempt, download ? &*download : nullptr, on_done);
  active_.insert(&work);
  if (download) {
    std::function<void()> wake = [this, &work] {
      read_further_ahead_if_starved();
      work.wake();
    };
    co_await download->run(reservation, std::move(wake));
  } else {
    work.wake();
    co_await done.wait();
  }
  active_.erase(&work);
  co_return outcome.value();
}

// Bytes that arrive to find a worker idle show that the network is the limit. Until then, reading
// further ahead would only fill memory.
void FileScheduler::read_further_ahead_if_starved() {
  if (read_ahead_bytes_ == budget_.download_bytes || !workers_.has_idle_worker()) return;
  read_ahead_bytes_ = std::min(read_ahead_bytes_ + budget_.range_bytes, budget_.download_bytes);
  download_memory_.set_capacity(read_ahead_bytes_);
}

// Returns whether there is a version to read.
io::Async<bool> FileScheduler::look_up_again(SourceFile& file) {
  try {
    std::optional<io::FileEntry> current = co_await store_.stat(file.entry.path);
    if (!current) throw io::changed_file();
    file.entry = std::move(*current);
    file.is_as_selected = false;
    co_return is_new(file.entry);
  } catch (const io::StoreError& error) {
    context_.ledger.fail_or_stop(file.name, error, false);
  } catch (const io::Cancelled&) {  // NOLINT(bugprone-empty-catch)
    // The file is left for the next run.
  }
  co_return false;
}

bool FileScheduler::is_new(const io::FileEntry& entry) {
  const std::string identity = store_.identity(entry.path);
  const Exported exported = context_.destination.find(identity, entry.etag);
  if (exported == Exported::nothing || entry.is_stream) return true;
  const bool is_done = exported == Exported::this_version;
  if (!is_done && ArchiveProgress(context_.destination, identity, entry.etag).has_begun())
    return true;
  context_.ledger.update(
      [&](Summary& summary) { ++(is_done ? summary.files.already_done : summary.new_versions); });
  return !is_done;
}

}  // namespace sluice::engine
