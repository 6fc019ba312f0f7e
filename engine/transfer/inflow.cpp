#include "engine/transfer/inflow.h"

#include <thread>

#include <boost/asio/post.hpp>
#include <fmt/core.h>

#include "io/md5.h"
#include "parse/format_error.h"
#include "pipeline/download.h"
#include "pipeline/scratch.h"

namespace sluice::engine {
namespace {

std::exception_ptr naming_the_member(const parse::Cut& cut) {
  try {
    std::rethrow_exception(cut.fault);
  } catch (const parse::FormatError& fault) {
    return std::make_exception_ptr(
        parse::FormatError(fmt::format("{}: {}", cut.member->name, fault.what())));
  }
}

}  // namespace

// A zip file is read by ranges and not through this. It has a checksum for each member.
class Inflow::HashedStream final : public parse::ByteSource {
 public:
  HashedStream(Inflow& owner, std::unique_ptr<parse::ByteSource> stream)
      : owner_(owner), stream_(std::move(stream)) {}

  parse::Pulled read(std::span<char> into) override {
    const parse::Pulled pulled = stream_->read(into);
    md5_.add(io::Content(std::string_view(into.data(), pulled.size)));
    if (pulled.ended && !std::exchange(is_checked_, true)) {
      md5_.require(owner_.stored_md5_);
      owner_.context_.ledger.update([](Summary& summary) { ++summary.copies.md5_checked; });
    }
    return pulled;
  }

 private:
  Inflow& owner_;
  std::unique_ptr<parse::ByteSource> stream_;
  io::Md5 md5_;
  bool is_checked_ = false;
};

Inflow::Inflow(TransferContext& context, const io::FileEntry& file, std::string name)
    : context_(context),
      file_(file),
      name_(std::move(name)),
      reading_{context.options.read, context.budget.limits,
               [&context] { return pipeline::make_scratch(context.options.temp_directory); }},
      local_(file, context.bytes_read, context.ledger.stopping()),
      arrived_(context.loop) {}

Inflow::~Inflow() = default;

io::Async<> Inflow::read_with(io::Semaphore& download_memory, std::function<io::Async<>()> reader) {
  io::Downloader* const lake = context_.source.downloader();
  if (lake == nullptr) {
    start_walk(file_.is_stream ? nullptr : &local_);
    co_return co_await reader();
  }

  io::Semaphore::Permit reservation =
      co_await download_memory.acquire(context_.budget.reservation_for(file_.size, false));
  const std::optional<io::Properties> properties = co_await context_.source.properties(file_.path);
  if (properties && properties->file.etag == file_.etag) stored_md5_ = properties->md5;
  pipeline::Download download(context_.loop, *lake, file_, context_.budget, context_.bytes_read);
  start_walk(&download);
  io::Tasks fetching(context_.loop);
  fetching.start(download.run(reservation, [this] {
    ++arrivals_;
    arrived_.notify();
  }));
  while (arrivals_ == 0) co_await arrived_.wait();
  const std::exception_ptr error = co_await io::failure_of(reader());
  release();
  // After whatever the reads have posted.
  boost::asio::post(context_.loop, [&download] { download.close(); });
  co_await fetching.join();
  if (error) std::rethrow_exception(error);
}

void Inflow::release() {
  walk_ = nullptr;
  buffer_ = {};
}

mode_t Inflow::mode_for(const TransferContext& context, const io::FileEntry& file) {
  struct stat status{};
  const bool has_mode =
      !context.source.is_lake() && !file.is_stream && ::stat(file.path.c_str(), &status) == 0;
  return has_mode ? status.st_mode & 0666 : 0666;
}

void Inflow::start_walk(parse::RandomAccess* ranges) {
  parse::FileWalk::Source source{
      name_,
      ranges != nullptr
          ? parse::stream_of(*ranges, {0, file_.size})
          : pipeline::open_pipe_input(file_, context_.bytes_read, context_.ledger.stopping()),
      ranges};
  if (!stored_md5_.empty())
    source.stream = std::make_unique<HashedStream>(*this, std::move(source.stream));
  const CopyOptions& options = context_.options.copy;
  // What is written stays out of view until its last byte, by when a message has been verified.
  walk_ = std::make_unique<parse::FileWalk>(
      std::move(source), reading_,
      parse::FileWalk::Settings{
          .verifies_first = false, .takes_off = [&options](parse::Layer layer) {
            return layer == parse::Layer::pgp ? options.decrypts : options.decompresses;
          }});
}

io::Async<std::optional<Inflow::Piece>> Inflow::next() {
  while (!has_ended_) {
    context_.heed_stop();
    const std::uint64_t seen = arrivals_;
    co_await context_.background.run([this] { take_cut(); });
    if (!cut_) {
      while (arrivals_ == seen) co_await arrived_.wait();
      continue;
    }
    const parse::Cut& cut = *cut_;
    has_ended_ = cut.ends_walk;
    if (cut.fault) co_return Piece{{}, {}, false, false, true, naming_the_member(cut)};
    if (cut.document) {
      co_return Piece{{buffer_.data(), cut.text_bytes},
                      cut.document->member,
                      cut.starts_text,
                      cut.ends_document,
                      cut.member != nullptr};
    }
  }
  co_return std::nullopt;
}

void Inflow::take_cut() {
  const std::size_t room = std::min<std::size_t>(context_.budget.range_bytes, 512 << 10);
  buffer_.reserve(room);
  cut_ = walk_->next({buffer_.data(), room}, 0);
  if (cut_ && (cut_->ends_document || cut_->ends_walk)) local_.close();
  if (!cut_ || !cut_->ends_walk) return;
  if (walk_->has_passed_over_links() && context_.options.aftercare.deletes_source) {
    throw parse::FormatError(
        "the archive holds links or devices, which are not unpacked, so it stays; its files are at "
        "the destination");
  }
  // Ctrl-C also ends the program that feeds a pipe, and may reach that one first.
  if (file_.is_stream) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  context_.heed_stop();
}

}  // namespace sluice::engine
