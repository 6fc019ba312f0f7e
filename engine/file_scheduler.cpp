#include "engine/file_scheduler.h"

#include <boost/asio/post.hpp>

#include "engine/fingerprint.h"
#include "io/error.h"
#include "pipeline/download.h"
#include "pipeline/scratch.h"

namespace sluice::engine {
namespace {

constexpr int max_versions_tried = 3;

// What shapes the records, and not where they go.
std::string settings_id(const ExportOptions& options) {
  BoundSettings settings = bound_settings(options);
  settings.erase("to");
  std::string id;
  for (const auto& [name, value] : settings) id = fingerprint({id, name, value}).hex();
  return id;
}

}  // namespace

FileScheduler::FileScheduler(io::EventLoop& loop, io::Store& store, const ExportOptions& options,
                             const pipeline::Budget& budget, Destination& destination,
                             Ledger& ledger)
    : loop_(loop),
      store_(store),
      budget_(budget),
      places_(loop, budget.open_files),
      read_ahead_bytes_(store.downloader() != nullptr ? budget.download_bytes / 3
                                                      : budget.download_bytes),
      download_memory_(loop, read_ahead_bytes_),
      chunks_(budget.threads, budget.chunks_ahead, budget.chunk_bytes, budget.batch_bytes),
      gate_(budget.retained_bytes),
      stitching_{budget.limits.max_record_bytes, budget.batch_bytes},
      // A lane is queued at most once, but may still be so when its file's place has been taken.
      workers_(budget.threads, 2 * (budget.open_files + 2 * budget.threads)),
      context_{options,
               budget_,
               {options.read, budget.limits,
                [&destination] { return pipeline::make_scratch(destination.scratch_directory()); }},
               {workers_, chunks_, gate_, ledger.stopping()},
               stitching_,
               destination,
               ledger,
               bytes_read_,
               settings_id(options),
               static_cast<std::ptrdiff_t>(2 * budget.threads)} {}

io::Async<> FileScheduler::admit(io::FileEntry entry) {
  SourceFile file{std::move(entry), {}, {}};
  file.identity = store_.identity(file.entry.path);
  file.name = store_.display_name(file.entry.path);

  Permit place = co_await places_.acquire(1);
  Permit reservation = co_await download_memory_.acquire(
      budget_.reservation_for(file.entry.size, store_.downloader() == nullptr));
  io::spawn(loop_, export_file(std::move(file), std::move(place), std::move(reservation)));
}

io::Async<> FileScheduler::drain() {
  co_await places_.acquire(budget_.open_files);
}

void FileScheduler::cancel() {
  places_.close();
  download_memory_.close();
  for (FileExport* const file : active_) file->wake();
}

void FileScheduler::add_to(Progress& progress) const {
  progress.files_done = files_done_;
  progress.bytes_read = bytes_read_;
  progress.records = stitching_.records_seen;
}

io::Async<> FileScheduler::export_file(SourceFile file, [[maybe_unused]] Permit place,
                                       Permit reservation) {
  FileExport::Attempt attempt;
  for (int versions = 1;;) {
    attempt.may_retry_if_changed = versions < max_versions_tried;
    const FileExport::Outcome outcome = co_await make_attempt(file, attempt, reservation);
    if (outcome == FileExport::Outcome::settled) break;
    if (outcome == FileExport::Outcome::retry_whole) {
      attempt.may_take_short_cuts = false;
      continue;
    }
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
  context_.ledger.update([&](Summary& summary) {
    ++(is_done ? summary.files.already_exported : summary.new_versions);
  });
  return !is_done;
}

}  // namespace sluice::engine
