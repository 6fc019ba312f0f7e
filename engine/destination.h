#pragma once

#include <memory>
#include <optional>

#include "engine/committer.h"
#include "engine/options.h"

namespace sluice::engine {

// Where a run's output goes: a folder, standard output or nowhere, with or without a journal.
class Destination {
 public:
  // The output of one file, or of one section of it, while it is being read. One worker at a time.
  class Draft final : public pipeline::TextSink {
   public:
    // A large file gets parts of its own, so that it does not hold up the commit of small ones.
    Draft(Destination& destination, bool is_large);

    void write(std::string_view lines) override;
    std::uint64_t bytes_written() const { return bytes_written_; }

    struct Mark {
      std::optional<pipeline::StagedParts::Mark> parts;
      std::uint64_t bytes_written;
      std::uint64_t reject_bytes;
    };

    // Takes back what was written since the mark, as far as the destination can.
    Mark mark() const;
    void roll_back_to(const Mark& mark);

    // Empty if there is no rejects file.
    std::optional<RejectSpool> rejects;

   private:
    friend class Destination;

    Destination& destination_;
    bool is_large_;
    std::unique_ptr<Bundle> bundle_;
    pipeline::StagedParts::Mark mark_;
    std::uint64_t bytes_written_ = 0;
  };

  // Locks the destination against other runs. Throws UsageError.
  Destination(const ExportOptions& options, Ledger& ledger);

  // Recovers from earlier runs, or with --fresh deletes what they wrote. Throws UsageError.
  void open();
  bool is_open() const { return !state_ || committer_; }

  // Whether output stays hidden until its file is whole, and so can be taken back.
  bool is_staged() const { return options_.to_folder(); }

  Exported find(std::string_view identity, std::string_view etag) const;
  std::size_t index_bytes() const;

  // Where files are unpacked to when they must be. Empty for the system's temporary directory.
  std::filesystem::path scratch_directory();

  // Local paths that this run writes, and so must not read.
  std::vector<std::string> own_paths() const;

  // A file ends in one of these two, given its drafts in order. `will_retry` drops its counts.
  void deliver(std::vector<JournalEntry> entries, const FileCounts& counts,
               std::span<Draft* const> drafts);
  void withdraw(const FileCounts& counts, std::span<Draft* const> drafts, bool will_retry);

  // Commits everything that has been delivered.
  void close();

 private:
  void write_to_stream(std::string_view lines);

  const ExportOptions& options_;
  Ledger& ledger_;

  std::optional<std::filesystem::path> home_;  // The folder, or else the state directory.
  std::optional<StateDirectory> state_;

  std::mutex stream_mutex_;
  io::File stream_;

  std::mutex withdrawn_mutex_;
  std::vector<RejectSpool> withdrawn_rejects_;

  std::optional<Committer> committer_;
};

}  // namespace sluice::engine
