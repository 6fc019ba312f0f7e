#include "tests/support/reading.h"

#include <gtest/gtest.h>

#include "parse/format_error.h"
#include "parse/simd/instruction_set.h"
#include "pipeline/stitcher.h"

namespace sluice::test {
namespace {

// Takes a file's chunks as the engine does, except that a failed member fails the file.
class Collector final : private pipeline::BatchSink {
 public:
  explicit Collector(const How& how)
      : how_(how), context_{how.limits.max_record_bytes, how.batch_bytes} {}

  void take(pipeline::Chunk& chunk) {
    const parse::Cut& cut = chunk.cut;
    if (cut.fault) std::rethrow_exception(cut.fault);
    if (!cut.document) return;
    const parse::Document& document = *cut.document;
    if (!stitcher_) {
      stitcher_.emplace(context_, document, static_cast<BatchSink&>(*this),
                        document.lines_above_body);
      first_record_ = reading.records.size();
    }
    stitcher_->take(chunk);
    if (!cut.ends_document) return;

    stitcher_->finish(false);
    const pipeline::Tally& tally = stitcher_->tally();
    EXPECT_EQ(reading.records.size() - first_record_, tally.records);
    reading.lines += tally.lines;
    reading.blank_lines += tally.notes.blank_lines;
    reading.notes += tally.notes;
    reading.title_lines += document.lines_skipped_as_title();
    if (!document.member.empty()) reading.members.push_back(document.member);
    if (how_.description != nullptr && document.pieces)
      document.pieces->describe(*how_.description);
    stitcher_.reset();
  }

  Reading reading;

 private:
  void add(parse::Batch& batch, const parse::Origin& above, bool /*was_read_ahead*/) override {
    for (std::string& line : split_lines(batch.text())) reading.records.push_back(std::move(line));
    for (const parse::Reject& row : batch.rejects())
      reading.rejects.push_back({above.line + row.line, row.cause, row.raw});
  }

  const How& how_;
  pipeline::StitchContext context_;
  std::optional<pipeline::Stitcher> stitcher_;
  std::size_t first_record_ = 0;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Reading& reading) {
  out << testing::PrintToString(reading.records) << ", " << reading.lines << " lines, "
      << reading.blank_lines << " blank";
  for (const Rejected& reject : reading.rejects)
    out << ", line " << reject.line << ": " << reject.cause;
  return out;
}

Reading read_text(std::string_view stored, const How& how) {
  MemoryBytes bytes(stored, how.arrival_bytes, how.requests);
  const parse::ReadContext context{how.options, how.limits,
                                   [] { return std::make_unique<MemoryBytes>(); }};
  parse::FileWalk walk(parse::FileWalk::Source::of(how.name, bytes), context, {});
  Collector collector(how);
  pipeline::Chunk chunk(how.chunk_bytes, how.batch_bytes);
  for (bool is_last = false; !is_last; chunk.let_go()) {
    std::optional<parse::Cut> cut =
        walk.next({chunk.text.data(), how.chunk_bytes}, how.chunk_bytes);
    if (!cut) continue;
    chunk.cut = std::move(*cut);
    chunk.text.set_size(chunk.cut.text_bytes);
    // What lies past the text must not matter, so it is made to look as if it did.
    std::string_view("\n\",\r\n\\\"}]\n")
        .copy(chunk.text.data() + chunk.text.size(), parse::padding);
    chunk.read_ahead();
    collector.take(chunk);
    is_last = chunk.cut.ends_walk;
  }
  return collector.reading;
}

std::string refusal_of(std::string_view stored, const How& how) {
  try {
    return "not refused: " + testing::PrintToString(read_text(stored, how).records.size());
  } catch (const parse::FormatError& error) {
    return error.what();
  }
}

void for_each_instruction_set(const std::function<void()>& check) {
  const int best = static_cast<int>(parse::instruction_set());
  // The best comes last, and so stays in force.
  for (int level = 0; level <= best; ++level) {
    SCOPED_TRACE("instruction set " + std::to_string(level));
    parse::limit_instruction_set(static_cast<parse::InstructionSet>(level));
    check();
  }
}

void expect_same_at_every_chunk_size(std::string_view text, How how) {
  how.options.kernel = parse::Kernel::scalar;
  how.chunk_bytes = text.size() + 1;
  how.batch_bytes = 64 << 10;
  const Reading reference = read_text(text, how);
  how.options.kernel = parse::Kernel::vector;
  for (how.chunk_bytes = 1; how.chunk_bytes <= text.size(); ++how.chunk_bytes) {
    // Some batches are so small that they fill, or cannot hold even one record.
    how.batch_bytes = how.chunk_bytes % 3 == 0 ? 40 + how.chunk_bytes : 16 << 10;
    ASSERT_EQ(read_text(text, how), reference)
        << "in chunks of " << how.chunk_bytes << ": " << testing::PrintToString(text);
  }
}

}  // namespace sluice::test
