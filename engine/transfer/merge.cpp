#include "engine/transfer/merge.h"

#include <fmt/core.h>

#include "engine/transfer/inflow.h"
#include "engine/transfer/joiner.h"
#include "engine/transfer/outflow.h"
#include "engine/transfer/turns.h"
#include "engine/transfer/unpacker.h"

namespace sluice::engine {
namespace {

constexpr std::size_t files_fetched_ahead = 128;

class Merge {
 public:
  Merge(TransferContext& context, Copier& copier, std::span<const io::FileEntry> files,
        std::string path)
      : context_(context),
        copier_(copier),
        files_(files),
        joiner_(path, context.options.read.has_header),
        placement_(copier.placement_for(std::move(path), stamp(), context.options.copy.overwrites)),
        download_memory_(context.loop, context.budget.download_bytes / 2),
        turns_(context.loop),
        tasks_(context.loop) {}

  io::Async<std::optional<Copier::Outcome>> run() {
    std::optional<Copier::Outcome> outcome = co_await copier_.look_before_writing(placement_);
    if (!outcome && context_.options.is_dry_run) {
      for (const io::FileEntry& file : files_)
        context_.plan(Step::Action::copy, file, copier_.display_name(placement_.path));
      outcome = Copier::Outcome::copied;
    }
    if (!outcome) outcome = co_await write();
    if (outcome == Copier::Outcome::taken) throw copier_.refusal_to_replace(placement_.path);
    co_return outcome;
  }

 private:
  io::Stamp stamp() const {
    const Options& options = context_.options;
    io::Stamp whole;
    for (const io::FileEntry& file : files_) {
      const io::Stamp next =
          copier_.stamp_of(file, fmt::format("{} {} {}", whole.origin, treatment_of(options.copy),
                                             options.read.has_header));
      whole = {next.origin, std::max(whole.modified, next.modified)};
    }
    return whole;
  }

  io::Async<std::optional<Copier::Outcome>> write() {
    std::uint64_t bytes = 0;
    for (const io::FileEntry& file : files_) {
      bytes += file.size;
      placement_.mode &= Inflow::mode_for(context_, file);
    }
    outflow_ = std::make_shared<Outflow>(context_, copier_, placement_, tasks_, bytes);
    const std::size_t width = context_.source.is_lake() ? files_fetched_ahead : 1;
    const std::exception_ptr error = co_await io::failure_of(
        io::for_each_index(context_.loop, files_.size(), width,
                           [this](std::size_t index) { return turns_.guard(add_file(index)); }));
    co_await tasks_.join();
    if (error) co_return std::nullopt;
    context_.ledger.update(
        [&](Summary& summary) { summary.copies.headers_left_out = joiner_.headers_left_out(); });
    co_return co_await outflow_->finish();
  }

  io::Async<> add_file(std::size_t index) {
    const io::FileEntry& file = files_[index];
    Inflow inflow(context_, file, file.path.substr(file.path.rfind('/') + 1));
    const std::exception_ptr error = co_await io::failure_of(inflow.read_with(
        download_memory_, [this, &inflow, index] { return append_in_turn(inflow, index); }));
    if (!error) co_return;
    if (const auto problem = context_.problem_from(file, error))
      context_.ledger.fail(*problem, false);
    std::rethrow_exception(error);
  }

  io::Async<> append_in_turn(Inflow& inflow, std::size_t index) {
    const bool has_turn = co_await turns_.wait_for(index);
    while (has_turn) {
      const std::optional<Inflow::Piece> piece = co_await inflow.next();
      if (!piece) co_return turns_.pass_on();
      if (piece->fault) std::rethrow_exception(piece->fault);
      co_await outflow_->append(joiner_.take(piece->bytes, piece->starts, piece->ends));
    }
  }

  TransferContext& context_;
  Copier& copier_;
  std::span<const io::FileEntry> files_;
  Joiner joiner_;
  io::Placement placement_;
  io::Semaphore download_memory_;
  Turns turns_;
  io::Tasks tasks_;
  std::shared_ptr<Outflow> outflow_;
};

}  // namespace

io::Async<std::optional<Copier::Outcome>> merge_files(TransferContext& context, Copier& copier,
                                                      std::span<const io::FileEntry> files,
                                                      std::string path) {
  Merge merge(context, copier, files, std::move(path));
  co_return co_await merge.run();
}

}  // namespace sluice::engine
