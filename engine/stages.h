#pragma once

#include <memory>
#include <vector>

#include "engine/reject_log.h"
#include "pipeline/grouper.h"
#include "pipeline/limiter.h"

namespace sluice::engine {

// The stages between shaping and a draft, or a sorter. They are put together from the last back.
class Stages final : public pipeline::RecordSink {
 public:
  Stages(ExportContext& context, pipeline::RecordSink& last, RejectLog& rejects)
      : context_(context), rejects_(rejects), first_(&last) {}

  // Each of these does nothing unless the plan calls for it. Page ids are made from `identity`.
  void prepend_pages(std::string_view identity, std::string_view version,
                     const std::string& source);
  void prepend_limit(std::uint64_t allowed);
  void prepend_groups();
  void prepend_file_sort();
  void prepend_partition_check();
  void prepend_inference();

  void add(const pipeline::Records& records) override { first_->add(records); }
  void finish() override;
  std::size_t retained_bytes() const override;

  std::uint64_t groups() const;

  // Null unless --limit has been reached.
  const pipeline::Limiter* full_limiter() const {
    return limiter_ != nullptr && limiter_->left() == 0 ? limiter_ : nullptr;
  }

 private:
  template <class Stage>
  Stage* prepend(std::unique_ptr<Stage> stage);

  ExportContext& context_;
  RejectLog& rejects_;
  pipeline::RecordSink* first_;
  std::vector<std::unique_ptr<pipeline::RecordSink>> stages_;  // The last first.
  pipeline::Pager* pager_ = nullptr;
  pipeline::Grouper* grouper_ = nullptr;
  pipeline::Limiter* limiter_ = nullptr;
  std::uint64_t allowed_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace sluice::engine
