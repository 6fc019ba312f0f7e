#pragma once

#include <string_view>

#include "parse/batch.h"
#include "pipeline/records.h"

namespace sluice::pipeline {

// Takes a document's batches in order.
class BatchSink {
 public:
  virtual ~BatchSink() = default;

  // `above` is what the batch's lines and numbers count from. `was_read_ahead` says that this is
  // the chunk's batch just as a worker left it.
  virtual void add(parse::Batch& batch, const Origin& above, bool was_read_ahead) = 0;
};

// Takes the records that a stage after parsing cannot pass on.
class RejectSink {
 public:
  virtual ~RejectSink() = default;
  virtual void reject(const Origin& origin, std::string_view cause, std::string_view record) = 0;
};

}  // namespace sluice::pipeline
