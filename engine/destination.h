#pragma once

#include <memory>
#include <optional>

#include "engine/draft.h"
#include "engine/plan.h"
#include "pipeline/sort/sorter.h"

namespace sluice::engine {

// Where a run's output goes: a folder here or in a lake, an HTTP endpoint, standard output or
// nowhere, with or without a journal.
class Destination {
 public:
  // Locks the destination against other runs. `delivered`, if given, learns what this run
  // delivers, which `find` then knows from the next `flush` on. Throws UsageError.
  Destination(const Options& options, const Plan& plan, const io::Environment& environment,
              Ledger& ledger, VersionIndex* delivered);

  // Recovers from earlier runs, or with --fresh deletes what they wrote. Throws UsageError.
  void open();
  bool is_open() const { return !state_ || committer_; }
  std::string name() const;

  // Gives it what its writers need, before the first draft. That must last until `close`.
  void equip(const pipeline::Budget& budget, pipeline::SortContext& sorting,
             pipeline::Census& census);

  // Sends the pages that an endpoint refused in earlier runs.
  void catch_up();

  // Whether output stays hidden until its file is whole, and so can be taken back.
  bool is_staged() const { return plan_.writes_parts(); }

  Exported find(std::string_view identity, std::string_view etag) const;
  bool lets_source_go(std::string_view identity, std::string_view etag) const;
  std::uint64_t earlier_records() const;
  std::size_t index_bytes() const;

  // Says that sources are about to be deleted with no backup.
  void note_only_copy() const;

  std::unique_ptr<parse::Scratch> make_scratch();

  // The identities of what this run writes, and so must not read.
  std::vector<std::string> own_places() const;

  // Whether this is the lake folder that is written to, by a source's identity for it.
  bool is_own_lake_folder(std::string_view identity) const {
    return plan_.target == Target::lake && identity == identity_;
  }

  // A file ends in one of these two, given its drafts in order. `will_retry` drops its counts.
  void deliver(std::vector<JournalEntry> entries, const FileCounts& counts,
               std::span<Draft* const> drafts);
  void withdraw(const FileCounts& counts, std::span<Draft* const> drafts, bool will_retry);

  // Journals entries that stand for no output.
  void record(std::vector<JournalEntry> entries);
  std::uint64_t uncommitted() const { return uncommitted_; }

  // Both commit everything that has been delivered. No file may be in progress.
  void flush();
  void close();

  // Called on any thread, once the output of an entry that has a source is durable.
  std::function<void(const JournalEntry&)> on_durable;

 private:
  friend class Draft;

  const Journal* journal() const;
  BoundSettings settings() const;
  void start_committing();
  void announce(std::span<const JournalEntry> entries);
  bool seals_on_workers() const;
  RemoteSettings remote_settings() const;
  std::filesystem::path choose_state_directory(const io::Environment& environment);
  void open_stream();
  void flush_stream();

  const Options& options_;
  const Plan& plan_;
  Ledger& ledger_;
  std::mutex delivered_mutex_;
  VersionIndex* delivered_;
  std::atomic<std::uint64_t> uncommitted_ = 0;
  std::string identity_;  // Empty for a local folder, whose journal moves with it.

  std::optional<std::filesystem::path> home_;  // The local folder, or else the state directory.
  std::optional<StateDirectory> state_;
  std::optional<Journal> earlier_;  // In its place, for a dry run.

  // It has at most one of these three.
  std::unique_ptr<pipeline::PartFormat> format_;
  std::optional<pipeline::Stream> stream_;
  std::unique_ptr<Endpoint> endpoint_;
  std::uint64_t stream_bytes_counted_ = 0;

  std::mutex withdrawn_mutex_;
  std::vector<RejectSpool> withdrawn_rejects_;

  std::optional<Committer> committer_;
};

}  // namespace sluice::engine
