#pragma once

#include "engine/transfer/copier.h"
#include "engine/transfer/layout.h"

namespace sluice::engine {

// Copies what has to be read in order: files that are decrypted or decompressed, and pipes.
class Unpacker {
 public:
  Unpacker(TransferContext& context, Copier& copier, Layout& layout);

  // Never `taken`, which it throws. With --delete-source, all that it wrote is durable by the end.
  io::Async<Copier::Outcome> unpack(const io::FileEntry& file);

  void cancel();

 private:
  class Unpacking;

  TransferContext& context_;
  Copier& copier_;
  Layout& layout_;
  io::Semaphore download_memory_;
  io::Semaphore decoders_;
};

// What a stamp says of the layers that were taken off.
std::string treatment_of(const CopyOptions& options);

}  // namespace sluice::engine
