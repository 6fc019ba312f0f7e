#pragma once

#include "engine/transfer/context.h"
#include "parse/file_walk.h"
#include "pipeline/local_input.h"

namespace sluice::engine {

// The bytes of a source file in order, less the layers that --decrypt and --decompress take off.
// An archive comes as one file after another.
class Inflow {
 public:
  // It lasts until the next is asked for.
  struct Piece {
    std::string_view bytes;
    std::string_view name;  // Below the directory that the source file would have gone to.
    bool starts = false;
    bool ends = false;  // Only once the file has passed its checks.
    bool is_of_member = false;
    std::exception_ptr fault = nullptr;  // It ends a member, and the others go on.
  };

  // `name` is what the file would be called with its layers on.
  Inflow(TransferContext& context, const io::FileEntry& file, std::string name);
  ~Inflow();

  // Starts fetching, and once the first bytes are there runs `reader`, which may call `next`.
  io::Async<> read_with(io::Semaphore& download_memory, std::function<io::Async<>()> reader);

  io::Async<std::optional<Piece>> next();

  // Frees the memory of reading. No `next` may follow.
  void release();

  // Permissions for what is made of a file, so that it is no more open than the file was.
  static mode_t mode_for(const TransferContext& context, const io::FileEntry& file);

 private:
  class HashedStream;

  void start_walk(parse::RandomAccess* ranges);
  void take_cut();

  TransferContext& context_;
  const io::FileEntry& file_;
  std::string name_;
  parse::ReadContext reading_;
  std::string stored_md5_;

  pipeline::LocalFile local_;
  std::uint64_t arrivals_ = 0;
  io::Signal arrived_;

  std::unique_ptr<parse::FileWalk> walk_;
  parse::PaddedBuffer buffer_;
  std::optional<parse::Cut> cut_;
  bool has_ended_ = false;
};

}  // namespace sluice::engine
