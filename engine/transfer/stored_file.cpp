#include "engine/transfer/stored_file.h"

#include <fcntl.h>

#include "io/local/version.h"
#include "io/writer.h"

namespace sluice::engine {
namespace {

constexpr std::size_t parallel_comparisons = 8;

io::Async<> compare_piece(TransferContext& context, StoredFile& one, StoredFile& other,
                          std::uint64_t offset, std::size_t size, bool& is_same) {
  if (!is_same) co_return;
  const io::Semaphore::Permit memory = co_await context.buffers.acquire(2 * size);
  std::string first(size, '\0');
  std::string second(size, '\0');
  co_await one.read(offset, first);
  co_await other.read(offset, second);
  if (first != second) is_same = false;
}

}  // namespace

class StoredFile::Sink final : public io::ByteSink {
 public:
  Sink(std::string& md5, std::span<char> into) : md5_(md5), room_(into) {}

  std::span<char> room() override { return room_; }
  void filled(std::size_t count) override { room_ = room_.subspan(count); }
  void note_md5(std::string_view md5) override { md5_ = md5; }

 private:
  std::string& md5_;
  std::span<char> room_;
};

io::Async<> StoredFile::read(std::uint64_t offset, std::span<char> into) {
  if (is_local()) {
    co_await context_.background.run([&] {
      context_.heed_stop();
      open_once();
      if (file_.read_at(offset, into) < into.size()) throw io::changed_file();
      require_same_version();
    });
  } else if (!into.empty()) {
    Sink sink(md5_, into);
    co_await lake_->download(entry_, offset, into.size(), sink);
  }
}

io::Async<> StoredFile::download_to(io::Fetchers::Download& download, const io::File& out,
                                    std::uint64_t offset, std::uint64_t size) {
  md5_ = co_await download.fetch(offset, size, out);
}

io::Async<io::Content> StoredFile::open() {
  co_await context_.background.run([this] { open_once(); });
  require_same_version();
  co_return io::Content(file_);
}

void StoredFile::open_once() {
  const std::lock_guard lock(opening_);
  if (file_.is_open()) return;
  file_ = io::File(entry_.path, O_RDONLY);
  mode_ = file_.status().st_mode & 0777;
}

void StoredFile::require_same_version() const {
  io::local::require_version(file_, entry_);
}

io::Async<bool> have_same_bytes(TransferContext& context, StoredFile& one, StoredFile& other) {
  const io::Pieces pieces(one.entry().size, context.budget.range_bytes);
  bool is_same = true;
  co_await io::for_each_index(context.loop, pieces.count, parallel_comparisons,
                              [&](std::size_t at) {
                                return compare_piece(context, one, other, pieces.offset_of(at),
                                                     pieces.size_of(at), is_same);
                              });
  co_return is_same;
}

}  // namespace sluice::engine
