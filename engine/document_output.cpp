#include "engine/document_output.h"

#include <limits>

#include "engine/sorted_export.h"
#include "parse/format_error.h"

namespace sluice::engine {
namespace {

pipeline::Records records_of(const parse::Batch& batch) {
  return {batch.text(), batch.ends(), batch.origins()};
}

}  // namespace

void shape_ahead(pipeline::Chunk& chunk, const Plan& plan) {
  chunk.shaped.next = 0;
  if (!chunk.shaper || !chunk.shaping || plan.shaping.needs_positions()) return;
  try {
    chunk.shaper->shape(records_of(chunk.batch), 0, *chunk.shaping, chunk.shaped);
  } catch (const parse::FormatError&) {
    // It comes up again in its turn, if the chunk's guess was right.
    chunk.shaped.next = 0;
  }
}

DocumentOutput::DocumentOutput(ExportContext& context, const pipeline::Chunk& first,
                               const Place& place, Draft& draft, RejectLog& rejects)
    : document_(first.cut.document),
      shaping_(first.shaping),
      source_(place.source),
      draft_(draft),
      rejects_(rejects),
      records_before_(draft.records_added()),
      pages_before_(draft.pages_added()),
      rejects_before_(rejects.count()),
      feed_(context.sorted != nullptr ? context.sorted->make_feed(rejects) : nullptr),
      stages_(context, feed_ ? static_cast<pipeline::RecordSink&>(*feed_) : draft, rejects),
      stitcher_(context.stitching, *document_, *this, place.lines_above) {
  if (feed_) {
    stages_.prepend_partition_check();
  } else {
    stages_.prepend_pages(place.identity, facts().etag, facts().source);
    stages_.prepend_limit(place.left_to_limit);
    stages_.prepend_groups();
    stages_.prepend_file_sort();
  }
  stages_.prepend_inference();
}

void DocumentOutput::take(pipeline::Chunk& chunk, bool is_cut_short) {
  chunk_ = &chunk;
  stitcher_.take(chunk);
  if (chunk.cut.ends_document) stitcher_.finish(is_cut_short);
  if (chunk.cut.ends_document || full_limiter() != nullptr) stages_.finish();
}

void DocumentOutput::add(parse::Batch& batch, const pipeline::Origin& above, bool was_read_ahead) {
  const auto place = [&, base = pipeline::Origin{source_, 1, above.line, above.number}](
                         std::span<pipeline::Origin> origins) {
    for (pipeline::Origin& origin : origins) origin.move_below(base);
  };
  place(batch.origins());
  const pipeline::Records records = records_of(batch);
  std::span<const parse::Reject> unread = batch.rejects();

  pipeline::Shaped spare;
  pipeline::Shaped& shaped = was_read_ahead ? chunk_->shaped : spare;
  if (shaped.next > 0) place(shaped.records.origins);
  if (!chunk_->shaper) stages_.add(records);
  for (std::size_t next = 0; chunk_->shaper && next < records.size(); next = shaped.next) {
    if (shaped.next == next) chunk_->shaper->shape(records, next, *shaping_, shaped);
    filtered_ += shaped.filtered;
    stages_.add(shaped.records.view());
    for (const auto& [index, cause, renamed] : shaped.rejects) {
      reject_unread(unread, above, records.origins[index].number);
      if (is_past_limit(records.origins[index].number)) break;
      rejects_.reject_as(records.origins[index], cause, records[index],
                         renamed.empty() ? records[index] : renamed.view());
    }
  }
  reject_unread(unread, above, std::numeric_limits<std::uint64_t>::max());
}

bool DocumentOutput::is_past_limit(std::uint64_t number) const {
  return full_limiter() != nullptr && number > full_limiter()->last_number();
}

void DocumentOutput::reject_unread(std::span<const parse::Reject>& rejects,
                                   const pipeline::Origin& above, std::uint64_t before_number) {
  for (; !rejects.empty() && above.number + rejects.front().number < before_number;
       rejects = rejects.subspan(1)) {
    const parse::Reject& row = rejects.front();
    if (is_past_limit(above.number + row.number)) continue;
    rejects_.reject_as({source_, 1, above.line + row.line, above.number + row.number}, row.cause,
                       row.raw, {});
  }
}

pipeline::Origin DocumentOutput::extent() const {
  const pipeline::Tally& tally = stitcher_.tally();
  return {.line = tally.lines, .number = tally.records + tally.rejected};
}

FileCounts DocumentOutput::counts() const {
  FileCounts counts{
      .records = feed_ ? feed_->records_taken() : draft_.records_added() - records_before_,
      .rejected = rejects_.count() - rejects_before_,
      .filtered = filtered_,
      .notes = stitcher_.tally().notes,
      .groups = stages_.groups(),
      .pages = draft_.pages_added() - pages_before_};
  // What a stage still holds, if the document was not read to its end.
  counts.withheld = extent().number - counts.records - counts.rejected - counts.filtered;
  return counts;
}

std::size_t DocumentOutput::retained_bytes() const {
  return stitcher_.retained_bytes() + stages_.retained_bytes() +
         (feed_ ? feed_->retained_bytes() : 0);
}

}  // namespace sluice::engine
