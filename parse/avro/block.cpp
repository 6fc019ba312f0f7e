#include "parse/avro/block.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/binary/snappy.h"

namespace sluice::parse::avro {
namespace {

constexpr std::size_t max_size_bytes = 5;

}  // namespace

std::string block_at(std::uint64_t offset) {
  return fmt::format("block at byte {}", offset);
}

template <typename Work>
void Block::decompressing(const Work& work) const {
  try {
    work();
  } catch (const binary::Damage& damage) {
    fail(damage.what());
  } catch (const FormatError& error) {
    throw FormatError(block_at(offset_) + ": " + error.what());
  }
}

Block::Block(Codec codec, std::string_view stored, std::uint64_t offset,
             std::size_t max_window_bytes)
    : offset_(offset), max_window_bytes_(max_window_bytes) {
  if (codec == Codec::null) {
    rest_ = stored;
  } else if (codec == Codec::snappy) {
    decompressing([&] { whole_ = decompress_snappy_block(stored); });
    rest_ = whole_.view();
  } else {
    stream_ = decompress(codec, std::make_unique<Lookahead>(source_of(stored)), max_window_bytes);
  }
}

Block::Block(Codec codec, std::unique_ptr<ByteSource> source, std::uint64_t stored_bytes,
             std::uint64_t offset, std::size_t max_window_bytes)
    : offset_(offset), max_window_bytes_(max_window_bytes) {
  auto stored = std::make_unique<Lookahead>(std::move(source));
  const auto fits = [&](std::uint64_t bytes) { return bytes <= max_window_bytes / 2; };
  decompressing([&] {
    if (codec == Codec::snappy && fits(stored_bytes) &&
        fits(binary::snappy_size(stored->need(max_size_bytes)).value_or(0))) {
      whole_ = decompress_snappy_block(stored->need(stored_bytes));
      rest_ = whole_.view();
    } else {
      stream_ = decompress(codec, std::move(stored), max_window_bytes);
    }
  });
}

void Block::refill(std::size_t minimum) {
  if (stream_->ended()) return;
  if (rest_.size() >= max_window_bytes_) {
    throw FormatError(
        fmt::format("{}: a record is longer than {} bytes; if it is not damaged, raise --memory",
                    block_at(offset_), max_window_bytes_));
  }
  stream_->skip(peeked_bytes_ - rest_.size());
  decompressing([&] { rest_ = stream_->need(std::min(minimum, max_window_bytes_)); });
  peeked_bytes_ = rest_.size();
}

void Block::finish() {
  if (rest_.empty() && stream_) refill(1);
  if (!rest_.empty()) fail("it holds more than the records it counts");
}

std::size_t Block::retained_bytes() const {
  return whole_.capacity() + (stream_ ? stream_->retained_bytes() : 0);
}

void Block::fail(std::string_view fault) const {
  binary::fail_damaged(block_at(offset_), fault);
}

}  // namespace sluice::parse::avro
