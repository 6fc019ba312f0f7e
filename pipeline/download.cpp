#include "pipeline/download.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include <boost/asio/post.hpp>

#include "io/error.h"

namespace sluice::pipeline {
namespace {

// Small enough for the allocator to reuse, instead of mapping fresh pages for each range.
constexpr std::size_t block_bytes = 112 << 10;
// Each request has a cost in memory beside its bytes.
constexpr std::size_t max_requests_ahead = 128;

}  // namespace

// Fills the blocks of one range. Until they are ready, no other thread touches their bytes.
class Download::Sink final : public io::ByteSink {
 public:
  Sink(const Download& download, std::vector<Block*> blocks)
      : download_(download), blocks_(std::move(blocks)) {}

  std::span<char> room() override {
    if (download_.closed_ || download_.failed_) throw io::Cancelled();
    Block& block = *blocks_[written_ / block_bytes];
    if (!block.bytes) block.bytes = std::make_unique_for_overwrite<char[]>(block.size);
    return std::span(block.bytes.get(), block.size).subspan(written_ % block_bytes);
  }

  void filled(std::size_t count) override {
    written_ += count;
    download_.bytes_read_.fetch_add(count, std::memory_order_relaxed);
  }

 private:
  const Download& download_;
  std::vector<Block*> blocks_;
  std::size_t written_ = 0;
};

Download::Download(io::EventLoop& loop, io::Downloader& downloader, const io::FileEntry& file,
                   const Budget& budget, std::atomic<std::uint64_t>& bytes_read)
    : loop_(loop),
      downloader_(downloader),
      file_(file),
      range_bytes_(budget.range_bytes),
      bytes_read_(bytes_read),
      changed_(loop) {}

std::size_t Download::read_some(std::uint64_t offset, std::span<char> into) {
  std::unique_lock lock(mutex_);
  if (error_) std::rethrow_exception(error_);
  if (has_news_) tell_loop();
  std::size_t size = 0;
  while (size < into.size()) {
    const auto block = block_at(offset + size);
    if (block == blocks_.end()) {
      wanted_ = {offset + size, into.size() - size};
      tell_loop();
    }
    if (block == blocks_.end() || !block->second.is_ready) break;

    Block& held = block->second;
    const std::size_t skipped = offset + size - block->first;
    const std::size_t count = std::min(held.size - skipped, into.size() - size);
    // Only this side frees a block that is ready.
    lock.unlock();
    std::memcpy(&into[size], held.bytes.get() + skipped, count);
    lock.lock();
    size += count;
    consumed_ += count;
    held.unread -= std::min(count, held.unread);
    if (held.unread == 0) release(block);
  }
  return size;
}

void Download::expect(parse::Extent extent) {
  if (extent.size == 0) return;
  const std::lock_guard lock(mutex_);
  if (!expected_.empty() && expected_.back().end() == extent.offset) {
    expected_.back().size += extent.size;
  } else {
    expected_.push_back(extent);
  }
  // The loop is told by the next read, so that neighbours announced together share a request.
  has_news_ = true;
}

void Download::forget_before(std::uint64_t offset) {
  const std::lock_guard lock(mutex_);
  while (!expected_.empty() && expected_.front().end() <= offset) expected_.pop_front();
  if (!expected_.empty() && expected_.front().offset < offset) {
    expected_.front() = {offset, expected_.front().end() - offset};
  }
  for (auto block = blocks_.begin();
       block != blocks_.end() && block->first + block->second.size <= offset;) {
    // One that is still being filled goes when its range is done, unless it is wanted again.
    block->second.unread = 0;
    block = block->second.is_ready ? release(block) : std::next(block);
  }
}

Download::Blocks::iterator Download::block_at(std::uint64_t offset) {
  auto block = blocks_.upper_bound(offset);
  if (block == blocks_.begin()) return blocks_.end();
  --block;
  return offset < block->first + block->second.size ? block : blocks_.end();
}

Download::Blocks::iterator Download::release(Blocks::iterator block) {
  held_bytes_ -= block->second.size;
  released_since_told_ += block->second.size;
  if (released_since_told_ >= range_bytes_ && consumed_ < file_.size) tell_loop();
  return blocks_.erase(block);
}

// Handlers run in order, so this one runs before the one that closes the download.
void Download::tell_loop() {
  released_since_told_ = 0;
  if (std::exchange(is_loop_told_, true)) return;
  boost::asio::post(loop_, [this] { changed_.notify(); });
}

io::Async<> Download::run(io::Semaphore::Permit& reservation, std::function<void()> on_input) {
  on_input_ = std::move(on_input);
  const std::size_t minimum = reservation.units();
  if (file_.size == 0) on_input_();
  while (!closed_ || in_flight_ > 0) {
    if (!closed_ && !failed_) request_ranges(reservation, minimum);
    co_await changed_.wait();
  }
  blocks_.clear();
  reservation.shrink_to(minimum);
}

void Download::close() {
  closed_ = true;
  changed_.notify();
}

void Download::request_ranges(io::Semaphore::Permit& reservation, std::size_t minimum) {
  std::unique_lock lock(mutex_);
  is_loop_told_ = false;
  has_news_ = false;
  // Towards its end a file needs less, which lets the next one start in good time.
  const std::uint64_t left = file_.size - std::min(consumed_, file_.size);
  reservation.shrink_to(
      std::max<std::uint64_t>(held_bytes_, std::min<std::uint64_t>(minimum, left)));

  while (const auto range = next_range(reservation)) {
    std::vector<Block*> own;
    for (std::uint64_t offset = range->offset; offset < range->end(); offset += block_bytes) {
      const std::size_t size = std::min<std::uint64_t>(block_bytes, range->end() - offset);
      own.push_back(&blocks_.emplace(offset, Block{size, size}).first->second);
    }
    held_bytes_ += range->size;
    ++in_flight_;
    lock.unlock();
    io::spawn(loop_, fetch(*range, std::move(own)));
    lock.lock();
  }
}

// Beyond its minimum a file takes only memory that no other file is waiting for.
std::optional<parse::Extent> Download::next_range(io::Semaphore::Permit& reservation) {
  while (!expected_.empty() && in_flight_ < max_requests_ahead) {
    parse::Extent& front = expected_.front();
    const auto present = block_at(front.offset);
    const bool is_present = present != blocks_.end();
    const parse::Extent range{
        front.offset,
        is_present ? std::min(present->first + present->second.size, front.end()) - front.offset
                   : gap_at(front.offset, front.size)};
    if (!is_present && !reservation.try_grow_to(held_bytes_ + range.size)) break;
    if (is_present)
      present->second.unread = std::max<std::size_t>(present->second.unread, range.size);
    front = {range.end(), front.size - range.size};
    if (front.size == 0) expected_.pop_front();
    if (!is_present) return range;
  }
  if (!wanted_ || block_at(wanted_->offset) != blocks_.end()) return wanted_ = std::nullopt;
  return take_wanted(reservation.units() - std::min(held_bytes_, reservation.units()));
}

// Takes the wanted bytes out of those that were announced, with as many more as there is room for.
parse::Extent Download::take_wanted(std::size_t spare_bytes) {
  parse::Extent range = *std::exchange(wanted_, std::nullopt);
  const auto around = std::ranges::find_if(expected_, [&](const parse::Extent& extent) {
    return extent.offset <= range.offset && range.offset < extent.end();
  });
  if (around == expected_.end()) return {range.offset, gap_at(range.offset, range.size)};

  const parse::Extent whole = *around;
  range.size = gap_at(range.offset, std::min(std::max<std::uint64_t>(range.size, spare_bytes),
                                             whole.end() - range.offset));
  auto place = expected_.erase(around);
  if (range.end() < whole.end()) {
    place = expected_.insert(place, {range.end(), whole.end() - range.end()});
  }
  if (whole.offset < range.offset) {
    expected_.insert(place, {whole.offset, range.offset - whole.offset});
  }
  return range;
}

// How much one request can take from an offset that is in no block.
std::size_t Download::gap_at(std::uint64_t offset, std::uint64_t most) const {
  const auto next = blocks_.upper_bound(offset);
  return std::min<std::uint64_t>(
      {most, range_bytes_, (next == blocks_.end() ? file_.size : next->first) - offset});
}

io::Async<> Download::fetch(parse::Extent range, std::vector<Block*> own) {
  Sink sink(*this, std::move(own));
  try {
    co_await downloader_.download(file_, range.offset, range.size, sink);
    const std::lock_guard lock(mutex_);
    for (std::uint64_t offset = range.offset; offset < range.end(); offset += block_bytes) {
      const auto block = blocks_.find(offset);
      block->second.is_ready = true;
      if (block->second.unread > 0) continue;
      held_bytes_ -= block->second.size;
      blocks_.erase(block);
      changed_.notify();
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(failed_, true)) error_ = std::current_exception();
  }
  if (!closed_) on_input_();
  --in_flight_;
  if (closed_ ? in_flight_ == 0 : in_flight_ == max_requests_ahead / 2) changed_.notify();
}

}  // namespace sluice::pipeline
