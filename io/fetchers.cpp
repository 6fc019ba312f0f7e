#include "io/fetchers.h"

#include <algorithm>
#include <set>
#include <thread>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include "io/azure/store.h"
#include "io/error.h"

namespace sluice::io {
namespace {

// Enough to keep a thread busy. More would only wait in socket buffers, and fall out of the cache.
constexpr std::size_t usual_streams_per_thread = 16;

// Passes bytes through one buffer that stays in the cache.
class FileSink final : public ByteSink {
 public:
  FileSink(const File& out, std::uint64_t offset, std::uint64_t size)
      : out_(out), offset_(offset), end_(offset + size) {}

  std::span<char> room() override { return std::span(buffer_.get(), buffer_bytes).subspan(used_); }

  void filled(std::size_t count) override {
    used_ += count;
    if (used_ < buffer_bytes && offset_ + used_ < end_) return;
    out_.write({buffer_.get(), used_}, {}, offset_);
    offset_ += std::exchange(used_, 0);
  }

  void note_md5(std::string_view stored) override { md5 = stored; }

  std::string md5;

 private:
  static constexpr std::size_t buffer_bytes = Content::piece_bytes;

  const File& out_;
  std::uint64_t offset_;
  std::uint64_t end_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(buffer_bytes);
  std::size_t used_ = 0;
};

}  // namespace

struct Fetchers::Fetcher {
  Fetcher(azure::Container& original, const Access& access, const Environment& environment)
      : store(azure::make_store(std::make_shared<azure::Container>(
            loop, original.session().account(), original.name(), access, environment))),
        thread([this] { loop.run(); }) {}

  ~Fetcher() {
    cancel();
    keep_running.reset();
  }

  void cancel() {
    boost::asio::post(loop, [this] { store->cancel(); });
  }

  Async<> download(const FileEntry& file, std::uint64_t offset, std::uint64_t size, const File& out,
                   FileSink& sink) const {
    out.reserve(offset, size);
    co_await store->downloader()->download(file, offset, size, sink);
    out.start_writeback(offset, size);
  }

  EventLoop loop{1};
  boost::asio::executor_work_guard<EventLoop::executor_type> keep_running{loop.get_executor()};
  std::unique_ptr<Store> store;

  std::multiset<const File*> writing;  // Belongs to the caller's loop.

  std::jthread thread;
};

Fetchers::Fetchers(EventLoop& loop, Store& lake, Access access, Environment environment,
                   std::size_t threads)
    : loop_(loop),
      lake_(lake),
      access_(std::move(access)),
      environment_(std::move(environment)),
      max_threads_(threads),
      max_streams_(access_.http.adaptive
                       ? std::min(access_.http.max_connections, threads * usual_streams_per_thread)
                       : access_.http.max_connections),
      streams_(loop, max_streams_) {}

Fetchers::~Fetchers() = default;

Fetchers::Download::Download(Fetchers& owner, const FileEntry& file)
    : owner_(owner), file_(file), share_(owner.loop_, 1) {
  ++owner.downloads_;
}

void Fetchers::Download::take_share() {
  share_.set_capacity((owner_.max_streams_ + owner_.downloads_ - 1) / owner_.downloads_);
}

Async<std::string> Fetchers::Download::fetch(std::uint64_t offset, std::uint64_t size,
                                             const File& out) {
  take_share();
  const Semaphore::Permit stream = co_await share_.acquire(1);
  std::string md5 = co_await owner_.fetch(file_, offset, size, out);
  take_share();
  co_return md5;
}

Async<std::string> Fetchers::fetch(const FileEntry& file, std::uint64_t offset, std::uint64_t size,
                                   const File& out) {
  const Semaphore::Permit stream = co_await streams_.acquire(1);
  if (is_cancelled_) throw Cancelled();
  Fetcher& fetcher = choose(out);
  const auto entry = fetcher.writing.insert(&out);
  FileSink sink(out, offset, size);
  Signal done(loop_);
  std::exception_ptr error;
  boost::asio::co_spawn(fetcher.loop, fetcher.download(file, offset, size, out, sink),
                        [&](const std::exception_ptr& failure) {
                          error = failure;
                          boost::asio::post(loop_, [&] { done.notify(); });
                        });
  co_await done.wait();
  fetcher.writing.erase(entry);
  if (error) std::rethrow_exception(error);
  co_return std::move(sink.md5);
}

// The kernel takes one file's writes in turn, so a file spreads only over threads that have no
// other.
Fetchers::Fetcher& Fetchers::choose(const File& out) {
  const bool has_spare_thread = downloads_ < max_threads_;
  const auto cost = [&](const std::unique_ptr<Fetcher>& fetcher) {
    const bool suits =
        fetcher->writing.contains(&out) || (has_spare_thread && fetcher->writing.empty());
    return std::pair(!suits, fetcher->writing.size());
  };
  const auto best = std::ranges::min_element(fetchers_, {}, cost);
  const bool will_do = best != fetchers_.end() &&
                       ((*best)->writing.empty() || (!has_spare_thread && !cost(*best).first));
  if (will_do || fetchers_.size() == max_threads_) return **best;
  return *fetchers_.emplace_back(
      std::make_unique<Fetcher>(*azure::container_of(lake_), access_, environment_));
}

void Fetchers::cancel() {
  is_cancelled_ = true;
  streams_.close();
  for (const auto& fetcher : fetchers_) fetcher->cancel();
}

}  // namespace sluice::io
