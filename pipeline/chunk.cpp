#include "pipeline/chunk.h"

namespace sluice::pipeline {

void Chunk::read_ahead(const parse::RecordReader& reader) {
  batch.clear();
  read_from = sequence == 0 ? 0 : reader.guess_end(text.view());
  if (read_from)
    read_to = *read_from + reader.read(text.view().substr(*read_from), ends_file, batch);
}

ChunkPool::ChunkPool(std::size_t workers, std::size_t chunks_ahead, std::size_t text_bytes,
                     std::size_t batch_bytes)
    : text_bytes_(text_bytes),
      free_(workers + chunks_ahead),
      may_be_ahead_(static_cast<std::ptrdiff_t>(chunks_ahead)) {
  for (std::size_t index = 0; index < workers + chunks_ahead; ++index) {
    free_.push(chunks_.emplace_back(std::make_unique<Chunk>(text_bytes, batch_bytes)).get());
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
