#pragma once

#include "engine/transfer/copier.h"

namespace sluice::engine {

// A file of unknown size, written from start to end while its earlier blocks are on their way. If
// it is dropped before `finish`, nothing comes into view.
class Outflow : public std::enable_shared_from_this<Outflow> {
 public:
  // Blocks are sent as part of `tasks`. They are sized for sources of `source_bytes`.
  Outflow(TransferContext& context, Copier& copier, io::Placement placement, io::Tasks& tasks,
          std::uint64_t source_bytes);

  const io::Placement& placement() const { return placement_; }

  io::Async<> append(std::string_view bytes);

  // Lets other files have the memory that the last block does not fill. No `append` may follow.
  void end() { memory_.shrink_to(block_.size()); }
  io::Async<Copier::Outcome> finish();

 private:
  static io::Async<> send(std::shared_ptr<Outflow> self, std::uint64_t offset, std::string block,
                          io::Semaphore::Permit memory);

  TransferContext& context_;
  Copier& copier_;
  io::Placement placement_;
  io::Tasks& tasks_;
  std::unique_ptr<io::Assembly> assembly_;
  std::size_t block_bytes_;

  std::string block_;
  io::Semaphore::Permit memory_;
  std::uint64_t size_ = 0;
  std::size_t in_flight_ = 0;
  io::Signal sent_;
  std::exception_ptr error_;
};

}  // namespace sluice::engine
