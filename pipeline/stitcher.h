#pragma once

#include <atomic>
#include <mutex>
#include <stdexcept>

#include "pipeline/chunk.h"
#include "pipeline/encoder.h"

namespace sluice::pipeline {

struct Tally {
  std::uint64_t lines = 0;
  std::uint64_t records = 0;
  std::uint64_t rejected = 0;
  std::uint64_t blank_lines = 0;
};

// What all the stitchers of a run share.
struct StitchContext {
  std::size_t max_record_bytes = 0;
  std::size_t batch_bytes = 0;
  std::mutex oversize_mutex{};  // Only one record at a time may take more than a batch.
  std::atomic<std::uint64_t> records_seen = 0;
};

// A section that stops short of the end of its file stopped in the middle of a record.
class MisplacedSplit : public std::runtime_error {
 public:
  MisplacedSplit() : std::runtime_error("a file was split inside a record") {}
};

// The one step that takes a file's chunks in order. It reads the record that straddles each pair,
// which tells it where the next record really starts. If that is where the chunk guessed, the
// chunk's records stand; if not, they are read again. Either way the result is that of reading the
// whole text in one piece.
class Stitcher {
 public:
  Stitcher(StitchContext& context, const parse::RecordReader& reader, Encoder& encoder,
           RejectSink& rejects, std::uint64_t lines_above)
      : context_(context),
        reader_(reader),
        encoder_(encoder),
        rejects_(rejects),
        tally_{lines_above} {}

  // Throws FormatError for a record past the size limit, and MisplacedSplit.
  void take(Chunk& chunk);

  const Tally& tally() const { return tally_; }
  std::size_t retained_bytes() const { return carry_.capacity() + encoder_.retained_bytes(); }

 private:
  void hold(std::string_view text);
  void read_carry();
  void read_rest(std::string_view text, parse::Batch& batch);
  void read_alone(std::string_view record);
  void finish(bool ends_file);
  void emit(const parse::Batch& batch);

  StitchContext& context_;
  const parse::RecordReader& reader_;
  Encoder& encoder_;
  RejectSink& rejects_;
  Tally tally_;
  parse::PaddedBuffer carry_;  // The start of a record that the last chunk did not finish.
  parse::ScanState state_;
};

}  // namespace sluice::pipeline
