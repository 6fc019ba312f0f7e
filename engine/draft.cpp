#include "engine/draft.h"

#include <utility>

#include "engine/destination.h"

namespace sluice::engine {

Draft::Draft(Destination& destination, bool is_large)
    : destination_(destination), is_large_(is_large) {
  if (destination.state_) rejects.emplace(destination.state_->staging());
  if (destination.stream_) stream_.emplace(*destination.stream_);
}

void Draft::add(const pipeline::Records& records) {
  if (records.text.empty()) return;
  if (destination_.endpoint_) {
    if (!series_) series_ = destination_.endpoint_->begin_series();
    for (std::size_t index = 0; index < records.size(); ++index) {
      series_->post(records[index], records.origins[index].records);
      records_added_ += records.origins[index].records;
      ++pages_added_;
      bytes_written_ += records[index].size();
    }
    return;
  }
  if (destination_.is_staged()) {
    writer().add(records);
  } else if (stream_) {
    stream_->add(records);
  } else {
    bytes_written_ += records.text.size();
  }
  records_added_ += count_records(records);
  if (destination_.plan_.format == OutputFormat::pages) pages_added_ += records.size();
}

// Borrowed only now, so that a file which is still downloading holds nothing.
pipeline::PartWriter& Draft::writer() {
  if (!bundle_) {
    std::unique_ptr<Bundle> bundle =
        is_large_ ? std::make_unique<Bundle>() : destination_.committer_.value().borrow();
    if (!bundle->writer) bundle->writer = destination_.format_->make_writer();
    undo_ = bundle->writer->mark();
    bundle_ = std::move(bundle);
  }
  return *bundle_->writer;
}

void Draft::finish() {
  if (!is_large_ || !bundle_ || !destination_.seals_on_workers()) return;
  undo_ = nullptr;
  bundle_->seal();
}

std::size_t Draft::retained_bytes() const {
  if (stream_) return stream_->retained_bytes();
  return bundle_ && bundle_->writer ? bundle_->writer->retained_bytes() : 0;
}

Draft::Mark Draft::mark() {
  return {bundle_ ? bundle_->writer->mark() : nullptr, rejects ? rejects->size() : 0};
}

void Draft::roll_back_to(const Mark& mark) {
  if (rejects) rejects->roll_back_to(mark.reject_bytes);
  if (bundle_) (mark.parts ? mark.parts : undo_)();
}

void Draft::take_back() {
  if (undo_) std::exchange(undo_, nullptr)();
  for (const pipeline::Part& part : std::exchange(bundle_->parts, {}))
    std::filesystem::remove(part.path);
}

}  // namespace sluice::engine
