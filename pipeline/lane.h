#pragma once

#include <deque>
#include <mutex>

#include "pipeline/chunk.h"
#include "pipeline/retention_gate.h"
#include "pipeline/worker_pool.h"

namespace sluice::pipeline {

// What all the lanes of a run share.
struct LaneContext {
  WorkerPool& workers;
  ChunkPool& chunks;
  RetentionGate& gate;
  const std::atomic<bool>& stopping;
};

// What a lane works through: a file, or one section of a large one.
class LaneWork {
 public:
  virtual ~LaneWork() = default;

  // Returns false if starved, in which case it is called again.
  virtual bool fill(Chunk& chunk, std::size_t text_bytes) = 0;
  // Any number at once, after the chunk has been read ahead.
  virtual void prepare(Chunk& chunk) = 0;
  virtual void take(Chunk& chunk) = 0;

  // The memory that each of `fill` and `take` holds between chunks. Called right after it.
  virtual std::size_t input_bytes() const = 0;
  virtual std::size_t output_bytes() const = 0;

  // The lane's last call, made once, on a worker. `error` is null if all was read.
  virtual void done(std::exception_ptr error) noexcept = 0;
};

// Takes one file through the pool. Each chunk goes through three steps:
//
//   fill (one at a time)  ->  read ahead (any number at once)  ->  stitch and write (in order)
//
// A worker stays with a lane as long as there is work in it, and invites idle workers to join. So
// many files run one to a core with no hand-offs, and a single file runs on all cores. No worker
// waits for another: one that cannot go on leaves, and whoever clears the way carries on.
class Lane final : public Task,
                   public RetentionGate::Holder,
                   public std::enable_shared_from_this<Lane> {
 public:
  Lane(const LaneContext& context, LaneWork& work)
      : context_(context), work_(work), fill_bytes_(context.chunks.text_bytes()) {}

  // Starts the lane, and tells it when more input has arrived or the run is stopping. Any thread
  // may call it at any time.
  void wake() override;

  void run() noexcept override;

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Turn {
    Chunk* chunk;
    bool ahead;
    std::size_t large_piece_bytes = 0;
    bool ready = false;
  };

  bool step(Lock& lock);
  bool may_fill();
  void stitch_ready_chunks(Lock& lock);
  void adapt_fill_size(const Chunk& chunk);
  void account(std::size_t& share, std::size_t bytes, Lock& lock);
  void enqueue();

  LaneContext context_;
  LaneWork& work_;

  std::mutex mutex_;
  std::shared_ptr<Lane> queued_self_;  // Set while the lane is in the pool's queue.
  std::deque<Turn> turns_;             // Chunks that are filled and not yet stitched, in order.
  std::size_t fill_bytes_;
  std::size_t large_piece_bytes_ = 0;  // Of all those turns.
  std::size_t input_bytes_ = 0;
  std::size_t output_bytes_ = 0;
  std::optional<std::size_t> approved_bytes_;
  std::exception_ptr error_;
  bool filling_ = false;
  bool woken_while_filling_ = false;
  bool stitching_ = false;
  bool input_ended_ = false;
  bool finished_ = false;
};

}  // namespace sluice::pipeline
