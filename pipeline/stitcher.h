#pragma once

#include <atomic>
#include <mutex>
#include <stdexcept>

#include "pipeline/chunk.h"
#include "pipeline/sinks.h"

namespace sluice::pipeline {

struct Tally {
  std::uint64_t lines = 0;
  std::uint64_t records = 0;
  std::uint64_t rejected = 0;
  parse::Notes notes{};
};

// What all the stitchers of a run share.
struct StitchContext {
  std::size_t max_record_bytes = 0;
  std::size_t batch_bytes = 0;
  bool tracks_origins = false;
  std::mutex oversize_mutex{};  // Only one record at a time may take more than a batch.
  std::atomic<std::uint64_t> records_seen = 0;
};

// A section that stops short of the end of its file stopped in the middle of a record.
class MisplacedSplit : public std::runtime_error {
 public:
  MisplacedSplit() : std::runtime_error("a file was split inside a record") {}
};

// The one step that takes a document's chunks in order. Of text, it reads the record that straddles
// each pair, which tells it where the next record really starts. If that is where the chunk
// guessed, the chunk's records stand; if not, they are read again. Either way the result is that of
// reading the whole text at once. Of a piece, it reads what did not fit the chunk's batch.
class Stitcher {
 public:
  Stitcher(StitchContext& context, const parse::Document& document, BatchSink& sink,
           std::uint64_t lines_above)
      : context_(context), document_(document), sink_(sink), tally_{lines_above} {}

  // Throws FormatError.
  void take(Chunk& chunk);

  // After the last chunk, which `is_cut_short` if it ends a section and not the document. Throws
  // MisplacedSplit.
  void finish(bool is_cut_short);

  const Tally& tally() const { return tally_; }
  std::size_t retained_bytes() const { return carry_.capacity(); }

 private:
  const parse::RecordReader& reader() const { return *document_.reader; }

  void take_text(Chunk& chunk);
  void hold(std::string_view text);
  void read_carry();
  void read_rest(std::string_view text, parse::Batch& batch);
  void read_alone(std::string_view record);

  void take_piece(Chunk& chunk);
  bool read_oversize(parse::Piece& piece);

  [[noreturn]] void refuse_long_record(std::uint64_t line, std::string_view hint) const;
  parse::Batch make_batch(std::size_t text_capacity) const;
  void emit(parse::Batch& batch, bool was_read_ahead = false);

  StitchContext& context_;
  const parse::Document& document_;
  BatchSink& sink_;
  Tally tally_;
  parse::PaddedBuffer carry_;  // The start of a record that the last chunk did not finish.
  parse::ScanState state_;
};

}  // namespace sluice::pipeline
