#include "pipeline/sort/stages.h"

#include <array>

#include "io/error.h"
#include "parse/format_error.h"

namespace sluice::pipeline {
namespace {

class DocumentSort final : public RecordSink {
 public:
  DocumentSort(RecordSink& next, RejectSink& rejects, SortContext& context, const KeySpec& spec)
      : next_(next),
        stopping_(context.stopping),
        sorter_(context, 1, std::less()),
        feed_(sorter_, spec, census_, rejects, true) {
    spec.enlist(census_);
  }

  void add(const Records& records) override { feed_.add(records); }

  void finish() override {
    if (const auto complaint = census_.complaint()) throw parse::FormatError(*complaint);
    const std::array<std::uint32_t, 1> ranks{};
    sorter_.close(ranks, 1);
    sorter_.merge(ranks, {}).drain(true, [&](const Records& records) {
      if (stopping_) throw io::Cancelled();
      next_.add(records);
    });
  }

  std::size_t retained_bytes() const override {
    return sorter_.retained_bytes() + feed_.retained_bytes();
  }

 private:
  RecordSink& next_;
  const std::atomic<bool>& stopping_;
  Census census_;
  Sorter sorter_;
  SortFeed feed_;
};

}  // namespace

void SortFeed::add(const Records& records) {
  if (records.size() == 0) return;
  Sorter::Intake intake(sorter_);
  for (std::size_t index = 0; index < records.size(); ++index) {
    const std::string_view record = records[index];
    Origin origin = records.origins[index];
    key_.set_size(0);
    if (const std::string cause = keys_.append_key(record, key_); !cause.empty()) {
      rejects_.reject(origin, cause, record);
      continue;
    }
    if (!keeps_lines_) origin.line = 0;
    intake.add(key_.view(), {record.data(), record.size() + 1}, origin);
    ++taken_;
  }
}

std::unique_ptr<RecordSink> make_document_sort(RecordSink& next, RejectSink& rejects,
                                               SortContext& context, const KeySpec& spec) {
  return std::make_unique<DocumentSort>(next, rejects, context, spec);
}

}  // namespace sluice::pipeline
