#pragma once

#include <functional>
#include <memory>

#include "parse/random_access.h"
#include "pipeline/records.h"

namespace sluice::pipeline {

using ScratchMaker = std::function<std::unique_ptr<parse::Scratch>()>;

// Records set aside, to be gone through again in the same batches.
class RecordSpool {
 public:
  explicit RecordSpool(const ScratchMaker& make_scratch) : scratch_(make_scratch()) {}

  void append(const Records& records);
  void replay(const std::function<void(const Records&)>& take) const;

  std::uint64_t size() const { return scratch_->size(); }
  std::size_t retained_bytes() const { return scratch_->retained_bytes(); }

 private:
  std::unique_ptr<parse::Scratch> scratch_;
};

}  // namespace sluice::pipeline
