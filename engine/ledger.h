#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "engine/summary.h"
#include "io/error.h"
#include "parse/batch.h"

namespace sluice::engine {

// What reading one file, or a section of one, came to.
struct FileCounts {
  std::uint64_t records = 0;
  std::uint64_t rejected = 0;
  std::uint64_t filtered = 0;
  std::uint64_t withheld = 0;  // Good records that are known not to be delivered.
  parse::Notes notes{};
  std::uint64_t title_lines = 0;
  std::uint64_t groups = 0;
  std::uint64_t pages = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t files = 0;  // Those that are exported whole.
  std::uint64_t members = 0;
  std::uint64_t without_records = 0;  // Files and members.

  FileCounts& operator+=(const FileCounts& other);

  void withhold(std::uint64_t count) {
    records -= count;
    withheld += count;
  }
};

// A run's counts, its problems, and its decision to stop. Every thread may use it.
class Ledger {
 public:
  using ProblemHandler = std::function<void(const Problem&)>;

  Ledger(std::optional<std::uint64_t> max_errors, ProblemHandler on_problem)
      : max_errors_(max_errors), on_problem_(std::move(on_problem)) {}

  template <class Change>
  void update(Change change) {
    const std::lock_guard lock(mutex_);
    change(summary_);
  }

  template <class Question>
  auto read(Question question) const {
    const std::lock_guard lock(mutex_);
    return question(summary_);
  }

  // `delivered` says whether the good records reached the destination.
  void add(const FileCounts& counts, bool delivered);

  void report(const Problem& problem);
  void fail(const Problem& problem, bool is_directory);
  void fail_member(const Problem& problem);
  // Its backup or its deletion.
  void fail_source(const Problem& problem);
  // A run that follows stops for any fault that may pass, and is started again.
  void fail_or_stop(const std::string& path, const io::StoreError& error, bool is_directory);

  // Counts towards --max-errors. A file that is read again takes its errors back first.
  void count_errors(std::int64_t errors);

  // The first reason is the one that is kept.
  void stop(std::string reason, bool is_outage = false);
  void stop(const std::exception& error);
  const std::atomic<bool>& stopping() const { return stopping_; }

  // `action` runs once, on the thread that stops the run. Null withdraws it.
  void on_stop(std::function<void()> action);

  Summary summary() const;

 private:
  void list_failure(const Problem& problem);

  std::optional<std::uint64_t> max_errors_;
  std::atomic<std::int64_t> errors_ = 0;
  std::atomic<bool> stopping_ = false;

  std::mutex problem_mutex_;
  ProblemHandler on_problem_;

  mutable std::mutex mutex_;
  Summary summary_;
  std::function<void()> on_stop_;
};

}  // namespace sluice::engine
