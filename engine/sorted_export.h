#pragma once

#include <deque>
#include <mutex>

#include "engine/reject_log.h"
#include "pipeline/sort/stages.h"

namespace sluice::engine {

class Stages;

// An export that is sorted across its files. They give it their records as they are read. When all
// have ended it merges those of the files that were whole, and delivers them in one commit, so a
// run that stops before then has delivered nothing.
class SortedExport {
 public:
  explicit SortedExport(ExportContext& context);

  // These three are for any worker.

  // Numbers a document. Where keys are equal, documents go by path, and those of one archive in the
  // order in which they are added. Throws if there are too many for the memory.
  std::uint32_t add_source(const parse::templates::FileFacts& facts, std::string_view identity);
  std::unique_ptr<pipeline::SortFeed> make_feed(pipeline::RejectSink& rejects);
  // Only the sources that are accepted are delivered.
  void accept(std::span<const std::uint32_t> sources, std::vector<JournalEntry> entries,
              const FileCounts& counts, Draft& draft);

  // Call it once, when the workers have no more work. `name` is the source of every page. Throws
  // UsageError if no record has one of the fields.
  void finish(const std::string& name);

  void add_to(Progress& progress) const;

 private:
  struct Source {
    parse::templates::FileFacts facts;
    Fingerprint version;
    bool is_accepted = false;
  };

  struct Range;

  bool goes_before(std::uint32_t left, std::uint32_t right) const;
  void take_memory(std::size_t bytes);
  std::vector<std::uint32_t> rank_sources() const;
  void merge(std::deque<Range>& ranges, const std::string& name);
  void pump_to_limit(pipeline::Merger& merger, Stages& stages);
  void pump_with_two_threads(pipeline::Merger& merger, pipeline::RecordSink& sink);
  void pass_on(const pipeline::Records& records, pipeline::RecordSink& sink);

  ExportContext& context_;
  bool needs_origins_;
  pipeline::Census census_;

  mutable std::mutex mutex_;
  std::deque<Source> sources_;
  std::vector<JournalEntry> entries_;
  FileCounts counts_;
  std::optional<RejectSpool> rejects_;

  std::atomic<std::uint64_t> records_to_merge_ = 0;
  std::atomic<std::uint64_t> records_merged_ = 0;
  pipeline::Sorter sorter_;  // Last, since its workers look at the sources.
};

}  // namespace sluice::engine
