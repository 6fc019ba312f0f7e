#include "engine/file_output.h"

#include <fmt/core.h>

#include "engine/fingerprint.h"
#include "parse/format_error.h"

namespace sluice::engine {
namespace {

constexpr std::uint64_t large_file_bytes = 8 << 20;

}  // namespace

FileOutput::FileOutput(ExportContext& context, const SourceFile& file, bool is_first_section)
    : draft(context.destination,
            !is_first_section || file.entry.size >= large_file_bytes || file.entry.is_stream),
      context_(context),
      file_(file),
      is_first_section_(is_first_section) {}

void FileOutput::take(pipeline::Chunk& chunk, bool is_cut_short) {
  const parse::Cut& cut = chunk.cut;
  if (!cut.member) return take_from_document(chunk, is_cut_short);

  if (!checkpoint_) checkpoint_ = {draft.mark(), counts, first_rejects.size()};
  try {
    if (!cut.member->is_abandoned) take_from_document(chunk, false);
  } catch (const parse::FormatError& fault) {
    fail_member(*cut.member, name_of(cut.document ? cut.document->member : cut.member->name),
                fault.what());
  }
  if (!cut.ends_member) return;
  if (!cut.member->is_abandoned) ++counts.members;
  checkpoint_.reset();
  documents_in_member_ = 0;
}

void FileOutput::take_from_document(pipeline::Chunk& chunk, bool is_cut_short) {
  const parse::Cut& cut = chunk.cut;
  if (cut.fault) std::rethrow_exception(cut.fault);
  if (!cut.document) return;
  if (!document_) begin_document(cut);
  stitcher_.value().take(chunk);
  if (!cut.ends_document) return;

  stitcher_.value().finish(is_cut_short);
  const pipeline::Tally& tally = stitcher_.value().tally();
  if (is_first_section_ && !is_cut_short && tally.records + tally.rejected == 0)
    ++counts.without_records;
  if (const std::uint64_t title_lines =
          is_first_section_ ? document_->lines_skipped_as_title() : 0) {
    counts.title_lines += title_lines;
    context_.ledger.update([&](Summary& summary) {
      if (summary.first_file_with_title.empty()) summary.first_file_with_title = name_;
    });
  }
  end_document();
}

void FileOutput::begin_document(const parse::Cut& cut) {
  document_ = cut.document;
  name_ = name_of(document_->member);
  if (context_.options.format == OutputFormat::jsonl) {
    encoder_ = pipeline::make_line_encoder(draft);
  } else {
    const std::string place =
        cut.member ? fmt::format("!/{}/{}", cut.member->index, documents_in_member_++) : "";
    encoder_ = pipeline::make_page_encoder(
        draft, {fingerprint({file_.identity + place, file_.entry.etag, context_.settings_id}).hex(),
                name_, context_.options.page_size});
  }
  stitcher_.emplace(context_.stitching, *document_, *encoder_, static_cast<RejectSink&>(*this),
                    is_first_section_ ? document_->lines_above_body : 0);
}

void FileOutput::end_document() {
  if (!stitcher_) return;
  const pipeline::Tally& tally = stitcher_->tally();
  lines = tally.lines;
  counts += {.records = tally.records,
             .rejected = tally.rejected,
             .notes = tally.notes,
             .pages = encoder_->pages()};
  stitcher_.reset();
  encoder_.reset();
  document_.reset();
}

void FileOutput::close() {
  end_document();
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
  if (draft.rejects) {
    // They are found again when the member is.
    context_.ledger.count_errors(
        -static_cast<std::int64_t>(counts.rejected - before.counts.rejected));
    counts.rejected = before.counts.rejected;
    first_rejects.resize(before.first_rejects);
  }
  if (context_.destination.is_staged()) {
    const std::uint64_t withheld = counts.records - before.counts.records;
    counts = before.counts;
    counts.withheld += withheld;
  }
}

std::string FileOutput::name_of(const std::string& member) const {
  return member.empty() ? file_.name
                        : fmt::format("{}{}{}", file_.name, parse::member_separator, member);
}

void FileOutput::reject(std::uint64_t line, std::string_view cause, std::string_view raw) {
  Ledger& ledger = context_.ledger;
  if (!draft.rejects) {
    ledger.report({name_, line, std::string(cause), std::string(raw)});
  } else {
    draft.rejects->add(name_, line, cause, raw);
    if (first_rejects.size() < max_rejects_reported) {
      first_rejects.push_back({name_, line, std::string(cause)});
    }
  }
  ledger.count_errors(1);
  if (ledger.stopping()) throw io::Cancelled();
}

}  // namespace sluice::engine
