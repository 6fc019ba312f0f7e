#pragma once

#include <memory>

#include "parse/values/column_type.h"
#include "pipeline/record_spool.h"

namespace sluice::pipeline {

// --infer-types for one document. It sets the records aside until it has seen them all, so that a
// column becomes numbers or booleans only if every value in it survives that. Fields in `declared`
// are left alone. `max_bytes` bounds what it keeps of the fields' names.
std::unique_ptr<RecordSink> make_inference(RecordSink& next,
                                           const parse::values::ColumnTypes& declared,
                                           const ScratchMaker& make_scratch, std::size_t max_bytes);

}  // namespace sluice::pipeline
