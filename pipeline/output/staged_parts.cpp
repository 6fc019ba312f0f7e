#include "pipeline/output/staged_parts.h"

#include <fcntl.h>

#include <algorithm>
#include <utility>

namespace sluice::pipeline {
namespace {

// Smaller writes, from small files and from records that straddle chunks, go out with the next.
constexpr std::size_t buffer_bytes = 64 << 10;
constexpr std::uint64_t writeback_bytes = 8 << 20;

}  // namespace

void StagedParts::write(std::string_view bytes) {
  if (!file_.is_open()) {
    const std::filesystem::path path = area_.new_path();
    file_ = io::File(path, O_WRONLY | O_CREAT | O_EXCL);
    parts_.push_back({path});
    flushed_ = 0;
    written_back_ = 0;
  }
  if (buffer_.size() + bytes.size() <= buffer_bytes) {
    buffer_ += bytes;
  } else {
    flush(bytes);
  }
  parts_.back().bytes += bytes.size();
}

void StagedParts::flush(std::string_view more) {
  file_.write(buffer_, more, flushed_);
  flushed_ += buffer_.size() + more.size();
  buffer_.clear();
  if (flushed_ - written_back_ >= writeback_bytes) {
    file_.start_writeback(written_back_, flushed_ - written_back_);
    written_back_ = flushed_;
  }
}

std::uint64_t StagedParts::total_bytes() const {
  std::uint64_t total = 0;
  for (const Part& part : parts_) total += part.bytes;
  return total;
}

void StagedParts::end_part() {
  if (!file_.is_open()) return;
  flush();
  // A sync that has failed would seem to succeed if tried again, so the failure is remembered.
  if (std::exchange(sync_failed_, true)) throw std::runtime_error("the output could not be synced");
  file_.sync();
  sync_failed_ = false;
  file_ = {};
}

StagedParts::Mark StagedParts::mark() const {
  return {parts_.size(), parts_.empty() ? 0 : parts_.back().bytes, file_.is_open()};
}

void StagedParts::roll_back_to(Mark mark) {
  for (; parts_.size() > mark.parts; parts_.pop_back()) {
    file_ = {};
    buffer_.clear();
    std::filesystem::remove(parts_.back().path);
  }
  if (!mark.is_open) return;
  if (!file_.is_open()) {
    file_ = io::File(parts_.back().path, O_WRONLY);
    flushed_ = parts_.back().bytes;
  }
  parts_.back().bytes = mark.last_part_bytes;
  flushed_ = std::min(flushed_, mark.last_part_bytes);
  written_back_ = flushed_;
  buffer_.resize(mark.last_part_bytes - flushed_);
  file_.truncate(flushed_);
}

std::vector<Part> StagedParts::seal() {
  end_part();
  return parts_;
}

}  // namespace sluice::pipeline
