#include "engine/transfer/outflow.h"

namespace sluice::engine {
namespace {

// A blob's blocks are limited in number, and how far a file will expand is not known.
constexpr std::uint64_t expected_expansion = 16;

}  // namespace

Outflow::Outflow(TransferContext& context, Copier& copier, io::Placement placement,
                 io::Tasks& tasks, std::uint64_t source_bytes)
    : context_(context),
      copier_(copier),
      placement_(std::move(placement)),
      tasks_(tasks),
      assembly_(copier.target().writer->begin(placement_)),
      block_bytes_(
          copier.target().store->is_lake()
              ? std::min<std::uint64_t>(
                    io::Pieces(source_bytes * expected_expansion, context.budget.range_bytes).size,
                    context.budget.download_bytes / 4)
              : std::min<std::size_t>(context.budget.range_bytes, 512 << 10)),
      sent_(context.loop) {}

io::Async<> Outflow::append(std::string_view bytes) {
  while (!bytes.empty()) {
    if (error_) std::rethrow_exception(error_);
    if (block_.empty()) memory_ = co_await context_.buffers.acquire(block_bytes_);
    const std::string_view fitting = bytes.substr(0, block_bytes_ - block_.size());
    if (size_ > 0) block_.reserve(block_bytes_);
    block_ += fitting;
    size_ += fitting.size();
    bytes.remove_prefix(fitting.size());
    if (block_.size() < block_bytes_) break;
    ++in_flight_;
    tasks_.start(send(shared_from_this(), size_ - block_bytes_, std::exchange(block_, {}),
                      std::move(memory_)));
  }
}

io::Async<> Outflow::send(std::shared_ptr<Outflow> self, std::uint64_t offset, std::string block,
                          [[maybe_unused]] io::Semaphore::Permit memory) {
  const std::exception_ptr error =
      co_await io::failure_of(self->assembly_->put(offset, io::Content(block)));
  if (!self->error_) self->error_ = error;
  if (--self->in_flight_ == 0) self->sent_.notify();
}

io::Async<Copier::Outcome> Outflow::finish() {
  while (in_flight_ > 0) co_await sent_.wait();
  if (error_) std::rethrow_exception(error_);
  const bool is_written = co_await assembly_->commit(size_, io::Content(block_));
  const Copier::Outcome outcome = co_await copier_.outcome_of_commit(placement_, is_written);
  if (outcome == Copier::Outcome::copied)
    context_.ledger.update([&](Summary& summary) { summary.bytes.written += size_; });
  co_return outcome;
}

}  // namespace sluice::engine
