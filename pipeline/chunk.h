#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include <boost/lockfree/stack.hpp>

#include "parse/file_walk.h"
#include "pipeline/shape/shaper.h"

namespace sluice::pipeline {

// One cut of a file and the records read from it. The cut is a piece, or a run of text that has no
// regard for records and is read on a guess.
struct Chunk {
  Chunk(std::size_t text_bytes, std::size_t batch_bytes) : batch(batch_bytes) {
    text.reserve(text_bytes);
  }

  // Takes the walk's next cut, with at most `text_bytes` of text. Returns false if starved.
  bool fill(parse::FileWalk& walk, std::size_t text_bytes);

  // Reads the piece, or the text from where its first whole record probably starts. Needs no other
  // chunk, so any worker can do it at any time; the Stitcher checks the guess.
  void read_ahead();

  // Frees what the cut holds of its file.
  void let_go();

  parse::Cut cut;
  parse::PaddedBuffer text;
  std::exception_ptr error;  // Ends the lane, where `cut.fault` may end only a member.

  parse::Batch batch;
  std::optional<std::size_t> read_from;
  std::size_t read_to = 0;
  bool is_piece_read = false;

  std::shared_ptr<const DocumentShaping> shaping;  // Of `cut.document`.

  // Only where records are shaped. `shaped` is of `batch`, as far as that could be done ahead.
  std::optional<Shaper> shaper;
  Shaped shaped;
};

// A fixed set of chunks: one for each worker, and some that may wait for their turn. The chunk
// whose turn it is never waits, so a worker can always get one and no file can hold up another.
class ChunkPool {
 public:
  ChunkPool(std::size_t workers, std::size_t chunks_ahead, std::size_t text_bytes,
            std::size_t batch_bytes, const std::function<void(Chunk&)>& equip);

  std::size_t text_bytes() const { return text_bytes_; }

  // A chunk that is `ahead` of its turn is refused when there are too many such.
  Chunk* take(bool ahead);
  void give_back(Chunk& chunk, bool was_ahead);

 private:
  std::size_t text_bytes_;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  boost::lockfree::stack<Chunk*> free_;  // A stack, so that the chunks in use are the warm ones.
  std::atomic<std::ptrdiff_t> may_be_ahead_;
};

}  // namespace sluice::pipeline
