#include "parse/avro/block.h"

#include <snappy.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "parse/layers/compression.h"

namespace sluice::parse::avro {
namespace {

// In the order of Codec.
constexpr std::array<std::string_view, 6> codec_names{"null",  "deflate", "snappy",
                                                      "bzip2", "xz",      "zstandard"};

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : rest_(bytes) {}

  Pulled read(std::span<char> into) override {
    const std::size_t size = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(size);
    return {size, rest_.empty()};
  }

 private:
  std::string_view rest_;
};

// Stops at the end of the first stream, unlike a layer: the Python writers leave part of a zlib
// checksum after it.
class OneDeflateStream final : public ByteSource {
 public:
  explicit OneDeflateStream(std::unique_ptr<Lookahead> input) : input_(std::move(input)) {
    isal_inflate_init(&state_);
  }

  Pulled read(std::span<char> into) override {
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = static_cast<std::uint32_t>(into.size());
    while (state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH) {
      const auto stored = input_->peek(1);
      if (!stored) break;
      const std::uint32_t room = state_.avail_out;
      state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(stored->data()));
      state_.avail_in = static_cast<std::uint32_t>(stored->size());
      const int status = isal_inflate(&state_);
      const bool is_stuck =
          stored->empty() && state_.avail_out == room && state_.block_state != ISAL_BLOCK_FINISH;
      if (status != ISAL_DECOMP_OK || is_stuck) throw binary::Damage("its deflate data is damaged");
      input_->skip(stored->size() - state_.avail_in);
    }
    return {into.size() - state_.avail_out, state_.block_state == ISAL_BLOCK_FINISH};
  }

  std::size_t retained_bytes() const override { return sizeof state_ + input_->retained_bytes(); }

 private:
  std::unique_ptr<Lookahead> input_;
  inflate_state state_;
};

}  // namespace

Codec codec_named(std::string_view name) {
  const auto* const found = std::ranges::find(codec_names, name);
  if (found != codec_names.end()) return static_cast<Codec>(found - codec_names.begin());
  throw FormatError(
      fmt::format("header: the codec {:?} is not one of Avro's; have the file written with one of {}",
                  name.substr(0, 40), fmt::join(codec_names, ", ")));
}

std::string block_at(std::uint64_t offset) {
  return fmt::format("block at byte {}", offset);
}

Block::Block(Codec codec, std::string_view stored, std::uint64_t offset, const ReadLimits& limits)
    : offset_(offset), limits_(limits) {
  if (codec == Codec::null) {
    rest_ = stored;
  } else if (codec == Codec::snappy) {
    open_snappy(stored);
  } else {
    open_stream(codec, std::make_unique<MemorySource>(stored));
  }
}

Block::Block(Codec codec, std::unique_ptr<ByteSource> stored, std::uint64_t stored_bytes,
             std::uint64_t offset, const ReadLimits& limits)
    : offset_(offset), limits_(limits) {
  if (codec == Codec::snappy) {
    check_size(stored_bytes);
    open_snappy(Lookahead(std::move(stored)).need(stored_bytes));
  } else {
    open_stream(codec, std::move(stored));
  }
}

// Snappy can only be decompressed whole. The CRC-32 of the result follows it, big-endian.
void Block::open_snappy(std::string_view stored) {
  const std::size_t packed = stored.size() - std::min<std::size_t>(stored.size(), 4);
  std::size_t size = 0;
  // No three bytes stand for more than 64.
  if (!snappy::GetUncompressedLength(stored.data(), packed, &size) || size / 22 > packed) {
    fail("its snappy data is damaged");
  }
  check_size(size);
  whole_.reserve(size);
  if (!snappy::RawUncompress(stored.data(), packed, whole_.data())) {
    fail("its snappy data is damaged");
  }
  rest_ = {whole_.data(), size};
  if (crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(rest_.data()), size) !=
      __builtin_bswap32(binary::load<std::uint32_t>(stored.data() + packed))) {
    fail("it fails its checksum");
  }
}

void Block::open_stream(Codec codec, std::unique_ptr<ByteSource> stored) {
  stream_ = std::make_unique<Lookahead>(std::move(stored));
  if (codec == Codec::null) return;
  std::unique_ptr<ByteSource> decoded;
  if (codec == Codec::deflate) {
    decoded = std::make_unique<OneDeflateStream>(std::move(stream_));
  } else if (codec == Codec::bzip2) {
    decoded = decode_bzip2(std::move(stream_));
  } else {
    decoded = (codec == Codec::xz ? decode_xz : decode_zstd)(std::move(stream_),
                                                             limits_.max_window_bytes);
  }
  stream_ = std::make_unique<Lookahead>(std::move(decoded));
}

void Block::check_size(std::uint64_t bytes) const {
  if (bytes <= limits_.max_window_bytes) return;
  throw FormatError(fmt::format("{}: its {} bytes of snappy data must be in memory at once; {}",
                                block_at(offset_), bytes, binary::memory_for_window(bytes)));
}

void Block::refill(std::size_t minimum) {
  if (stream_->ended()) return;
  if (rest_.size() >= limits_.max_window_bytes) {
    throw FormatError(
        fmt::format("{}: a record is longer than {} bytes; if it is not damaged, raise --memory",
                    block_at(offset_), limits_.max_window_bytes));
  }
  stream_->skip(peeked_bytes_ - rest_.size());
  try {
    rest_ = stream_->need(std::min(minimum, limits_.max_window_bytes));
  } catch (const binary::Damage& damage) {
    fail(damage.what());
  } catch (const FormatError& error) {
    throw FormatError(block_at(offset_) + ": " + error.what());
  }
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
