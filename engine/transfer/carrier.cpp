#include "engine/transfer/carrier.h"

#include "engine/transfer/stored_file.h"
#include "engine/transfer/turns.h"
#include "io/md5.h"

namespace sluice::engine {
namespace {

constexpr std::size_t parallel_pieces = 32;
// The kernel takes the writes to one file in turn.
constexpr std::size_t parallel_local_pieces = 1;
// Hashing this much takes less than handing it to another thread.
constexpr std::size_t inline_hash_bytes = 16 << 10;

class Carrier {
 public:
  Carrier(TransferContext& context, const io::FileEntry& file, io::Target& target,
          io::Placement placement)
      : context_(context),
        source_(context, context.source, file),
        writer_(*target.writer),
        goes_to_lake_(target.store->is_lake()),
        placement_(std::move(placement)),
        size_(file.size),
        turns_(context.loop) {}

  io::Async<bool> run() {
    const std::size_t block_bytes = context_.budget.range_bytes;
    if (size_ <= (goes_to_lake_ ? block_bytes : std::min(block_bytes, io::Content::piece_bytes)))
      return carry_whole();
    return carry_in_pieces();
  }

 private:
  io::Async<bool> carry_whole() {
    const io::Semaphore::Permit memory = co_await context_.buffers.acquire(size_);
    const auto bytes = std::make_unique_for_overwrite<char[]>(size_);
    const std::span<char> room(bytes.get(), size_);
    co_await source_.read(0, room);
    const io::Content content(std::string_view(room.data(), room.size()));
    co_await hash(0, content);
    begin();
    const bool is_written = co_await commit(content);
    context_.bytes_read += size_;
    co_return is_written;
  }

  io::Async<bool> carry_in_pieces() {
    if (source_.is_local()) local_source_ = co_await source_.open();
    if (!source_.is_local() && !goes_to_lake_)
      download_ = std::make_unique<io::Fetchers::Download>(context_.fetchers, source_.entry());
    begin();
    local_target_ = co_await assembly_->open();
    const bool is_relayed = !source_.is_local() && goes_to_lake_;
    const io::Pieces pieces(size_, is_relayed ? context_.budget.range_bytes : context_.piece_bytes);
    const std::size_t width =
        source_.is_local() && !goes_to_lake_ ? parallel_local_pieces : parallel_pieces;
    co_await io::for_each_index(context_.loop, pieces.count, width, [&](std::size_t index) {
      return turns_.guard(carry_piece(index, pieces.offset_of(index), pieces.size_of(index)));
    });
    download_ = nullptr;
    if (source_.is_local()) source_.require_same_version();
    co_return co_await commit(io::Content());
  }

  io::Async<> carry_piece(std::size_t index, std::uint64_t offset, std::size_t size) {
    context_.heed_stop();
    if (source_.is_local()) {
      co_await assembly_->put(offset, local_source_.slice(offset, size));
    } else if (local_target_ != nullptr) {
      co_await source_.download_to(*download_, *local_target_, offset, size);
      if (!source_.stored_md5().empty())
        co_await hash(index, io::Content(*local_target_, offset, size));
    } else {
      const io::Semaphore::Permit memory = co_await context_.buffers.acquire(size);
      std::string bytes(size, '\0');
      co_await source_.read(offset, bytes);
      co_await hash(index, io::Content(bytes));
      co_await assembly_->put(offset, io::Content(bytes));
    }
    context_.bytes_read += size;
  }

  io::Async<> hash(std::size_t index, io::Content content) {
    if (source_.stored_md5().empty()) co_return;
    const bool has_turn = co_await turns_.wait_for(index);
    if (!has_turn) co_return;
    if (!md5_) md5_.emplace();
    io::Md5& sum = *md5_;
    if (content.size() <= inline_hash_bytes) {
      sum.add(content);
    } else {
      co_await context_.background.run([&] { sum.add(content); });
    }
    turns_.pass_on();
  }

  void begin() {
    placement_.mode = source_.mode();
    assembly_ = writer_.begin(std::move(placement_));
  }

  io::Async<bool> commit(io::Content tail) {
    if (md5_) {
      md5_->require(source_.stored_md5());
      context_.ledger.update([](Summary& summary) { ++summary.copies.md5_checked; });
    }
    return assembly_->commit(size_, tail);
  }

  TransferContext& context_;
  StoredFile source_;
  io::Writer& writer_;
  bool goes_to_lake_;
  io::Placement placement_;
  std::uint64_t size_;
  std::unique_ptr<io::Assembly> assembly_;
  io::Content local_source_;
  const io::File* local_target_ = nullptr;
  std::unique_ptr<io::Fetchers::Download> download_;
  Turns turns_;
  std::optional<io::Md5> md5_;
};

}  // namespace

io::Async<bool> carry(TransferContext& context, const io::FileEntry& file, io::Target& target,
                      io::Placement placement) {
  Carrier carrier(context, file, target, std::move(placement));
  co_return co_await carrier.run();
}

}  // namespace sluice::engine
