#include "pipeline/output/stream.h"

#include <utility>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::pipeline {

Stream::Stream(io::File file, StreamSettings settings)
    : file_(std::move(file)), settings_(std::move(settings)) {
  file_.enlarge_pipe();
  if (!settings_.csv) return;
  held_.emplace(settings_.make_scratch);
  surveyor_.emplace(settings_.csv->columns, settings_.csv->is_verbatim);
}

void Stream::flush(bool is_durable) {
  {
    const std::lock_guard lock(held_mutex_);
    if (fault_) std::rethrow_exception(fault_);
    if (held_ && surveyor_->column_count() > 0) release();
  }
  if (is_durable && S_ISREG(file_.status().st_mode)) file_.sync();
}

// Returns false once the header is out.
bool Stream::hold(const Records& records) {
  const std::lock_guard lock(held_mutex_);
  if (fault_) std::rethrow_exception(fault_);
  if (!held_) return false;
  surveyor_->widen(records, 0);
  try {
    held_->append({records.text, records.ends});
  } catch (const std::exception& error) {
    // The records of other files are lost with it.
    fault_ = std::make_exception_ptr(std::runtime_error(error.what()));
    std::rethrow_exception(fault_);
  }
  if (held_->size() >= settings_.max_held_bytes) release();
  return true;
}

void Stream::release() {
  const RecordSpool held = std::move(held_.value());
  held_.reset();
  columns_ = surveyor_->columns();
  try {
    Writer writer(*this);
    writer.write(surveyor_->header(), true);
    held.replay([&](const Records& records) { writer.add_rows(records); });
  } catch (...) {
    fault_ = std::current_exception();
    throw;
  }
}

void Stream::Writer::add(const Records& records) {
  if (records.text.empty()) return;
  if (!stream_.settings_.csv) return write(records.text, records.size() > 0);
  if (encoder_ || !stream_.hold(records)) add_rows(records);
}

void Stream::Writer::add_rows(const Records& records) {
  if (!encoder_) encoder_.emplace(stream_.columns_, stream_.settings_.csv->is_verbatim);
  for (std::size_t index = 0; index < records.size();) {
    rows_.clear();
    const std::size_t next = encoder_->encode(records, index, rows_);
    if (std::exchange(index, next) != next) {
      write(rows_.text.view(), true);
      continue;
    }
    encoder_->widen(records, index);
    const std::string column = encoder_->columns().back();
    encoder_.reset();
    throw parse::FormatError(fmt::format(
        "it has the column {}, and the header has already gone out without it; write to a folder "
        "with --to, or choose the columns with --columns",
        parse::json_string(column)));
  }
}

// Each piece is a frame of its own, so that files can take turns and compress at the same time.
void Stream::Writer::write(std::string_view text, bool ends_line) {
  if (stream_.settings_.compression != Compression::none) {
    if (!compressor_) compressor_ = make_compressor(stream_.settings_.compression);
    packed_.set_size(0);
    const Compressor::Output output = [&](std::string_view bytes) { packed_.append(bytes); };
    compressor_->write(text, output);
    compressor_->end_frame(output);
    text = packed_.view();
  }
  if (!std::exchange(has_turn_, true)) stream_.turn_.wait();
  try {
    stream_.file_.write(text);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::broken_pipe) stream_.was_closed_ = true;
    end_turn();
    throw;
  }
  stream_.bytes_written_ += text.size();
  if (ends_line) end_turn();
}

void Stream::Writer::end_turn() {
  if (std::exchange(has_turn_, false)) stream_.turn_.post();
}

std::size_t Stream::Writer::retained_bytes() const {
  return rows_.retained_bytes() + packed_.capacity() + (encoder_ ? encoder_->retained_bytes() : 0) +
         (compressor_ ? compressor_->retained_bytes() : 0);
}

}  // namespace sluice::pipeline
