#pragma once

#include <functional>
#include <vector>

#include "engine/export_context.h"

namespace sluice::engine {

// Gives the rejects of one draft their trace keys, and keeps or reports them.
class RejectLog final : public pipeline::RejectSink {
 public:
  using FactsOf = std::function<const parse::templates::FileFacts&(const pipeline::Origin&)>;

  // With a rejects file, only the first few rows of each file are also reported one by one.
  static constexpr std::size_t max_reported = 5;

  RejectLog(ExportContext& context, Draft& draft, FactsOf facts_of)
      : context_(context), draft_(draft), facts_of_(std::move(facts_of)) {}

  // Both throw Cancelled once the run is stopping. The second keeps `raw`, and shows the templates
  // `record`, which is empty for a row that could not be read.
  void reject(const pipeline::Origin& origin, std::string_view cause,
              std::string_view record) override {
    reject_as(origin, cause, record, record);
  }
  void reject_as(const pipeline::Origin& origin, std::string_view cause, std::string_view raw,
                 std::string_view record);

  // What the templates of the record at `origin` see, but for the record itself.
  parse::templates::Scope scope_of(const pipeline::Origin& origin) const;

  // All that there ever were, whether or not they have been taken back.
  std::uint64_t count() const { return count_; }

  std::vector<Problem> first;

 private:
  ExportContext& context_;
  Draft& draft_;
  FactsOf facts_of_;
  std::uint64_t count_ = 0;
};

}  // namespace sluice::engine
