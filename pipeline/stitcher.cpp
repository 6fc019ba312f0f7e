#include "pipeline/stitcher.h"

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::pipeline {
namespace {

bool holds_nothing(const parse::Batch& batch) {
  return batch.ends().empty() && batch.rejects().empty();
}

}  // namespace

void Stitcher::take(Chunk& chunk) {
  if (chunk.cut.fault) std::rethrow_exception(chunk.cut.fault);
  document_.reader ? take_text(chunk) : take_piece(chunk);
}

void Stitcher::take_text(Chunk& chunk) {
  const std::string_view text = chunk.text.view();
  const std::optional<std::size_t> start =
      chunk.cut.starts_text ? 0 : reader().find_end(text, state_);
  hold(text.substr(0, start.value_or(text.size())));
  if (!start) return;
  read_carry();
  const bool guessed_right = chunk.read_from == start;
  if (guessed_right) emit(chunk.batch, true);
  read_rest(text.substr(guessed_right ? chunk.read_to : *start), chunk.batch);
}

void Stitcher::hold(std::string_view text) {
  if (carry_.size() + text.size() > context_.max_record_bytes) {
    refuse_long_record(tally_.lines + 1, reader().endless_record_hint());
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
  while (const auto end = reader().find_end(text, state_)) {
    batch.clear();
    const std::size_t consumed = reader().read(text, false, batch);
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
  const std::size_t capacity = reader().capacity_for(record.size());
  std::unique_lock lock(context_.oversize_mutex, std::defer_lock);
  if (capacity > context_.batch_bytes) lock.lock();

  parse::Batch batch = make_batch(capacity);
  reader().read(record, true, batch);
  emit(batch);
}

void Stitcher::take_piece(Chunk& chunk) {
  emit(chunk.batch, true);
  for (bool is_read = chunk.is_piece_read; !is_read;) {
    chunk.batch.clear();
    is_read = chunk.cut.piece->read(chunk.batch);
    const bool is_stuck = !is_read && holds_nothing(chunk.batch);
    emit(chunk.batch);
    if (is_stuck) is_read = read_oversize(*chunk.cut.piece);
  }
}

// Reads on into larger and larger batches until a record fits. Returns whether the piece is done.
bool Stitcher::read_oversize(parse::Piece& piece) {
  const std::lock_guard lock(context_.oversize_mutex);
  // Readers ask for room for the worst case, in which every byte is escaped.
  const std::size_t most = (parse::max_escape_bytes + 1) * context_.max_record_bytes;
  for (std::size_t capacity = context_.batch_bytes; capacity < most;) {
    capacity = std::min(2 * capacity, most);
    parse::Batch batch = make_batch(capacity);
    const bool is_read = piece.read(batch);
    const bool is_stuck = !is_read && holds_nothing(batch);
    emit(batch);
    if (!is_stuck) return is_read;
  }
  throw parse::FormatError(fmt::format(
      "line {}: the record that starts here takes more than the limit of {} KiB as JSON; raise "
      "--memory",
      piece.line(), most >> 10));
}

void Stitcher::finish(bool is_cut_short) {
  // A row that ends in CR is known to be whole only from the next byte, which at a split is no LF.
  if (is_cut_short && !carry_.empty() &&
      reader().find_end(parse::PaddedBuffer(" ").view(), state_) != 0)
    throw MisplacedSplit();
  read_carry();
}

void Stitcher::refuse_long_record(std::uint64_t line, std::string_view hint) const {
  throw parse::FormatError(fmt::format(
      "line {}: the record that starts here is longer than the limit of {} KiB; {}, or raise "
      "--memory to 64 times the longest record",
      line, context_.max_record_bytes >> 10, hint));
}

// For one record.
parse::Batch Stitcher::make_batch(std::size_t text_capacity) const {
  parse::Batch batch(text_capacity, 1);
  if (context_.tracks_origins) batch.track_origins();
  return batch;
}

void Stitcher::emit(parse::Batch& batch, bool was_read_ahead) {
  const Origin above{.line = tally_.lines, .number = tally_.records + tally_.rejected};
  tally_.records += batch.ends().size();
  tally_.rejected += batch.rejects().size();
  if (document_.reader) tally_.lines += batch.lines();
  tally_.notes += batch.notes();
  context_.records_seen.fetch_add(batch.ends().size(), std::memory_order_relaxed);
  sink_.add(batch, above, was_read_ahead);
}

}  // namespace sluice::pipeline
