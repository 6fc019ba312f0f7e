#include "engine/destination.h"

#include <unistd.h>

#include <fmt/core.h>

#include "io/error.h"

namespace sluice::engine {
namespace {

namespace fs = std::filesystem;

// Each may hold a descriptor. The rows of further failed files show when those are read again.
constexpr std::size_t max_withdrawn_spools = 32;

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

Destination::Draft::Draft(Destination& destination, bool is_large)
    : destination_(destination), is_large_(is_large) {
  if (destination.state_) rejects.emplace(destination.state_->staging());
}

void Destination::Draft::write(std::string_view lines) {
  if (destination_.is_staged()) {
    // Borrowed only now, so that a file which is still downloading holds nothing.
    if (!bundle_) {
      bundle_ = is_large_ ? std::make_unique<Bundle>() : destination_.committer_.value().borrow();
      if (bundle_->parts.empty()) {
        bundle_->parts.push_back(
            std::make_unique<pipeline::StagedParts>(destination_.state_.value().staging()));
      }
      mark_ = bundle_->parts.back()->mark();
    }
    bundle_->parts.back()->write(lines);
  } else if (destination_.stream_.is_open()) {
    destination_.write_to_stream(lines);
  }
  bytes_written_ += lines.size();
}

Destination::Draft::Mark Destination::Draft::mark() const {
  return {bundle_ ? std::optional(bundle_->parts.back()->mark()) : std::nullopt, bytes_written_,
          rejects ? rejects->size() : 0};
}

void Destination::Draft::roll_back_to(const Mark& mark) {
  if (rejects) rejects->roll_back_to(mark.reject_bytes);
  if (!bundle_) return;
  bundle_->parts.back()->roll_back_to(mark.parts.value_or(mark_));
  bytes_written_ = mark.bytes_written;
}

Destination::Destination(const ExportOptions& options, Ledger& ledger)
    : options_(options), ledger_(ledger) {
  if (options.destination == ExportOptions::standard_output) {
    stream_ = io::File::duplicate(STDOUT_FILENO, "standard output");
    stream_.enlarge_pipe();
  }
  const std::string& path = is_staged() ? options.destination : options.state_directory;
  if (path.empty()) return;
  preparing(path, [&] {
    const fs::path home = (fs::weakly_canonical(fs::absolute(path)) / "").parent_path();
    home_ = home;
    state_.emplace(is_staged() ? home / "_sluice" : home, is_staged() ? home_ : std::nullopt);
  });
}

void Destination::open() {
  if (!state_) return;
  preparing(home_.value(), [&] {
    state_->recover(bound_settings(options_), options_.fresh, options_.memory_bytes / 2);
  });
  ledger_.update([&](Summary& summary) {
    summary.rejects_file = state_->rejects_path();
    summary.has_earlier_rejects = state_->journal().watermark().reject_bytes > 0;
  });
  committer_.emplace(*state_, ledger_, options_.commit_interval, is_staged(), [this] {
    if (stream_.is_open() && S_ISREG(stream_.status().st_mode)) stream_.sync();
  });
}

Exported Destination::find(std::string_view identity, std::string_view etag) const {
  return state_ ? state_->journal().find(identity, etag) : Exported::nothing;
}

std::size_t Destination::index_bytes() const {
  return committer_ ? state_.value().journal().index_bytes() : 0;
}

fs::path Destination::scratch_directory() {
  return state_ ? state_->staging().directory() : fs::path();
}

std::vector<std::string> Destination::own_paths() const {
  std::vector<std::string> paths;
  if (home_) paths.push_back(home_->native() + '/');
  // The shell may have pointed either stream at a file in the source.
  for (const std::string& path :
       {std::string("/proc/self/fd/1"), std::string("/proc/self/fd/2"), options_.summary_file}) {
    std::error_code error;
    const fs::path resolved = fs::canonical(path, error);
    if (!error) paths.push_back(resolved);
  }
  return paths;
}

void Destination::deliver(std::vector<JournalEntry> entries, const FileCounts& counts,
                          std::span<Draft* const> drafts) {
  if (!committer_) {
    ledger_.add(counts, true);
    ledger_.update([&](Summary& summary) { summary.files.exported += counts.files; });
    return;
  }
  const bool has_own_parts = is_staged() && (drafts.size() > 1 || drafts.front()->is_large_);
  std::unique_ptr<Bundle> bundle = std::move(drafts.front()->bundle_);
  if (!bundle) bundle = has_own_parts ? std::make_unique<Bundle>() : committer_->borrow();
  for (Draft* const draft : drafts) {
    if (draft->bundle_) bundle->parts.push_back(std::move(draft->bundle_->parts.back()));
    if (draft->rejects && !draft->rejects->empty()) {
      bundle->memory_bytes += sizeof(RejectSpool) + draft->rejects->memory_bytes();
      bundle->rejects.push_back(std::move(*draft->rejects));
    }
  }
  for (JournalEntry& entry : entries) {
    bundle->memory_bytes += sizeof entry + entry.identity.size() + entry.etag.size();
    bundle->entries.push_back(std::move(entry));
  }
  bundle->counts += counts;
  committer_->give_back(std::move(bundle), has_own_parts);
}

void Destination::withdraw(const FileCounts& counts, std::span<Draft* const> drafts,
                           bool will_retry) {
  if (!will_retry) ledger_.add(counts, !is_staged());
  for (Draft* const draft : drafts) {
    if (!will_retry && draft->rejects && !draft->rejects->empty()) {
      const std::lock_guard lock(withdrawn_mutex_);
      if (withdrawn_rejects_.size() < max_withdrawn_spools) {
        withdrawn_rejects_.push_back(std::move(*draft->rejects));
      }
    }
    // If this throws the bundle is dropped, and its files are left for the next run.
    if (std::unique_ptr<Bundle> bundle = std::move(draft->bundle_)) {
      bundle->parts.back()->roll_back_to(draft->mark_);
      committer_.value().give_back(std::move(bundle), false);
    }
  }
}

void Destination::close() {
  if (!committer_) return;
  committer_.reset();
  try {
    state_.value().append_uncommitted(withdrawn_rejects_);
  } catch (const std::system_error& error) {
    ledger_.stop(error.what());
  }
}

void Destination::write_to_stream(std::string_view lines) {
  const std::lock_guard lock(stream_mutex_);
  try {
    stream_.write(lines);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::broken_pipe) {
      ledger_.update([](Summary& summary) { summary.output_closed = true; });
    }
    throw;
  }
}

}  // namespace sluice::engine
