#include "pipeline/download.h"

#include <algorithm>
#include <cstring>

#include <boost/asio/post.hpp>

#include "io/error.h"

namespace sluice::pipeline {
namespace {

// Small enough for the allocator to reuse, instead of mapping fresh pages for each range.
constexpr std::size_t block_bytes = 112 << 10;

}  // namespace

// Blocks are allocated as bytes arrive and freed as they are read, so a reservation is resident
// only when the workers fall behind.
class Download::Range final : public io::ByteSink {
 public:
  Range(const Download& download, std::uint64_t first, std::size_t length)
      : offset(first), size(length), download_(download) {}

  std::span<char> room() override {
    if (download_.closed_ || download_.failed_) throw io::Cancelled();
    const std::size_t used = written_ % block_bytes;
    const std::size_t spare = std::min(block_bytes - used, size - written_);
    if (written_ / block_bytes == blocks_.size()) {
      blocks_.push_back(std::make_unique_for_overwrite<char[]>(spare));
    }
    return {blocks_.back().get() + used, spare};
  }

  void filled(std::size_t count) override {
    written_ += count;
    download_.bytes_read_.fetch_add(count, std::memory_order_relaxed);
  }

  std::size_t read(std::span<char> into) {
    const std::size_t used = read_ % block_bytes;
    const std::size_t count = std::min({block_bytes - used, size - read_, into.size()});
    std::unique_ptr<char[]>& block = blocks_[read_ / block_bytes];
    std::memcpy(into.data(), block.get() + used, count);
    read_ += count;
    if (read_ % block_bytes == 0 || used_up()) block.reset();
    return count;
  }

  bool used_up() const { return read_ == size; }

  const std::uint64_t offset;
  const std::size_t size;
  bool complete = false;

 private:
  const Download& download_;
  std::vector<std::unique_ptr<char[]>> blocks_;
  std::size_t written_ = 0;
  std::size_t read_ = 0;
};

class Download::Input final : public parse::ByteSource {
 public:
  explicit Input(Download& download) : download_(download), left_(download.file_.size) {}

  parse::Pulled read(std::span<char> into) override {
    if (download_.failed_) std::rethrow_exception(download_.error_);
    std::size_t size = 0;
    while (size < into.size() && (current_ != nullptr || download_.ready_.pop(current_))) {
      const std::size_t count = current_->read(into.subspan(size));
      size += count;
      left_ -= count;
      if (current_->used_up()) release_current();
    }
    return {size, left_ == 0};
  }

 private:
  // Handlers run in order, so this one runs before the one that closes the download.
  void release_current() {
    current_ = nullptr;
    if (left_ == 0) return;
    boost::asio::post(download_.loop_, [&download = download_] {
      download.consumed_ += download.ranges_.front()->size;
      download.ranges_.pop_front();
      --download.handed_over_;
      download.changed_.notify();
    });
  }

  Download& download_;
  Range* current_ = nullptr;
  std::uint64_t left_;
};

Download::Download(io::EventLoop& loop, io::Downloader& downloader, const io::FileEntry& file,
                   const Budget& budget, std::atomic<std::uint64_t>& bytes_read)
    : loop_(loop),
      downloader_(downloader),
      file_(file),
      range_bytes_(budget.range_bytes),
      max_ranges_(std::min<std::uint64_t>(file.size, budget.download_bytes) / range_bytes_ + 1),
      bytes_read_(bytes_read),
      ready_(max_ranges_),
      changed_(loop) {}

Download::~Download() = default;

std::unique_ptr<parse::ByteSource> Download::make_input() {
  return std::make_unique<Input>(*this);
}

io::Async<> Download::run(io::Semaphore::Permit& reservation, std::function<void()> on_input) {
  on_input_ = std::move(on_input);
  const std::size_t minimum = reservation.units();
  if (file_.size == 0) on_input_();
  while (!closed_ || in_flight_ > 0) {
    if (!closed_ && !failed_) request_ranges(reservation, minimum);
    co_await changed_.wait();
  }
  ranges_.clear();
  reservation.shrink_to(minimum);
}

void Download::close() {
  closed_ = true;
  changed_.notify();
}

// Beyond its minimum a file takes only memory that no other file is waiting for.
void Download::request_ranges(io::Semaphore::Permit& reservation, std::size_t minimum) {
  // Towards its end a file needs less, which lets the next one start in good time.
  reservation.shrink_to(
      std::clamp<std::uint64_t>(minimum, requested_ - consumed_, file_.size - consumed_));
  while (requested_ < file_.size && ranges_.size() < max_ranges_) {
    const std::size_t length = std::min<std::uint64_t>(range_bytes_, file_.size - requested_);
    if (!reservation.try_grow_to(requested_ + length - consumed_) && !ranges_.empty()) return;
    ranges_.push_back(std::make_unique<Range>(*this, requested_, length));
    requested_ += length;
    ++in_flight_;
    io::spawn(loop_, fetch(*ranges_.back()));
  }
}

io::Async<> Download::fetch(Range& range) {
  try {
    co_await downloader_.download(file_, range.offset, range.size, range);
    range.complete = true;
    hand_over_finished_ranges();
  } catch (...) {
    if (!failed_) {
      error_ = std::current_exception();
      failed_ = true;
      on_input_();
    }
  }
  if (--in_flight_ == 0 && closed_) changed_.notify();
}

void Download::hand_over_finished_ranges() {
  const std::size_t before = handed_over_;
  while (handed_over_ < ranges_.size() && ranges_[handed_over_]->complete) {
    ready_.push(ranges_[handed_over_++].get());
  }
  if (handed_over_ > before) on_input_();
}

}  // namespace sluice::pipeline
