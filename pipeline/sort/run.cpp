#include "pipeline/sort/run.h"

#include <lz4.h>

#include <stdexcept>
#include <utility>

#include "pipeline/sort/large_buffer.h"

namespace sluice::pipeline {
namespace {

constexpr std::size_t max_samples = 64;
constexpr std::size_t max_samples_bytes =
    max_samples * (Entry::header_bytes + Run::max_sample_bytes);
constexpr int lz4_acceleration = 4;

}  // namespace

// A sample is stored as an entry with no record.
std::vector<Run::Sample> Run::samples() const {
  std::string stored(sample_bytes, '\0');
  if (file) {
    file->read_some(end, stored);
  } else {
    memory.view().copy(stored.data(), sample_bytes, end);
  }
  std::vector<Sample> all;
  for (std::size_t at = 0; at < stored.size();) {
    const Entry entry(&stored[at]);
    all.push_back({std::string(entry.key()), entry.origin().line, entry.origin().number});
    at += entry.bytes().size();
  }
  return all;
}

RunWriter::RunWriter(std::size_t bytes, std::size_t block_bytes) : block_bytes_(block_bytes) {
  reserve_large(buffer_, bytes + max_samples_bytes);
}

RunWriter::RunWriter(std::shared_ptr<parse::Scratch> file, std::size_t block_bytes)
    : block_bytes_(block_bytes) {
  run_.begin = file->size();
  run_.file = std::move(file);
}

// Every second sample is dropped whenever there are too many, so they stay evenly spread.
void RunWriter::start_block(Entry first) {
  if (run_.file) write_block();
  block_end_ = buffer_.size() + block_bytes_;
  if (blocks_++ % blocks_per_sample_ != 0) return;
  if (samples_.size() == max_samples) {
    for (std::size_t index = 0; index < max_samples / 2; ++index) {
      samples_[2 * index].entries += samples_[2 * index + 1].entries;
      if (index > 0) samples_[index] = std::move(samples_[2 * index]);
    }
    samples_.resize(max_samples / 2);
    blocks_per_sample_ *= 2;
  }
  samples_.push_back({std::string(first.key().substr(0, Run::max_sample_bytes)),
                      run_.file ? run_.file->size() : buffer_.size(), 0});
}

void RunWriter::write_block() {
  if (buffer_.empty()) return;
  if (buffer_.size() > LZ4_MAX_INPUT_SIZE)
    throw std::runtime_error("a record of about 2 GiB or more cannot be sorted");
  BlockHeader header{0, static_cast<std::int32_t>(buffer_.size())};
  const int most = LZ4_compressBound(header.bytes);
  char* const out = packed_.room_for(sizeof header + static_cast<std::size_t>(most));
  header.packed_bytes =
      LZ4_compress_fast(buffer_.data(), out + sizeof header, header.bytes, most, lz4_acceleration);
  std::memcpy(out, &header, sizeof header);
  run_.file->append({out, sizeof header + static_cast<std::size_t>(header.packed_bytes)});
  run_.block_bytes = std::max(run_.block_bytes, buffer_.size());
  buffer_.set_size(0);
}

Run RunWriter::finish() {
  if (run_.file) write_block();
  const std::size_t entry_bytes = buffer_.size();
  for (const Run::Sample& sample : samples_) {
    const parse::PaddedBuffer key(sample.key);
    Entry::append(buffer_, key.view(), key.view().substr(0, 0),
                  {.line = sample.offset, .number = sample.entries});
  }
  run_.sample_bytes = buffer_.size() - entry_bytes;
  if (run_.file) {
    run_.end = run_.file->size();
    run_.file->append(buffer_.view());
  } else {
    run_.end = entry_bytes;
    run_.memory = std::move(buffer_);
  }
  return std::move(run_);
}

RunCursor::RunCursor(const Run& run, std::string_view bound) : run_(&run), offset_(run.begin) {
  if (!bound.empty()) {
    for (const Run::Sample& sample : run.samples()) {
      if (sample.key < bound) offset_ = sample.offset;
    }
  }
  if (run.file) return;
  at_ = run.memory.data() + std::exchange(offset_, run.end);
  end_ = run.memory.data() + run.end;
}

bool RunCursor::read_block(parse::PaddedBuffer& packed) {
  if (offset_ == run_->end) return false;
  if (at_ == nullptr)
    run_->file->read_some(offset_, {reinterpret_cast<char*>(&header_), sizeof header_});
  const BlockHeader header = header_;
  const auto packed_bytes = static_cast<std::size_t>(header.packed_bytes);
  const auto damaged = [] {
    return std::runtime_error("a temporary file of the sort is damaged; check the disk");
  };
  if (packed_bytes > run_->end - offset_ - sizeof header) throw damaged();
  // With the next header. After the last block come the samples, which are longer than one.
  const std::size_t bytes = packed_bytes + sizeof header;
  run_->file->read_some(offset_ + sizeof header, {packed.room_for(bytes), bytes});
  std::memcpy(&header_, packed.data() + packed_bytes, sizeof header_);
  offset_ += bytes;
  block_.reserve(run_->block_bytes);
  if (LZ4_decompress_safe(packed.data(), block_.data(), header.packed_bytes,
                          static_cast<int>(run_->block_bytes)) != header.bytes) {
    throw damaged();
  }
  at_ = block_.data();
  end_ = at_ + header.bytes;
  return true;
}

}  // namespace sluice::pipeline
