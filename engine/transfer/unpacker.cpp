#include "engine/transfer/unpacker.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "engine/transfer/inflow.h"
#include "engine/transfer/outflow.h"

namespace sluice::engine {
namespace {

// Each may need a window of an eighth of the memory.
constexpr std::size_t max_decoders = 4;
constexpr std::size_t max_members_finishing = 64;

}  // namespace

// One source file. A member of an archive that cannot be written fails it, and the others go on.
class Unpacker::Unpacking {
 public:
  Unpacking(Unpacker& owner, const io::FileEntry& file, const std::string& name)
      : owner_(owner),
        context_(owner.context_),
        file_(file),
        directory_(name.substr(0, name.rfind('/') + 1)),
        inflow_(context_, file, name.substr(directory_.size())),
        finishing_(context_.loop, max_members_finishing),
        tasks_(context_.loop) {}

  io::Async<Copier::Outcome> run() {
    const std::exception_ptr error = co_await io::failure_of(
        inflow_.read_with(owner_.download_memory_, [this] { return read_all(); }));
    outflow_ = nullptr;
    co_await tasks_.join();
    if (error || first_fault_) std::rethrow_exception(error ? error : first_fault_);
    co_return has_written_ || outputs_ == 0 ? Copier::Outcome::copied
                                            : Copier::Outcome::already_there;
  }

 private:
  io::Async<> read_all() {
    const io::Semaphore::Permit decoder = co_await owner_.decoders_.acquire(1);
    while (true) {
      const std::optional<Inflow::Piece> piece = co_await inflow_.next();
      if (!piece) break;
      std::exception_ptr fault = piece->fault;
      if (!fault) fault = co_await io::failure_of(take(*piece));
      if (fault) outflow_ = nullptr;
      note(fault);
      if (!outflow_ && !piece->is_of_member) break;
    }
    inflow_.release();
  }

  io::Async<> take(const Inflow::Piece& piece) {
    // The look for a small file waits until the decoder has gone on.
    const bool is_small = piece.starts && piece.ends;
    if (piece.starts) {
      outflow_ = begin(piece.name);
      if (!is_small) {
        const bool is_needed = co_await needs_writing(outflow_->placement());
        if (!is_needed) outflow_ = nullptr;
      }
    }
    if (!outflow_) co_return;
    co_await outflow_->append(piece.bytes);
    if (!piece.ends) co_return;
    outflow_->end();
    io::Semaphore::Permit place = co_await finishing_.acquire(1);
    tasks_.start(noting(finish(std::move(outflow_), is_small, std::move(place))));
  }

  std::shared_ptr<Outflow> begin(std::string_view inner_name) {
    std::string name = directory_ + std::string(inner_name);
    boost::algorithm::replace_all(name, "/./", "/");
    // By its place, since the members of an archive need not differ in name.
    const std::string owner = fmt::format("{} {}", treatment_of(context_.options.copy), outputs_++);
    Copier& copier = owner_.copier_;
    io::Placement placement =
        copier.placement_for(owner_.layout_.claim(name, owner + file_.path),
                             copier.stamp_of(file_, owner), context_.options.copy.overwrites);
    placement.mode = Inflow::mode_for(context_, file_);
    return std::make_shared<Outflow>(context_, copier, std::move(placement), tasks_, file_.size);
  }

  io::Async<bool> needs_writing(const io::Placement& placement) {
    const auto outcome = co_await owner_.copier_.look_before_writing(placement);
    if (outcome) co_await conclude(placement.path, *outcome);
    co_return !outcome;
  }

  io::Async<> finish(std::shared_ptr<Outflow> outflow, bool looks_first,
                     [[maybe_unused]] io::Semaphore::Permit place) {
    if (looks_first) {
      const bool is_needed = co_await needs_writing(outflow->placement());
      if (!is_needed) co_return;
    }
    const Copier::Outcome outcome = co_await outflow->finish();
    co_await conclude(outflow->placement().path, outcome);
  }

  io::Async<> conclude(const std::string& path, Copier::Outcome outcome) {
    if (outcome == Copier::Outcome::taken) throw owner_.copier_.refusal_to_replace(path);
    has_written_ = has_written_ || outcome == Copier::Outcome::copied;
    if (context_.options.aftercare.deletes_source)
      co_await owner_.copier_.target().writer->make_durable(path);
  }

  io::Async<> noting(io::Async<> task) {
    const std::exception_ptr fault = co_await io::failure_of(std::move(task));
    note(fault);
  }

  void note(const std::exception_ptr& fault) {
    if (!first_fault_) first_fault_ = fault;
  }

  Unpacker& owner_;
  TransferContext& context_;
  const io::FileEntry& file_;
  std::string directory_;
  Inflow inflow_;
  io::Semaphore finishing_;
  io::Tasks tasks_;
  std::shared_ptr<Outflow> outflow_;  // Null while a file is passed over.
  std::uint64_t outputs_ = 0;
  bool has_written_ = false;
  std::exception_ptr first_fault_;
};

Unpacker::Unpacker(TransferContext& context, Copier& copier, Layout& layout)
    : context_(context),
      copier_(copier),
      layout_(layout),
      download_memory_(context.loop, context.budget.download_bytes / 2),
      decoders_(context.loop, std::min(context.budget.threads, max_decoders)) {}

io::Async<Copier::Outcome> Unpacker::unpack(const io::FileEntry& file) {
  Unpacking unpacking(*this, file, layout_.name_for(file));
  co_return co_await unpacking.run();
}

void Unpacker::cancel() {
  download_memory_.close();
  decoders_.close();
}

std::string treatment_of(const CopyOptions& options) {
  return fmt::format("{}{}", options.decrypts ? "decrypted" : "",
                     options.decompresses ? "decompressed" : "");
}

}  // namespace sluice::engine
