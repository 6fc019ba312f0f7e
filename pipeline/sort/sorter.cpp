#include "pipeline/sort/sorter.h"

#include <algorithm>

#include "io/error.h"
#include "pipeline/sort/keys.h"

namespace sluice::pipeline {
namespace {

// What merging a run takes beside its block.
constexpr std::size_t cursor_bytes = 512;
constexpr std::size_t first_runs = 128;

std::size_t bytes_to_merge(const Run& run) {
  return run.file ? run.block_bytes + cursor_bytes : 0;
}

}  // namespace

struct Sorter::Slot final : Task {
  explicit Slot(Sorter& owner) : sorter(owner), builder(owner.context_.budget.run_bytes) {}

  void run() noexcept override {
    sorter.make_run(*this);
    sorter.give_back(*this);
  }

  Sorter& sorter;
  RunBuilder builder;
  std::shared_ptr<parse::Scratch> file;
};

void Sorter::Intake::add(std::string_view key, std::string_view record, const Origin& origin) {
  while (!slot_->builder.has_room(key.size() + record.size())) [[unlikely]] {
    slot_ = &sorter_.replace_full(*slot_);
  }
  slot_->builder.add(key, record, origin);
}

Sorter::Sorter(SortContext& context, std::size_t builders, SourceOrder order)
    : context_(context), order_(std::move(order)) {
  while (slots_.size() < builders)
    free_.push_back(slots_.emplace_back(std::make_unique<Slot>(*this)).get());
}

Sorter::~Sorter() {
  wait_for_builders();
  for (const Run& run : runs_) release(run);
  context_.spare_bytes += static_cast<std::int64_t>(taken_bytes_);
}

// A builder that is away is being filled or sorted, so the wait is short and needs no other worker.
Sorter::Slot& Sorter::borrow() {
  check();
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return !free_.empty(); });
  Slot& slot = *free_.back();
  free_.pop_back();
  return slot;
}

void Sorter::give_back(Slot& slot) {
  const std::lock_guard lock(mutex_);
  // Those that have been begun are taken first, so that a small sort makes few runs.
  free_.insert(slot.builder.empty() ? free_.begin() : free_.end(), &slot);
  returned_.notify_all();
}

void Sorter::wait_for_builders() {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return free_.size() == slots_.size(); });
}

// The ordered step of a single file would otherwise do all the sorting on one core.
Sorter::Slot& Sorter::replace_full(Slot& full) {
  std::unique_lock lock(mutex_);
  if (!free_.empty() && context_.workers.try_submit_to_idle(full)) {
    Slot& other = *free_.back();
    free_.pop_back();
    return other;
  }
  lock.unlock();
  make_run(full);
  check();
  return full;
}

void Sorter::make_run(Slot& slot) {
  // Larger blocks compress faster and better, and a merge can afford them of its first runs.
  const std::size_t block_bytes = context_.budget.block_bytes * (runs_made_++ < first_runs ? 4 : 1);
  const auto count_in_making = [&](int change) {
    const std::lock_guard lock(mutex_);
    runs_in_making_ += change;
    returned_.notify_all();
  };
  count_in_making(1);
  guarded([&] {
    const std::size_t bytes = slot.builder.entry_bytes();
    const bool fits = try_claim(bytes);
    if (!fits && !slot.file) slot.file = context_.make_scratch();
    RunWriter writer =
        fits ? RunWriter(bytes, context_.budget.block_bytes) : RunWriter(slot.file, block_bytes);
    slot.builder.sort_into(writer, order_);
    keep(writer.finish());
  });
  count_in_making(-1);
}

bool Sorter::try_claim(std::size_t bytes) {
  const auto claim = static_cast<std::int64_t>(bytes);
  for (std::int64_t spare = context_.spare_bytes; spare >= claim;) {
    if (context_.spare_bytes.compare_exchange_weak(spare, spare - claim)) return true;
  }
  return false;
}

void Sorter::keep(Run run) {
  if (run.file) context_.spilled_bytes += run.end - run.begin;
  const std::lock_guard lock(mutex_);
  runs_.push_back(std::move(run));
}

void Sorter::release(const Run& run) {
  if (!run.file) context_.spare_bytes += static_cast<std::int64_t>(run.end);
}

bool Sorter::take_memory(std::size_t bytes) {
  if (!claim_by_spilling(bytes)) return false;
  taken_bytes_ += bytes;
  return true;
}

