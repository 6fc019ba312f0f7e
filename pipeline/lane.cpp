#include "pipeline/lane.h"

#include <algorithm>
#include <utility>

#include "io/error.h"

namespace sluice::pipeline {
namespace {

// In chunks of text. The budget counts on pieces of the usual size, so a file takes no further turn
// while its larger ones come to more than this.
constexpr std::size_t usual_piece_chunks = 6;
constexpr std::size_t max_large_piece_chunks = 16;

// Runs `action` with the lock released, and returns what it threw.
template <class Action>
std::exception_ptr unlocked(std::unique_lock<std::mutex>& lock, Action action) {
  std::exception_ptr error;
  lock.unlock();
  try {
    action();
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  return error;
}

}  // namespace

void Lane::wake() {
  const Lock lock(mutex_);
  if (filling_) {
    woken_while_filling_ = true;
  } else if (!finished_) {
    enqueue();
  }
}

void Lane::enqueue() {
  if (queued_self_) return;
  queued_self_ = shared_from_this();
  context_.workers.submit(*this);
}

void Lane::run() noexcept {
  std::shared_ptr<Lane> self;
  Lock lock(mutex_);
  self.swap(queued_self_);
  while (step(lock)) {
  }
  if (finished_ || !(input_ended_ || error_) || filling_ || stitching_ || !turns_.empty()) return;

  finished_ = true;
  lock.unlock();
  context_.gate.leave(*this, input_bytes_ + output_bytes_);
  work_.done(std::move(error_));
}

// Takes one chunk as far as it can go. Returns whether to try for another.
bool Lane::step(Lock& lock) {
  if (!may_fill()) return false;
  const bool ahead = !turns_.empty();
  const std::size_t chunk_bytes = context_.chunks.text_bytes();
  if (large_piece_bytes_ > max_large_piece_chunks * chunk_bytes) return false;
  Chunk* const chunk = context_.chunks.take(ahead);
  if (chunk == nullptr) return false;

  filling_ = true;
  woken_while_filling_ = false;
  bool filled = false;
  std::size_t retained = input_bytes_;
  chunk->error = unlocked(lock, [&, bytes = fill_bytes_] {
    filled = work_.fill(*chunk, bytes);
    retained = work_.input_bytes();
  });
  account(input_bytes_, retained, lock);
  filling_ = false;
  if (!filled && !chunk->error) {
    context_.chunks.give_back(*chunk, ahead);
    return woken_while_filling_;
  }

  const std::size_t footprint = chunk->cut.piece ? chunk->cut.piece->footprint() : 0;
  Turn& turn = turns_.emplace_back(
      Turn{chunk, ahead, footprint > usual_piece_chunks * chunk_bytes ? footprint : 0});
  large_piece_bytes_ += turn.large_piece_bytes;
  input_ended_ = chunk->cut.ends_walk || chunk->error;
  if (!input_ended_ && context_.workers.has_idle_worker()) enqueue();

  if (!chunk->error) {
    chunk->error = unlocked(lock, [&] {
      chunk->read_ahead();
      work_.prepare(*chunk);
    });
    adapt_fill_size(*chunk);
  }
  turn.ready = true;
  stitch_ready_chunks(lock);
  return true;
}

bool Lane::may_fill() {
  if (finished_ || input_ended_ || error_ || filling_) return false;
  if (context_.stopping) {
    error_ = std::make_exception_ptr(io::Cancelled());
    return false;
  }
  const std::size_t retained = input_bytes_ + output_bytes_;
  if (approved_bytes_ && retained <= *approved_bytes_) return true;
  if (!context_.gate.may_grow(shared_from_this())) return false;
  approved_bytes_ = retained;
  return true;
}

void Lane::stitch_ready_chunks(Lock& lock) {
  if (stitching_) return;
  stitching_ = true;
  while (!turns_.empty() && turns_.front().ready) {
    const Turn turn = turns_.front();
    if (!error_) error_ = turn.chunk->error;
    const std::exception_ptr error = unlocked(lock, [&, is_wanted = !error_] {
      if (is_wanted) work_.take(*turn.chunk);
      turn.chunk->let_go();
    });
    if (error) {
      error_ = error;
      turn.chunk->let_go();
    }
    account(output_bytes_, work_.output_bytes(), lock);
    turns_.pop_front();
    large_piece_bytes_ -= turn.large_piece_bytes;
    context_.chunks.give_back(*turn.chunk, turn.ahead);
    // A worker that left for want of a chunk can now have one.
    if (!turns_.empty() && !input_ended_ && !filling_ && context_.workers.has_idle_worker())
      enqueue();
  }
  stitching_ = false;
}

// What does not fit a chunk's batch is read in the ordered step, on one core. So where records
// grow much, as under long column names, the chunks are made smaller.
void Lane::adapt_fill_size(const Chunk& chunk) {
  constexpr double wanted_fullness = 0.75;
  if (chunk.error || !chunk.read_from) return;
  const double fullness = chunk.batch.fullness();
  if (fullness == 0) return;
  const auto most = static_cast<double>(context_.chunks.text_bytes());
  const double fitting =
      static_cast<double>(chunk.read_to - *chunk.read_from) * wanted_fullness / fullness;
  fill_bytes_ = static_cast<std::size_t>(std::clamp(fitting, std::max(most / 16, 1.0), most));
}

void Lane::account(std::size_t& share, std::size_t bytes, Lock& lock) {
  if (bytes == share) return;
  const std::size_t before = std::exchange(share, bytes);
  unlocked(lock, [&] { context_.gate.adjust(before, bytes); });
}

}  // namespace sluice::pipeline
