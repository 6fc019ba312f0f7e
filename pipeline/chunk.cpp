#include "pipeline/chunk.h"

#include "parse/format_error.h"

namespace sluice::pipeline {

bool Chunk::fill(parse::FileWalk& walk, std::size_t text_bytes) {
  // Records grow about twofold as JSON, so pieces of this size weigh as much as text does.
  std::optional<parse::Cut> next = walk.next({text.data(), text_bytes}, 2 * text.capacity());
  if (!next) return false;
  cut = std::move(*next);
  text.set_size(cut.text_bytes);
  return true;
}

void Chunk::read_ahead() {
  batch.clear();
  read_from.reset();
  if (!cut.document || (cut.member && cut.member->is_abandoned)) return;
  try {
    if (const auto& reader = cut.document->reader) {
      read_from = cut.starts_text ? 0 : reader->guess_end(text.view());
      // The last record is left to the Stitcher, which knows whether the file ends here.
      if (read_from)
        read_to = *read_from + reader->read(text.view().substr(*read_from), false, batch);
    } else {
      is_piece_read = !cut.piece || cut.piece->read(batch);
    }
  } catch (const parse::FormatError&) {
    cut.fault = std::current_exception();
  }
}

void Chunk::let_go() {
  // First, since a piece may use its document to the last.
  cut.piece = nullptr;
  cut = {};
  shaping.reset();
}

ChunkPool::ChunkPool(std::size_t workers, std::size_t chunks_ahead, std::size_t text_bytes,
                     std::size_t batch_bytes, const std::function<void(Chunk&)>& equip)
    : text_bytes_(text_bytes),
      free_(workers + chunks_ahead),
      may_be_ahead_(static_cast<std::ptrdiff_t>(chunks_ahead)) {
  for (std::size_t index = 0; index < workers + chunks_ahead; ++index) {
    free_.push(chunks_.emplace_back(std::make_unique<Chunk>(text_bytes, batch_bytes)).get());
    equip(*chunks_.back());
  }
}

Chunk* ChunkPool::take(bool ahead) {
  if (ahead && may_be_ahead_.fetch_sub(1) <= 0) {
    ++may_be_ahead_;
    return nullptr;
  }
  Chunk* chunk = nullptr;
  free_.pop(chunk);
  return chunk;
}

void ChunkPool::give_back(Chunk& chunk, bool was_ahead) {
  chunk.error = nullptr;
  free_.push(&chunk);
  if (was_ahead) ++may_be_ahead_;
}

}  // namespace sluice::pipeline