bool Sorter::claim_by_spilling(std::size_t bytes) {
  if (try_claim(bytes)) return true;
  const std::lock_guard eviction_lock(eviction_mutex_);
  while (!try_claim(bytes)) {
    std::unique_lock lock(mutex_);
    const auto in_memory = std::ranges::find_if(runs_, [](const Run& run) { return !run.file; });
    if (in_memory == runs_.end()) {
      // A run that is being made may have claimed the memory, and can be spilled when it is done.
      if (runs_in_making_ == 0) return try_claim(bytes);
      returned_.wait(lock);
      continue;
    }
    const Run run = std::move(*in_memory);
    runs_.erase(in_memory);
    lock.unlock();
    guarded([&] {
      if (!eviction_file_) eviction_file_ = context_.make_scratch();
      RunWriter writer(eviction_file_, context_.budget.block_bytes);
      parse::PaddedBuffer unused;
      RunCursor cursor(run, {});
      while (const char* const entry = cursor.next(unused)) writer.add(Entry(entry));
      keep(writer.finish());
    });
    check();
    release(run);
  }
  return true;
}

void Sorter::close(Ranks ranks, std::size_t mergers) {
  wait_for_builders();
  check();
  // A sorter of the whole export closes when reading has ended, and so has some of its memory too.
  const std::size_t shares = slots_.size() == 1 ? 1 : slots_.size() + 1;
  const std::size_t bytes_each = shares * context_.budget.run_bytes / mergers;
  std::erase_if(free_, [](const Slot* slot) { return slot->builder.empty(); });
  context_.workers.run_together(free_.size(), [&](std::size_t index) { make_run(*free_[index]); });
  free_.clear();
  slots_.clear();
  eviction_file_.reset();
  check();

  for (std::vector<std::vector<Run>> groups;
       !(groups = take_groups(mergers, bytes_each)).empty();) {
    context_.workers.run_together(groups.size(), [&](std::size_t index) {
      RunWriter writer(context_.make_scratch(), context_.budget.block_bytes);
      Merger merger(groups[index], ranks, {});
      while (const char* const entry = merger.next()) {
        if (context_.stopping.load(std::memory_order_relaxed)) throw io::Cancelled();
        writer.add(Entry(entry));
      }
      keep(writer.finish());
    });
  }
}

// The runs to merge next, if there are too many for the last merge: the smallest, and as few as
// will do.
std::vector<std::vector<Run>> Sorter::take_groups(std::size_t count, std::size_t bytes_each) {
  std::ranges::sort(runs_, std::greater(),
                    [](const Run& run) { return std::pair(!run.file, run.end - run.begin); });
  std::size_t needed = 0;
  for (const Run& run : runs_) needed += bytes_to_merge(run);

  std::vector<std::vector<Run>> groups;
  while (needed > bytes_each && groups.size() < count && runs_.size() >= 2 &&
         runs_[runs_.size() - 2].file) {
    std::vector<Run>& group = groups.emplace_back();
    std::size_t taken = 0;
    std::size_t largest = 0;
    for (; !runs_.empty() && runs_.back().file; runs_.pop_back()) {
      const std::size_t bytes = bytes_to_merge(runs_.back());
      const bool is_enough = taken + bytes > bytes_each || needed - taken + largest <= bytes_each;
      if (is_enough && group.size() >= 2) break;
      taken += bytes;
      largest = std::max(largest, bytes);
      group.push_back(std::move(runs_.back()));
    }
    needed -= taken - largest;
  }
  return groups;
}

std::vector<KeyRange> Sorter::split(std::size_t count, std::size_t whole_fields) const {
  std::vector<KeyRange> ranges(1);
  if (count == 1) return ranges;
  std::vector<Run::Sample> samples;
  std::uint64_t total = 0;
  for (const Run& run : runs_) {
    for (Run::Sample& sample : run.samples()) {
      total += sample.entries;
      samples.push_back(std::move(sample));
    }
  }
  std::ranges::sort(samples, {}, &Run::Sample::key);

  std::uint64_t before = 0;
  for (const Run::Sample& sample : samples) {
    const std::string_view bound = first_fields(sample.key, whole_fields);
    if (before * count >= total * ranges.size() && bound > ranges.back().from) {
      ranges.back().to = bound;
      ranges.push_back({std::string(bound), std::nullopt});
    }
    before += sample.entries;
  }
  return ranges;
}

std::size_t Sorter::retained_bytes() const {
  return slots_.empty() ? 0 : slots_.front()->builder.retained_bytes();
}

void Sorter::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    // Not as a StoreError, which would be taken for the fault of the file in hand.
    if (!fault_) fault_ = std::make_exception_ptr(std::runtime_error(error.what()));
  }
}

void Sorter::check() const {
  const std::lock_guard lock(mutex_);
  if (fault_) std::rethrow_exception(fault_);
}

}  // namespace sluice::pipeline
