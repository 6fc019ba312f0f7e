#include "parse/binary/record_writer.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::parse::binary {
namespace {

// Few enough to be checked while they are still in the nearest cache.
constexpr std::size_t best_run_records = 64;
constexpr std::size_t max_keys_compared_in_pairs = 12;

}  // namespace

bool RecordWriter::attach(Batch& batch) {
  batch_ = &batch;
  return next_run();
}

bool RecordWriter::detach() {
  commit_run();
  return aside_.empty();
}

char* RecordWriter::move_aside(char* out, std::size_t size) {
  const auto written = static_cast<std::size_t>(out - start_);
  // A reservation allows for the worst escaping, and a little more.
  if (written > max_record_bytes_ || size / 8 > max_record_bytes_ + padding) refuse_long_record();
  PaddedBuffer larger;
  larger.reserve(2 * written + size + 1024);
  std::copy_n(start_, written, larger.data());
  aside_ = std::move(larger);
  is_aside_ = true;
  start_ = aside_.data();
  limit_ = start_ + aside_.capacity();
  return start_ + written;
}

bool RecordWriter::hold(const char* end) {
  aside_.set_size(static_cast<std::size_t>(end - start_));
  is_aside_ = false;
  return next_run();
}

bool RecordWriter::next_run() {
  commit_run();
  if (!batch_->has_room(aside_.size())) return false;
  if (!aside_.empty()) {
    commit_checked(std::exchange(aside_, {}).view());
    if (!batch_->has_room(0)) return false;
  }
  start_ = run_ = batch_->text_tail();
  limit_ = run_ + batch_->text_room();
  ends_ = batch_->ends_tail();
  run_offset_ = static_cast<std::uint32_t>(batch_->text().size());
  max_run_records_ = std::min(batch_->record_room(), best_run_records);
  return true;
}

// Quotes part the strings, so they are all UTF-8 if and only if the whole text is.
void RecordWriter::commit_run() {
  if (run_records_ == 0) return;
  const std::size_t records = std::exchange(run_records_, 0);
  std::string_view text(run_, ends_[records - 1] - run_offset_);
  if (is_utf8(text)) {
    batch_->set_line(row_);
    batch_->commit(text.size(), records);
    row_ += records;
    return;
  }
  while (!text.empty()) {
    const std::string_view record = text.substr(0, text.find('\n') + 1);
    text.remove_prefix(record.size());
    commit_checked(record);
  }
}

void RecordWriter::commit_checked(std::string_view record) {
  if (is_utf8(record)) {
    std::memmove(batch_->text_tail(), record.data(), record.size());
    batch_->set_line(row_);
    batch_->commit_record(record.size());
  } else {
    batch_->reject_at(row_, "a string is not UTF-8; have it written as UTF-8, or as bytes",
                      record.substr(0, record.size() - 1));
  }
  ++row_;
}

void RecordWriter::refuse_long_record() const {
  throw FormatError(
      fmt::format("row {}: the record is longer than {} bytes as JSON; raise --memory to 64 times "
                  "its length, or leave out its largest values with --columns",
                  row(), max_record_bytes_));
}

char* RecordWriter::begin_key(char* out, std::size_t map) {
  out = put(out, entries_.size() == map ? '{' : ',');
  entries_.push_back({static_cast<std::size_t>(out - start_)});
  return out;
}

char* RecordWriter::end_key(char* out) {
  Entry& entry = entries_.back();
  if (start_[entry.key] != '"') {
    const std::string json(start_ + entry.key, out);
    out = reserve(start_ + entry.key, 2 * json.size() + 2);
    *out++ = '"';
    for (const char byte : json) out = write_escaped(out, byte);
    *out++ = '"';
  }
  entry.key_size = static_cast<std::size_t>(out - start_) - entry.key;
  return put(out, ':');
}

char* RecordWriter::close_map(char* out, std::size_t map) {
  out = entries_.size() == map ? put(out, '{') : drop_repeated_keys(out, map);
  entries_.resize(map, {0});
  return put(out, '}');
}

char* RecordWriter::drop_repeated_keys(char* out, std::size_t map) {
  const std::span entries = std::span(entries_).subspan(map);
  const auto key_of = [&](const Entry& entry) {
    return std::string_view(start_ + entry.key, entry.key_size);
  };
  bool may_repeat = entries.size() > max_keys_compared_in_pairs;
  for (std::size_t later = 1; later < entries.size() && !may_repeat; ++later) {
    for (const Entry& earlier : entries.first(later)) {
      may_repeat |= key_of(earlier) == key_of(entries[later]);
    }
  }
  if (!may_repeat) return out;

  std::vector<std::pair<std::string_view, std::size_t>> sorted;
  sorted.reserve(entries.size());
  for (const Entry& entry : entries) sorted.emplace_back(key_of(entry), sorted.size());
  std::ranges::sort(sorted);
  for (std::size_t index = 1; index < sorted.size(); ++index) {
    if (sorted[index - 1].first == sorted[index].first) {
      entries[sorted[index - 1].second].key_size = 0;
    }
  }
  // Each entry moves with the comma after it. The last has none, and is always kept.
  char* kept = start_ + entries.front().key;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (entries[index].key_size == 0) continue;
    const char* const begin = start_ + entries[index].key;
    const char* const end = index + 1 < entries.size() ? start_ + entries[index + 1].key : out;
    std::memmove(kept, begin, static_cast<std::size_t>(end - begin));
    kept += end - begin;
  }
  return kept;
}

}  // namespace sluice::parse::binary
