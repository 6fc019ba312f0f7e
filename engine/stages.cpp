#include "engine/stages.h"

#include <ranges>

#include "engine/fingerprint.h"
#include "pipeline/partitions.h"
#include "pipeline/shape/inference.h"
#include "pipeline/sort/stages.h"

namespace sluice::engine {

template <class Stage>
Stage* Stages::prepend(std::unique_ptr<Stage> stage) {
  Stage* const added = stage.get();
  first_ = stages_.emplace_back(std::move(stage)).get();
  return added;
}

void Stages::prepend_pages(std::string_view identity, std::string_view version,
                           const std::string& source) {
  const Plan& plan = context_.plan;
  if (plan.format != OutputFormat::pages) return;
  pager_ = prepend(std::make_unique<pipeline::Pager>(
      *first_, rejects_,
      pipeline::PageSettings{
          fingerprint({identity, version, context_.settings_id}).hex(), source,
          context_.options.page_size,
          context_.options.page_bytes.value_or(pipeline::default_page_bytes), &plan.tags,
          [this](const pipeline::Origin& origin) { return rejects_.scope_of(origin); },
          plan.groups()}));
}

void Stages::prepend_limit(std::uint64_t allowed) {
  if (!context_.plan.has_limit) return;
  allowed_ = allowed;
  limiter_ = prepend(std::make_unique<pipeline::Limiter>(*first_, allowed));
}

void Stages::prepend_groups() {
  const Plan& plan = context_.plan;
  if (!plan.groups()) return;
  grouper_ = prepend(std::make_unique<pipeline::Grouper>(
      *first_, pager_, rejects_,
      pipeline::GroupSettings{plan.group_keys, context_.options.groups_empty,
                              context_.sorting.make_scratch, context_.budget.group_bytes},
      !plan.groups_lead_keys));
}

void Stages::prepend_file_sort() {
  if (context_.plan.sorting != Sorting::each_file) return;
  prepend(make_document_sort(*first_, rejects_, context_.sorting, context_.plan.sort_keys));
}

void Stages::prepend_partition_check() {
  if (context_.plan.partition_by.empty()) return;
  prepend(make_partition_check(*first_, context_.plan.partition_by));
}

void Stages::prepend_inference() {
  if (!context_.plan.infers_types) return;
  prepend(make_inference(*first_, context_.plan.shaping.types, context_.sorting.make_scratch,
                         context_.budget.limits.max_window_bytes));
}

void Stages::finish() {
  for (const auto& stage : std::views::reverse(stages_)) stage->finish();
}

std::uint64_t Stages::groups() const {
  return grouper_ != nullptr ? std::min(grouper_->groups(), allowed_) : 0;
}

std::size_t Stages::retained_bytes() const {
  std::size_t bytes = 0;
  for (const auto& stage : stages_) bytes += stage->retained_bytes();
  return bytes;
}

}  // namespace sluice::engine
