#pragma once

#include "parse/file_walk.h"

namespace sluice::parse::jsonl {

// Cuts JSON Lines as they arrive. A FileWalk would first wait for enough to tell the type by.
class LineStream {
 public:
  // A read of `input` waits for some bytes, and need not fill its span.
  LineStream(std::unique_ptr<ByteSource> input, const ReadOptions& options);

  // Waits for text or for the end. Throws FormatError.
  Cut next(std::span<char> room);

 private:
  std::unique_ptr<Lookahead> input_;
  std::string encoding_;
  std::shared_ptr<Document> document_;
  bool has_started_ = false;
};

}  // namespace sluice::parse::jsonl
