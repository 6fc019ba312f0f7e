#include "tests/support/reading.h"

#include <gtest/gtest.h>

#include "parse/avro/reader.h"
#include "parse/edi/reader.h"
#include "parse/fiber.h"
#include "parse/format_error.h"
#include "parse/parquet/reader.h"
#include "parse/simd/instruction_set.h"
#include "parse/text_file.h"
#include "parse/xlsx/reader.h"
#include "parse/xml/reader.h"
#include "pipeline/stitcher.h"

namespace sluice::test {
namespace {

class Arriving final : public parse::ByteSource {
 public:
  Arriving(std::string_view bytes, std::size_t step) : rest_(bytes), step_(step) {}

  parse::Pulled read(std::span<char> into) override {
    const std::size_t size =
        rest_.copy(into.data(), step_ == 0 ? into.size() : std::min(step_, into.size()));
    rest_.remove_prefix(size);
    return {size, rest_.empty()};
  }

 private:
  std::string_view rest_;
  std::size_t step_;
};

struct Collector final : pipeline::TextSink, pipeline::RejectSink {
  void write(std::string_view lines) override { text += lines; }
  void reject(std::uint64_t line, std::string_view cause, std::string_view raw) override {
    reading.rejects.push_back({line, std::string(cause), std::string(raw)});
  }

  std::string text;
  Reading reading;
};

Reading read_pieces(std::string_view stored, const How& how) {
  using namespace parse;
  MemoryBytes bytes(stored, how.arrival_bytes, how.requests);
  const ReadContext context{how.options, how.limits,
                            [] { return std::make_unique<MemoryBytes>(); }};
  std::optional<zip::Archive> archive;
  std::unique_ptr<PieceSource> source;
  std::vector<std::unique_ptr<Piece>> pieces;
  Reading reading;
  Fiber walk([&] {
    const FileType type = *how.options.type;
    auto input = std::make_unique<Lookahead>(stream_of(bytes, {0, bytes.size()}));
    if (type == FileType::xlsx)
      source = xlsx::open(archive.emplace(bytes, how.limits), context);
    else if (type == FileType::parquet)
      source = parquet::open(bytes, context);
    else if (type == FileType::avro)
      source = avro::open(std::move(input), context);
    else if (type == FileType::xml)
      source = xml::open(open_text(std::move(input), how.options.encoding), context);
    else
      source = edi::open(open_text(std::move(input), how.options.encoding), type, context);
    while (auto piece = source->next(how.chunk_bytes)) pieces.push_back(std::move(piece));
  });
  std::exception_ptr error;
  try {
    while (!walk.resume()) {
    }
  } catch (const FormatError&) {
    error = std::current_exception();
  }
  for (const auto& piece : pieces) {
    std::size_t capacity = how.batch_bytes;
    for (bool done = false; !done;) {
      Batch batch(capacity);
      done = piece->read(batch);
      const bool is_stuck = !done && batch.ends().empty() && batch.rejects().empty();
      if (is_stuck && capacity > 8 * how.limits.max_record_bytes && capacity > how.batch_bytes) {
        throw FormatError("line " + std::to_string(piece->line()) +
                          ": the record is longer than the limit");
      }
      capacity = is_stuck ? 4 * capacity : how.batch_bytes;
      std::size_t begin = 0;
      for (const std::size_t end : batch.ends()) {
        EXPECT_EQ(batch.text().find('\n', begin), end - 1);
        reading.records.emplace_back(batch.text().substr(begin, end - begin - 1));
        begin = end;
      }
      for (const Reject& reject : batch.rejects())
        reading.rejects.push_back({reject.line, reject.cause, reject.raw});
      reading.blank_lines += batch.blank_lines();
    }
  }
  if (error) std::rethrow_exception(error);
  reading.title_lines = source->title_lines();
  if (how.description != nullptr) source->describe(*how.description);
  return reading;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Reading& reading) {
  out << testing::PrintToString(reading.records) << ", " << reading.lines << " lines, "
      << reading.blank_lines << " blank";
  for (const Rejected& reject : reading.rejects)
    out << ", line " << reject.line << ": " << reject.cause;
  return out;
}

Reading read_text(std::string_view stored, const How& how) {
  if (how.options.type > parse::FileType::jsonl) return read_pieces(stored, how);
  parse::TextFile file(how.name, std::make_unique<Arriving>(stored, how.arrival_bytes), how.options,
                       how.limits);
  std::optional<parse::Opening> opening;
  while (!opening) opening = file.open();

  Collector collector;
  const auto encoder = pipeline::make_line_encoder(collector);
  pipeline::StitchContext context{how.limits.max_record_bytes, how.batch_bytes};
  pipeline::Stitcher stitcher(context, *opening->reader, *encoder, collector,
                              opening->lines_above_body);
  pipeline::Chunk chunk(how.chunk_bytes, how.batch_bytes);
  while (!chunk.is_last) {
    const parse::Pulled pulled = file.read({chunk.text.data(), how.chunk_bytes});
    if (pulled.size == 0 && !pulled.ended) continue;
    chunk.text.set_size(pulled.size);
    // What lies past the text must not matter, so it is made to look as if it did.
    std::string_view("\n\",\r\n\\\"}]\n").copy(chunk.text.data() + pulled.size, parse::padding);
    chunk.is_last = chunk.ends_file = pulled.ended;
    chunk.read_ahead(*opening->reader);
    stitcher.take(chunk);
    ++chunk.sequence;
  }

  Reading& reading = collector.reading;
  reading.records = split_lines(collector.text);
  EXPECT_EQ(reading.records.size(), stitcher.tally().records);
  reading.lines = stitcher.tally().lines;
  reading.blank_lines = stitcher.tally().blank_lines;
  reading.title_lines = opening->title_lines;
  return reading;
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
