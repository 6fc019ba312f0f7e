#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/document_output.h"

namespace sluice::engine {

// Where the chunks of a file, or of one section of it, go in order. A member of an archive that
// fails takes its own records back, and the others go on.
class FileOutput {
 public:
  // Each has an entry in the journal.
  static constexpr std::size_t max_failed_members = 10'000;

  FileOutput(ExportContext& context, const SourceFile& file, bool is_first_section);

  // Tells a chunk that has just been filled how its document is shaped.
  void label(pipeline::Chunk& chunk);

  // `is_cut_short` says that the section ends before the file does.
  void take(pipeline::Chunk& chunk, bool is_cut_short);
  std::size_t retained_bytes() const;

  // Settles the counts, whether or not the last document was read to its end.
  void close();

  // Records, or groups where there are such.
  std::uint64_t counted_to_limit() const {
    return context_.plan.groups() ? counts.groups : counts.records;
  }

  Draft draft;
  RejectLog rejects;
  FileCounts counts;
  pipeline::Origin extent;  // Its lines and records, which count from the section's own start.
  std::atomic<bool> is_at_limit = false;  // Later chunks are passed over.
  bool is_cut_by_limit = false;
  std::vector<std::uint64_t> failed_members;
  std::vector<std::uint32_t> sorted_sources;  // Its documents, to a sorted export.

 private:
  // How things stood when a member began.
  struct Checkpoint {
    Draft::Mark mark;
    FileCounts counts;
    std::size_t first_rejects;
    std::size_t sorted_sources;
  };

  void take_from_member(pipeline::Chunk& chunk);
  void take_from_document(pipeline::Chunk& chunk, bool is_cut_short);
  void begin_document(const pipeline::Chunk& chunk);
  void end_document();
  void fail_member(parse::Member& member, const std::string& name, std::string cause);

  ExportContext& context_;
  const SourceFile& file_;
  bool is_first_section_;

  // These two belong to whoever fills the chunks.
  std::weak_ptr<const parse::Document> labelled_;
  std::shared_ptr<const pipeline::DocumentShaping> label_;

  std::optional<Checkpoint> checkpoint_;
  std::optional<DocumentOutput> document_;
  std::uint64_t documents_in_member_ = 0;
};

}  // namespace sluice::engine
