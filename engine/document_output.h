#pragma once

#include <memory>
#include <optional>

#include "engine/stages.h"
#include "pipeline/sort/stages.h"

namespace sluice::engine {

// Shapes a chunk that has been read ahead, as far as can be done out of order. Any worker.
void shape_ahead(pipeline::Chunk& chunk, const Plan& plan);

// Takes one document's chunks in order, and sees its records through the stages to a draft, or to
// the sorter of a sorted export.
class DocumentOutput final : private pipeline::BatchSink {
 public:
  struct Place {
    std::string identity;
    std::uint64_t lines_above = 0;
    std::uint32_t source = 0;  // Its number in a sorted export.
    std::uint64_t left_to_limit = 0;
  };

  // `first` is the document's first chunk, which is still to be taken.
  DocumentOutput(ExportContext& context, const pipeline::Chunk& first, const Place& place,
                 Draft& draft, RejectLog& rejects);

  // Throws FormatError, and MisplacedSplit if the chunk ends a section that `is_cut_short`.
  void take(pipeline::Chunk& chunk, bool is_cut_short);

  const parse::templates::FileFacts& facts() const { return shaping_->facts; }

  // Once this is not null, the document has been finished and takes no more.
  const pipeline::Limiter* full_limiter() const { return stages_.full_limiter(); }

  // These two are of what has been taken so far.
  pipeline::Origin extent() const;
  FileCounts counts() const;

  std::size_t retained_bytes() const;

 private:
  void add(parse::Batch& batch, const pipeline::Origin& above, bool was_read_ahead) override;
  bool is_past_limit(std::uint64_t number) const;
  void reject_unread(std::span<const parse::Reject>& rejects, const pipeline::Origin& above,
                     std::uint64_t before_number);

  std::shared_ptr<const parse::Document> document_;
  std::shared_ptr<const pipeline::DocumentShaping> shaping_;
  std::uint32_t source_;
  Draft& draft_;
  RejectLog& rejects_;
  std::uint64_t records_before_;  // What those two had counted already.
  std::uint64_t pages_before_;
  std::uint64_t rejects_before_;
  std::uint64_t filtered_ = 0;

  std::unique_ptr<pipeline::SortFeed> feed_;
  Stages stages_;
  pipeline::Stitcher stitcher_;
  pipeline::Chunk* chunk_ = nullptr;  // The one that is being taken.
};

}  // namespace sluice::engine
