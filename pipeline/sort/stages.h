#pragma once

#include "pipeline/sinks.h"
#include "pipeline/sort/keys.h"
#include "pipeline/sort/sorter.h"

namespace sluice::pipeline {

// Gives one document's records, which need origins, to a sorter.
class SortFeed final : public RecordSink {
 public:
  // Lines are kept only on request, since they make the spill files larger.
  SortFeed(Sorter& sorter, const KeySpec& spec, Census& census, RejectSink& rejects,
           bool keeps_lines)
      : sorter_(sorter), keys_(spec, census), rejects_(rejects), keeps_lines_(keeps_lines) {}

  void add(const Records& records) override;
  std::size_t retained_bytes() const override { return keys_.retained_bytes() + key_.capacity(); }

  std::uint64_t records_taken() const { return taken_; }

 private:
  Sorter& sorter_;
  KeyMaker keys_;
  RejectSink& rejects_;
  bool keeps_lines_;
  parse::PaddedBuffer key_;
  std::uint64_t taken_ = 0;
};

// Sorts one document by itself. `finish` throws FormatError if no record had one of the fields.
std::unique_ptr<RecordSink> make_document_sort(RecordSink& next, RejectSink& rejects,
                                               SortContext& context, const KeySpec& spec);

}  // namespace sluice::pipeline
