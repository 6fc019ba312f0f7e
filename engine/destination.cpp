#include "engine/destination.h"

#include <unistd.h>

#include <utility>

#include <fmt/core.h>

#include "engine/part_format.h"
#include "engine/state/location.h"
#include "io/error.h"
#include "pipeline/scratch.h"

namespace sluice::engine {
namespace {

namespace fs = std::filesystem;

// Each may hold a descriptor. The rows of further failed files show when those are read again.
constexpr std::size_t max_withdrawn_spools = 32;
constexpr std::uint64_t full_bundle_bytes = 128 << 20;
constexpr std::size_t default_posts_in_flight = 64;

// A destination that cannot be prepared is a mistake in the command, and nothing has been done.
template <class Action>
void preparing(const std::string& path, Action action) {
  try {
    action();
  } catch (const std::system_error& error) {
    throw io::UsageError(
        fmt::format("cannot use {} as a folder to write in: {}", path, error.code().message()));
  }
}

}  // namespace

Destination::Destination(const Options& options, const Plan& plan,
                         const io::Environment& environment, Ledger& ledger,
                         VersionIndex* delivered)
    : options_(options), plan_(plan), ledger_(ledger), delivered_(delivered) {
  if (plan.target != Target::folder)
    identity_ =
        options.to_url() ? identity_of(remote_settings(), environment) : options.destination;
  if (plan.target == Target::stream && !options.is_dry_run) open_stream();
  std::unique_ptr<Folder> folder;
  if (plan.target == Target::lake) folder = open_lake_folder(remote_settings(), environment);
  if (options.to_folder() || options.to_url()) {
    ledger.update([&](Summary& summary) {
      summary.destination = folder             ? folder->name()
                            : options.to_url() ? io::redact(identity_)
                                               : options.destination;
    });
  }

  const fs::path path =
      options.to_folder() ? fs::path(options.destination) : choose_state_directory(environment);
  if (path.empty()) return;
  preparing(path, [&] {
    const fs::path home = (fs::weakly_canonical(fs::absolute(path)) / "").parent_path();
    home_ = home;
    const fs::path directory = options.to_folder() ? home / "_sluice" : home;
    if (options.is_dry_run) {
      const fs::path earlier = StateDirectory::journal_in(directory);
      if (!options.fresh && fs::exists(earlier))
        earlier_.emplace(earlier, settings(), options.memory_bytes / 2);
      return;
    }
    if (options.to_folder()) folder = open_local_folder(home);
    state_.emplace(directory, std::move(folder), part_extension(plan));
    ledger.update([&](Summary& summary) { summary.state_directory = directory; });
  });
  if (plan.target == Target::endpoint && state_) {
    endpoint_ = open_endpoint(
        {remote_settings(), plan.headers, options.posts_in_order, state_->kept_pages_path()},
        environment, ledger);
  }
}

RemoteSettings Destination::remote_settings() const {
  io::Access access = options_.access;
  access.http.adaptive = !options_.connections;
  access.http.max_connections = options_.connections.value_or(default_posts_in_flight);
  return {options_.destination, access,
          pipeline::plan_budget(options_.memory_bytes, 0, 1, plan_.demands()).delivery_bytes,
          &ledger_.stopping()};
}

// A URL always has a journal, so that the same command continues as it does for a folder.
fs::path Destination::choose_state_directory(const io::Environment& environment) {
  if (!options_.state_directory.empty() || !options_.to_url()) return options_.state_directory;
  fs::path directory = default_state_directory(identity_, environment);
  ledger_.update([&](Summary& summary) { summary.default_state = directory; });
  return directory;
}

void Destination::open_stream() {
  pipeline::StreamSettings settings{plan_.compression};
  if (plan_.format == OutputFormat::csv) {
    settings.csv = {options_.is_csv_verbatim, plan_.shaping.columns};
    if (!plan_.shaping.columns.empty() && !plan_.shaping.takes_folder_columns)
      settings.max_held_bytes = 0;
    settings.make_scratch = [this] { return make_scratch(); };
  }
  if (plan_.compression != pipeline::Compression::none && isatty(STDOUT_FILENO) == 1)
    throw io::UsageError("compressed output is not for a terminal; name a folder with --to");
  stream_.emplace(io::File::duplicate(STDOUT_FILENO, "standard output"), std::move(settings));
}

std::string Destination::name() const {
  if (plan_.target == Target::stream) return "standard output";
  return plan_.target == Target::nowhere ? options_.destination : ledger_.summary().destination;
}

BoundSettings Destination::settings() const {
  BoundSettings settings = bound_settings(options_);
  // Files that went to one place are not in another.
  std::string place = io::redact(identity_);
  if (place != identity_) place += ' ' + fingerprint({identity_}).hex().substr(0, 8);
  if (!place.empty()) settings.emplace("to", std::move(place));
  return settings;
}

void Destination::open() {
  if (!state_) return;
  preparing(home_.value(),
            [&] { state_->recover(settings(), options_.fresh, options_.memory_bytes / 2); });
  ledger_.update([&](Summary& summary) {
    summary.rejects_file = state_->rejects_path();
    summary.has_earlier_rejects = state_->journal().watermark().reject_bytes > 0;
    summary.has_earlier_files = state_->journal().index().bytes() > 0;
  });
  start_committing();
}

void Destination::start_committing() {
  committer_.emplace(
      *state_, ledger_,
      CommitSettings{options_.commit_interval, is_staged(), seals_on_workers(),
                     std::max(full_bundle_bytes, options_.part_bytes / 2), options_.threads.value(),
                     [this] {
                       if (stream_) stream_->flush(true);
                     },
                     [this] { return format_ ? format_->caveats().schema : 0; },
                     [this](std::span<const JournalEntry> entries) { announce(entries); }});
}

void Destination::equip(const pipeline::Budget& budget, pipeline::SortContext& sorting,
                        pipeline::Census& census) {
  if (is_staged() && state_)
    format_ = make_part_format(plan_, options_, budget, state_->staging(), sorting, census);
}

void Destination::catch_up() {
  if (!endpoint_ || !is_open()) return;
  // Those that are refused again are counted again.
  ledger_.update([](Summary& summary) { summary.posts.kept = 0; });
  endpoint_->resend_kept();
}

bool Destination::seals_on_workers() const {
  return plan_.format == OutputFormat::parquet || !plan_.partition_by.empty();
}

// Null until `open`, and if there is none.
const Journal* Destination::journal() const {
  if (earlier_) return &*earlier_;
  return state_ ? state_->journal_if_open() : nullptr;
}

Exported Destination::find(std::string_view identity, std::string_view etag) const {
  const Fingerprint key = VersionIndex::key_of(identity, etag);
  const Exported earlier = journal() != nullptr ? journal()->index().find(key) : Exported::nothing;
  if (delivered_ == nullptr || earlier == Exported::this_version) return earlier;
  return std::max(earlier, delivered_->find(key));
}

bool Destination::lets_source_go(std::string_view identity, std::string_view etag) const {
  const Fingerprint key = VersionIndex::key_of(identity, etag);
  if (delivered_ != nullptr && delivered_->find(key) == Exported::this_version)
    return delivered_->lets_source_go(key);
  return journal() != nullptr && journal()->index().lets_source_go(key);
}

std::uint64_t Destination::earlier_records() const {
  return journal() != nullptr ? journal()->earlier_records() : 0;
}

std::size_t Destination::index_bytes() const {
  return (journal() != nullptr ? journal()->index().bytes() : 0) +
         (delivered_ != nullptr ? delivered_->bytes() : 0);
}

void Destination::note_only_copy() const {
  if (state_) state_->note_only_copy();
}

void Destination::announce(std::span<const JournalEntry> entries) {
  uncommitted_ -= entries.size();
  for (const JournalEntry& entry : entries) {
    if (entry.source) on_durable(entry);
  }
  if (delivered_ == nullptr) return;
  const std::lock_guard lock(delivered_mutex_);
  for (const JournalEntry& entry : entries)
    delivered_->add(VersionIndex::key_of(entry.identity, entry.etag), entry.lets_source_go());
}

void Destination::record(std::vector<JournalEntry> entries) {
  uncommitted_ += entries.size();
  if (!committer_) return announce(entries);
  std::unique_ptr<Bundle> bundle = committer_->borrow();
  bundle->add({std::move(entries), {}, {}});
  committer_->give_back(std::move(bundle), false);
}

void Destination::flush() {
  if (committer_) {
    committer_.reset();
    start_committing();
  }
  flush_stream();
  if (delivered_ != nullptr) delivered_->settle();
}

void Destination::flush_stream() {
  if (!stream_) return;
  stream_->flush(false);
  const std::uint64_t total = stream_->bytes_written();
  const std::uint64_t added = total - std::exchange(stream_bytes_counted_, total);
  ledger_.update([&](Summary& summary) { summary.bytes.written += added; });
}

std::unique_ptr<parse::Scratch> Destination::make_scratch() {
  return pipeline::make_scratch(options_.temp_directory.empty() && state_
                                    ? state_->staging().directory()
                                    : fs::path(options_.temp_directory));
}

std::vector<std::string> Destination::own_places() const {
  std::vector<std::string> paths;
  if (plan_.target == Target::lake) paths.push_back(identity_);
  if (home_) paths.push_back(home_->native() + '/');
  return paths;
}

void Destination::deliver(std::vector<JournalEntry> entries, const FileCounts& counts,
                          std::span<Draft* const> drafts) {
  uncommitted_ += entries.size();
  if (!committer_) {
    if (on_durable && stream_) stream_->flush(false);
    announce(entries);
    ledger_.add(counts, true);
    ledger_.update([&](Summary& summary) { summary.files.done += counts.files; });
    return;
  }
  const bool has_own_parts = is_staged() && (drafts.size() > 1 || drafts.front()->is_large_);
  FinishedFile file{std::move(entries), {}, counts, std::move(drafts.back()->series_)};
  std::unique_ptr<Bundle> bundle = std::move(drafts.front()->bundle_);
  if (!bundle) bundle = has_own_parts ? std::make_unique<Bundle>() : committer_->borrow();
  for (Draft* const draft : drafts) {
    draft->undo_ = nullptr;
    if (draft->bundle_) bundle->append(*std::exchange(draft->bundle_, nullptr));
    if (draft->rejects && !draft->rejects->empty())
      file.rejects.push_back(std::move(*draft->rejects));
  }
  bundle->add(std::move(file));
  committer_->give_back(std::move(bundle), has_own_parts);
}

void Destination::withdraw(const FileCounts& counts, std::span<Draft* const> drafts,
                           bool will_retry) {
  if (std::unique_ptr<Endpoint::Series> series = std::move(drafts.back()->series_)) {
    // What was posted is delivered all the same, and is counted once it is known to be.
    std::unique_ptr<Bundle> bundle = committer_.value().borrow();
    bundle->add({{}, {}, will_retry ? FileCounts() : counts, std::move(series)});
    committer_->give_back(std::move(bundle), false);
  } else if (!will_retry) {
    ledger_.add(counts, !is_staged());
  }
  for (Draft* const draft : drafts) {
    draft->stream_.reset();
    if (!will_retry && draft->rejects && !draft->rejects->empty()) {
      const std::lock_guard lock(withdrawn_mutex_);
      if (withdrawn_rejects_.size() < max_withdrawn_spools) {
        withdrawn_rejects_.push_back(std::move(*draft->rejects));
      }
    }
    // If this throws the bundle is dropped, and its files are left for the next run.
    if (draft->bundle_) {
      draft->take_back();
      committer_.value().give_back(std::move(draft->bundle_), false);
    }
  }
}

void Destination::close() {
  const bool was_open = committer_.has_value();
  committer_.reset();
  try {
    if (was_open) state_.value().append_uncommitted(withdrawn_rejects_);
    flush_stream();
  } catch (const std::exception& error) {
    ledger_.stop(error.what());
  }
  ledger_.update([&](Summary& summary) {
    if (format_) {
      const pipeline::PartFormat::Caveats caveats = format_->caveats();
      summary.has_unlike_parts =
          caveats.unlike_parts || (caveats.schema != 0 && summary.files.done > 0 &&
                                   caveats.schema != state_.value().journal().watermark().schema);
      summary.has_rest_column = caveats.rest_column;
    }
    summary.output_closed = stream_ && stream_->was_closed_by_reader();
  });
}

}  // namespace sluice::engine
