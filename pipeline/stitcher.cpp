#include "pipeline/stitcher.h"

#include <fmt/core.h>

#include "parse/format_error.h"

namespace sluice::pipeline {

void Stitcher::take(Chunk& chunk) {
  const std::string_view text = chunk.text.view();
  const std::optional<std::size_t> start = chunk.sequence == 0 ? 0 : reader_.find_end(text, state_);
  hold(text.substr(0, start.value_or(text.size())));
  if (start) {
    read_carry();
    const bool guessed_right = chunk.read_from == start;
    if (guessed_right) emit(chunk.batch);
    read_rest(text.substr(guessed_right ? chunk.read_to : *start), chunk.batch);
  }
  if (chunk.is_last) finish(chunk.ends_file);
}

void Stitcher::hold(std::string_view text) {
  if (carry_.size() + text.size() > context_.max_record_bytes) {
    throw parse::FormatError(fmt::format(
        "line {}: the record that starts here is longer than the limit of {} KiB; {}, or raise "
        "--memory to 64 times the longest record",
        tally_.lines + 1, context_.max_record_bytes >> 10, reader_.endless_record_hint()));
  }
  carry_.append(text);
}

void Stitcher::read_carry() {
  if (!carry_.empty()) read_alone(carry_.view());
  carry_.set_size(0);
  if (carry_.capacity() > context_.batch_bytes) carry_ = {};
}

// Reads the whole records that a wrong guess or a full batch left, and holds what follows them.
void Stitcher::read_rest(std::string_view text, parse::Batch& batch) {
  state_ = {};
  while (const auto end = reader_.find_end(text, state_)) {
    batch.clear();
    const std::size_t consumed = reader_.read(text, false, batch);
    if (consumed > 0) {
      emit(batch);
    } else {
      read_alone(text.substr(0, *end));
    }
    text.remove_prefix(consumed > 0 ? consumed : *end);
  }
  hold(text);
}

// Reads one record into a batch made to fit it.
void Stitcher::read_alone(std::string_view record) {
  const std::size_t capacity = reader_.capacity_for(record.size());
  std::unique_lock lock(context_.oversize_mutex, std::defer_lock);
  if (capacity > context_.batch_bytes) lock.lock();

  parse::Batch batch(capacity);
  reader_.read(record, true, batch);
  // Ordinary batches are smaller than any page, so only here can a record outgrow one.
  if (const std::size_t size = batch.text().size(); size > encoder_.max_record_bytes()) {
    const std::uint64_t lines = batch.lines();
    batch.clear();
    batch.reject(fmt::format("the record takes {} bytes as JSON and does not fit a page of {}; "
                             "export it with --format jsonl",
                             size - 1, max_page_bytes),
                 record.substr(0, record.find_last_not_of("\r\n") + 1));
    batch.count_lines(lines);
  }
  emit(batch);
}

void Stitcher::finish(bool ends_file) {
  // A row that ends in CR is known to be whole only from the next byte, which at a split is no LF.
  if (!ends_file && !carry_.empty() && reader_.find_end(" ", state_) != 0) throw MisplacedSplit();
  read_carry();
  encoder_.finish();
}

void Stitcher::emit(const parse::Batch& batch) {
  encoder_.add(batch);
  tally_.records += batch.ends().size();
  context_.records_seen.fetch_add(batch.ends().size(), std::memory_order_relaxed);
  for (const parse::Reject& reject : batch.rejects()) {
    ++tally_.rejected;
    rejects_.reject(tally_.lines + reject.line, reject.cause, reject.raw);
  }
  tally_.lines += batch.lines();
  tally_.blank_lines += batch.blank_lines();
}

}  // namespace sluice::pipeline
