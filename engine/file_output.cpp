#include "engine/file_output.h"

#include <utility>

#include <fmt/core.h>

#include "engine/sorted_export.h"
#include "parse/format_error.h"

namespace sluice::engine {
namespace {

constexpr std::uint64_t large_file_bytes = 8 << 20;

}  // namespace

FileOutput::FileOutput(ExportContext& context, const SourceFile& file, bool is_first_section)
    : draft(context.destination,
            !is_first_section || file.entry.size >= large_file_bytes || file.entry.is_stream),
      rejects(context, draft,
              [this](const pipeline::Origin&) -> const auto& { return document_.value().facts(); }),
      context_(context),
      file_(file),
      is_first_section_(is_first_section) {}

void FileOutput::label(pipeline::Chunk& chunk) {
  const std::shared_ptr<const parse::Document>& document = chunk.cut.document;
  if (!document) return;
  if (labelled_.owner_before(document) || document.owner_before(labelled_)) {
    const io::FileEntry& entry = file_.entry;
    parse::templates::FileFacts facts{parse::name_within(file_.name, document->member),
                                      entry.path,
                                      document->member,
                                      entry.etag,
                                      entry.size,
                                      std::nullopt};
    if (entry.modified) facts.modified = {*entry.modified};
    labelled_ = document;
    label_ = std::make_shared<pipeline::DocumentShaping>(context_.plan.shaping, std::move(facts),
                                                         document->has_fixed_columns);
  }
  chunk.shaping = label_;
}

void FileOutput::take(pipeline::Chunk& chunk, bool is_cut_short) {
  if (is_at_limit) return;
  chunk.cut.member ? take_from_member(chunk) : take_from_document(chunk, is_cut_short);
  if (chunk.cut.ends_walk || is_at_limit) draft.finish();
}

void FileOutput::take_from_member(pipeline::Chunk& chunk) {
  const parse::Cut& cut = chunk.cut;
  if (!checkpoint_)
    checkpoint_ = {draft.mark(), counts, rejects.first.size(), sorted_sources.size()};
  try {
    if (!cut.member->is_abandoned) take_from_document(chunk, false);
  } catch (const parse::FormatError& fault) {
    fail_member(
        *cut.member,
        parse::name_within(file_.name, cut.document ? cut.document->member : cut.member->name),
        fault.what());
  }
  if (!cut.ends_member && !is_at_limit) return;
  if (!cut.member->is_abandoned) ++counts.members;
  checkpoint_.reset();
  documents_in_member_ = 0;
}

void FileOutput::take_from_document(pipeline::Chunk& chunk, bool is_cut_short) {
  const parse::Cut& cut = chunk.cut;
  if (cut.fault) std::rethrow_exception(cut.fault);
  if (!cut.document) return;
  if (!document_) begin_document(chunk);
  document_.value().take(chunk, is_cut_short);
  if (const pipeline::Limiter* const limiter = document_.value().full_limiter()) {
    is_cut_by_limit =
        limiter->has_dropped() || !cut.ends_walk || document_.value().counts().withheld > 0;
    is_at_limit = true;
  } else if (!cut.ends_document) {
    return;
  }

  if (is_first_section_ && !is_cut_short && document_.value().extent().number == 0)
    ++counts.without_records;
  if (const std::uint64_t title_lines =
          is_first_section_ ? cut.document->lines_skipped_as_title() : 0) {
    counts.title_lines += title_lines;
    context_.ledger.update([&](Summary& summary) {
      if (summary.first_file_with_title.empty())
        summary.first_file_with_title = chunk.shaping->facts.source;
    });
  }
  end_document();
}

void FileOutput::begin_document(const pipeline::Chunk& chunk) {
  const parse::Cut& cut = chunk.cut;
  DocumentOutput::Place place{file_.identity,
                              is_first_section_ ? cut.document->lines_above_body : 0};
  if (context_.plan.has_limit) place.left_to_limit = context_.left_to_limit() - counted_to_limit();
  if (cut.member)
    place.identity += fmt::format("!/{}/{}", cut.member->index, documents_in_member_++);
  if (context_.sorted != nullptr) {
    place.source = sorted_sources.emplace_back(
        context_.sorted->add_source(chunk.shaping->facts, place.identity));
  }
  document_.emplace(context_, chunk, place, draft, rejects);
}

void FileOutput::end_document() {
  if (!document_) return;
  extent = document_->extent();
  counts += document_->counts();
  document_.reset();
}

std::size_t FileOutput::retained_bytes() const {
  return draft.retained_bytes() + (document_ ? document_->retained_bytes() : 0);
}

void FileOutput::close() {
  end_document();
  checkpoint_.reset();
  counts.bytes_written = draft.bytes_written();
}

void FileOutput::fail_member(parse::Member& member, const std::string& name, std::string cause) {
  member.is_abandoned = true;
  failed_members.push_back(member.index);
  context_.ledger.fail_member({name, std::nullopt, std::move(cause)});
  if (failed_members.size() > max_failed_members) {
    throw parse::FormatError(fmt::format(
        "more than {} of its members fail; put that right, and run again", max_failed_members));
  }
  end_document();
  const Checkpoint& before = checkpoint_.value();
  draft.roll_back_to(before.mark);
  sorted_sources.resize(before.sorted_sources);
  if (draft.rejects) {
    // They are found again when the member is.
    context_.ledger.count_errors(
        -static_cast<std::int64_t>(counts.rejected - before.counts.rejected));
    counts.rejected = before.counts.rejected;
    rejects.first.resize(before.first_rejects);
  }
  if (context_.holds_back()) {
    counts.withhold(counts.records - before.counts.records);
    const FileCounts now = std::exchange(counts, before.counts);
    counts.rejected = now.rejected;
    counts.withheld = now.withheld;
  }
}

}  // namespace sluice::engine
