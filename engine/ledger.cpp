#include "engine/ledger.h"

#include <fmt/core.h>

namespace sluice::engine {

FileCounts& FileCounts::operator+=(const FileCounts& other) {
  records += other.records;
  rejected += other.rejected;
  filtered += other.filtered;
  withheld += other.withheld;
  notes += other.notes;
  title_lines += other.title_lines;
  groups += other.groups;
  pages += other.pages;
  bytes_written += other.bytes_written;
  files += other.files;
  members += other.members;
  without_records += other.without_records;
  return *this;
}

void Ledger::add(const FileCounts& counts, bool delivered) {
  const std::lock_guard lock(mutex_);
  summary_.records.read += counts.records + counts.filtered + counts.rejected + counts.withheld;
  summary_.records.filtered += counts.filtered;
  summary_.records.withheld += counts.withheld;
  summary_.records.rejected += counts.rejected;
  (delivered ? summary_.records.delivered : summary_.records.withheld) += counts.records;
  summary_.skipped_lines.blank += counts.notes.blank_lines;
  summary_.skipped_lines.comments += counts.notes.comment_lines;
  summary_.skipped_lines.above_header += counts.title_lines;
  if (delivered) {
    summary_.members.exported += counts.members;
    summary_.empty_records += counts.notes.empty_records;
    summary_.sheets_passed_over += counts.notes.other_sheets;
    summary_.uncalculated_rows += counts.notes.uncalculated_rows;
    summary_.roots_passed_over += counts.notes.roots_with_attributes;
    summary_.files_without_records += counts.without_records;
    summary_.groups += counts.groups;
    summary_.pages += counts.pages;
    summary_.bytes.written += counts.bytes_written;
  }
}

void Ledger::report(const Problem& problem) {
  const std::lock_guard lock(problem_mutex_);
  if (on_problem_) on_problem_(problem);
}

void Ledger::fail(const Problem& problem, bool is_directory) {
  update([&](Summary& summary) {
    ++(is_directory ? summary.directories.failed : summary.files.failed);
  });
  list_failure(problem);
}

void Ledger::fail_member(const Problem& problem) {
  update([](Summary& summary) { ++summary.members.failed; });
  list_failure(problem);
}

void Ledger::fail_source(const Problem& problem) {
  update([](Summary& summary) { ++summary.sources.failed; });
  list_failure(problem);
}

void Ledger::list_failure(const Problem& problem) {
  update([&](Summary& summary) {
    if (summary.failures.size() < Summary::max_failures_listed) summary.failures.push_back(problem);
  });
  report(problem);
  count_errors(1);
}

void Ledger::fail_or_stop(const std::string& path, const io::StoreError& error, bool is_directory) {
  if (error.failure() == io::Failure::whole_run) {
    stop(error);
  } else if (error.is_passing() &&
             read([](const Summary& summary) { return summary.following.is_on; })) {
    stop(fmt::format("{}: {}", path, error.what()), true);
  } else {
    fail({path, std::nullopt, error.what()}, is_directory);
  }
}

void Ledger::count_errors(std::int64_t errors) {
  const std::int64_t total = errors_ += errors;
  if (max_errors_ && total > static_cast<std::int64_t>(*max_errors_) && !stopping_) {
    stop(fmt::format("more errors than --max-errors {} allows", *max_errors_));
  }
}

void Ledger::stop(const std::exception& error) {
  const auto* const refusal = dynamic_cast<const io::StoreError*>(&error);
  stop(error.what(), refusal != nullptr && refusal->is_passing());
}

void Ledger::stop(std::string reason, bool is_outage) {
  const std::lock_guard lock(mutex_);
  if (stopping_.exchange(true)) return;
  summary_.stopped_because = std::move(reason);
  summary_.is_outage = is_outage;
  if (on_stop_) on_stop_();
}

void Ledger::on_stop(std::function<void()> action) {
  const std::lock_guard lock(mutex_);
  on_stop_ = std::move(action);
  if (on_stop_ && stopping_) on_stop_();
}

Summary Ledger::summary() const {
  const std::lock_guard lock(mutex_);
  return summary_;
}

}  // namespace sluice::engine
