#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>

#include "pipeline/output/part_writer.h"
#include "pipeline/parquet/field.h"

namespace sluice::pipeline::parquet {

// The widest schema of a run, learned only from records that can no longer be taken back. Any
// thread may use it.
class RunSchema {
 public:
  explicit RunSchema(std::size_t most_columns) : most_columns_(most_columns) {}

  std::shared_ptr<const Field> fields() const {
    const std::lock_guard lock(mutex_);
    return fields_;
  }

  // `own` with the run's fields added, and in the run's order, unless they are too many together.
  Field widen(Field own) const {
    Field both = *fields();
    merge(both, own);
    return weight_below(both) <= most_columns_ ? std::move(both) : std::move(own);
  }

  void learn(const Field& records) {
    const std::lock_guard lock(mutex_);
    auto both = std::make_shared<Field>(*fields_);
    merge(*both, records);
    if (weight_below(*both) <= most_columns_) fields_ = std::move(both);
  }

  void note_sealed(const std::set<std::uint64_t>& schemas, const Field& records) {
    const std::lock_guard lock(mutex_);
    sealed_schemas_.insert(schemas.begin(), schemas.end());
    if (std::ranges::count(records.children, rest_key, &Field::key) > 0) has_rest_ = true;
  }

  PartFormat::Caveats caveats() const {
    const std::lock_guard lock(mutex_);
    return {sealed_schemas_.size() > 1, sealed_schemas_.empty() ? 0 : *sealed_schemas_.begin(),
            has_rest_};
  }

 private:
  std::size_t most_columns_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Field> fields_ = std::make_shared<Field>();
  std::set<std::uint64_t> sealed_schemas_;
  bool has_rest_ = false;
};

}  // namespace sluice::pipeline::parquet
