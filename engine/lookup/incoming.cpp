#include "engine/lookup/incoming.h"

#include <algorithm>

#include <boost/asio/post.hpp>

#include "parse/format_error.h"
#include "pipeline/thread_semaphore.h"

namespace sluice::engine::lookup {
namespace {

constexpr std::size_t max_chunk_bytes = 64 << 10;

pipeline::Budget budget_of_source(pipeline::Budget budget) {
  budget.threads = 1;
  budget.chunks_ahead = 0;
  budget.chunk_bytes = std::min(budget.chunk_bytes, max_chunk_bytes);
  budget.batch_bytes = 8 * budget.chunk_bytes;
  budget.download_bytes /= 4;
  return budget;
}

}  // namespace

// Takes one file's rows from the worker to the event loop, a batch at a time.
class Incoming::Packer final : public RecordTaker {
 public:
  Packer(Incoming& owner, const io::FileEntry& file)
      : owner_(owner),
        name_(owner.store_.display_name(file.path)),
        file_(file),
        handovers_(owner.context_.loop) {}

  void add(const pipeline::Records& records) override {
    const std::size_t start = parcel_->text.size();
    parcel_->text.append(records.text);
    for (std::size_t index = 0; index < records.size(); ++index) {
      parcel_->rows.push_back(
          {start + records.start_of(index), records[index].size(), records.origins[index]});
    }
  }

  void reject(const std::string& /*member*/, const pipeline::Origin& origin, std::string_view cause,
              std::string_view raw) override {
    parcel_->rows.push_back({parcel_->text.size(), raw.size(), origin, std::string(cause)});
    parcel_->text.append(raw);
    has_rejects_ = true;
  }

  void end_batch(const std::string& member) override {
    if (parcel_->rows.empty()) return;
    if (std::exchange(has_rejects_, false))
      std::ranges::sort(parcel_->rows, {}, [](const auto& row) { return row.origin.number; });
    parcel_->file = {
        parse::name_within(name_, member), file_.path, member, file_.etag, file_.size, {}};
    if (file_.modified) parcel_->file.modified = {*file_.modified};
    turn_.wait();
    boost::asio::post(owner_.context_.loop,
                      [this, parcel = std::exchange(parcel_, std::make_shared<Parcel>())] {
                        handovers_.start(hand_over(parcel));
                      });
  }

  io::Async<> join() { return handovers_.join(); }

 private:
  io::Async<> hand_over(std::shared_ptr<Parcel> parcel) {
    co_await owner_.window_.add(std::move(parcel));
    turn_.post();
  }

  Incoming& owner_;
  std::string name_;
  const io::FileEntry& file_;
  std::shared_ptr<Parcel> parcel_ = std::make_shared<Parcel>();
  bool has_rejects_ = false;
  pipeline::ThreadSemaphore turn_{1};
  io::Tasks handovers_;
};

Incoming::Incoming(Context& context, io::Store& store, const Options& options, const Plan& plan,
                   Window& window)
    : context_(context),
      store_(store),
      window_(window),
      readers_(context.loop, options, plan, budget_of_source(context.budget), 1, context.ledger,
               bytes_read_),
      places_(context.loop, context.budget.connections / 4 + 1),
      turns_(context.loop),
      files_(context.loop) {}

io::Async<> Incoming::add(io::FileEntry file) {
  io::Semaphore::Permit place = co_await places_.acquire(1);
  files_.start(take(std::move(file), files_added_++, std::move(place)));
}

void Incoming::cancel() {
  places_.close();
  readers_.wake();
}

io::Async<> Incoming::take(io::FileEntry file, std::size_t number,
                           [[maybe_unused]] io::Semaphore::Permit place) {
  FileStart start{std::move(file)};
  // Ahead of its turn, or many small files would each wait for the network.
  std::exception_ptr failure = co_await io::failure_of(fetch_start(start));
  co_await turns_.wait_for(number);

  Packer packer(*this, start.file);
  Window::FileEnd end;
  try {
    if (!failure) end.counts = co_await readers_.read(store_, start, packer);
  } catch (...) {
    failure = std::current_exception();
  }
  co_await packer.join();
  if (failure) {
    report(start.file, failure);
  } else {
    end.entry.emplace();
    end.entry->identity = store_.identity(start.file.path);
    end.entry->etag = start.file.etag;
  }
  co_await window_.end_file(std::move(end));
  ++files_done_;
  turns_.pass_on();
}

io::Async<> Incoming::fetch_start(FileStart& start) {
  if (!store_.is_lake() || start.file.size == 0) co_return;
  std::optional<FileStart> found = co_await start_file(store_, start.file.path);
  // If it has gone, reading it says so.
  if (found) start = std::move(*found);
}

void Incoming::report(const io::FileEntry& file, const std::exception_ptr& failure) {
  Ledger& ledger = context_.ledger;
  const std::string name = store_.display_name(file.path);
  try {
    std::rethrow_exception(failure);
  } catch (const parse::FormatError& fault) {
    std::string cause = fault.what();
    if (!context_.options.lookup.records.empty() && cause.find(" --") != std::string::npos)
      cause += " (beside --records, SOURCE takes its options as --source-option NAME=VALUE)";
    ledger.fail({name, std::nullopt, std::move(cause)}, false);
  } catch (const io::StoreError& fault) {
    ledger.fail_or_stop(name, fault, false);
  } catch (const std::exception& fault) {
    // After a stop this is Cancelled, and the first reason stands.
    ledger.stop(fault);
  }
}

}  // namespace sluice::engine::lookup
