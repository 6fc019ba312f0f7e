#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/export_context.h"

namespace sluice::engine {

// Where the chunks of a file, or of one section of it, go in order. A member of an archive that
// fails takes its own records back, and the others go on.
class FileOutput final : private pipeline::RejectSink {
 public:
  // With a rejects file, only the first few rows of each file are also reported one by one.
  static constexpr std::size_t max_rejects_reported = 5;

  // Each has an entry in the journal.
  static constexpr std::size_t max_failed_members = 10'000;

  FileOutput(ExportContext& context, const SourceFile& file, bool is_first_section);

  // `is_cut_short` says that the section ends before the file does.
  void take(pipeline::Chunk& chunk, bool is_cut_short);
  std::size_t retained_bytes() const { return stitcher_ ? stitcher_->retained_bytes() : 0; }

  // Settles the counts, whether or not the last document was read to its end.
  void close();

  Destination::Draft draft;
  FileCounts counts;
  std::uint64_t lines = 0;  // Line numbers count from the section's own start.
  std::vector<Problem> first_rejects;
  std::vector<std::uint64_t> failed_members;

 private:
  // How things stood when a member began.
  struct Checkpoint {
    Destination::Draft::Mark mark;
    FileCounts counts;
    std::size_t first_rejects;
  };

  void take_from_document(pipeline::Chunk& chunk, bool is_cut_short);
  void begin_document(const parse::Cut& cut);
  void end_document();
  void fail_member(parse::Member& member, const std::string& name, std::string cause);
  std::string name_of(const std::string& member) const;
  void reject(std::uint64_t line, std::string_view cause, std::string_view raw) override;

  ExportContext& context_;
  const SourceFile& file_;
  bool is_first_section_;
  std::optional<Checkpoint> checkpoint_;

  std::shared_ptr<const parse::Document> document_;
  std::string name_;
  std::unique_ptr<pipeline::Encoder> encoder_;
  std::optional<pipeline::Stitcher> stitcher_;
  std::uint64_t documents_in_member_ = 0;
};

}  // namespace sluice::engine
