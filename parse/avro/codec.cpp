#include "parse/avro/codec.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>

#include "parse/binary/byte_reader.h"
#include "parse/binary/checksum.h"
#include "parse/binary/snappy.h"
#include "parse/layers/compression.h"

namespace sluice::parse::avro {
namespace {

// In the order of Codec.
constexpr std::array<std::string_view, 6> codec_names{"null",  "deflate", "snappy",
                                                      "bzip2", "xz",      "zstandard"};

constexpr std::size_t crc_bytes = 4;

// Snappy data is followed by the CRC-32 of what it stands for, big-endian.
void check_crc(std::uint32_t crc, std::string_view stated) {
  if (stated.size() != crc_bytes ||
      crc != __builtin_bswap32(binary::load<std::uint32_t>(stated.data()))) {
    throw binary::Damage("it fails its checksum");
  }
}

class CheckedSnappy final : public ByteSource {
 public:
  explicit CheckedSnappy(std::unique_ptr<Lookahead> input)
      : input_(std::move(input)), snappy_(binary::stream_snappy(*input_)) {}

  Pulled read(std::span<char> into) override {
    const Pulled pulled = snappy_->read(into);
    crc_ = binary::crc32_of({into.data(), pulled.size}, crc_);
    if (pulled.ended) check_crc(crc_, input_->need(crc_bytes + 1));
    return pulled;
  }

  std::size_t retained_bytes() const override {
    return input_->retained_bytes() + snappy_->retained_bytes();
  }

 private:
  std::unique_ptr<Lookahead> input_;
  std::unique_ptr<ByteSource> snappy_;
  std::uint32_t crc_ = 0;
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
  throw FormatError(fmt::format(
      "header: the codec {:?} is not one of Avro's; have the file written with one of {}",
      name.substr(0, 40), fmt::join(codec_names, ", ")));
}

std::unique_ptr<Lookahead> decompress(Codec codec, std::unique_ptr<Lookahead> stored,
                                      std::size_t max_window_bytes) {
  switch (codec) {
    case Codec::deflate:
      return std::make_unique<Lookahead>(std::make_unique<OneDeflateStream>(std::move(stored)));
    case Codec::snappy:
      return std::make_unique<Lookahead>(std::make_unique<CheckedSnappy>(std::move(stored)));
    case Codec::bzip2:
      return std::make_unique<Lookahead>(decode_bzip2(std::move(stored)));
    case Codec::xz:
      return std::make_unique<Lookahead>(decode_xz(std::move(stored), max_window_bytes));
    case Codec::zstandard:
      return std::make_unique<Lookahead>(decode_zstd(std::move(stored), max_window_bytes));
    default:
      return stored;
  }
}

PaddedBuffer decompress_snappy_block(std::string_view stored) {
  const std::string_view packed = stored.substr(0, std::max(stored.size(), crc_bytes) - crc_bytes);
  const auto size = binary::snappy_size(packed);
  PaddedBuffer plain;
  // No three bytes stand for more than 64.
  const bool is_possible = size && *size / 22 <= packed.size();
  if (is_possible) plain.reserve(*size);
  if (!is_possible || !binary::decompress_snappy(packed, {plain.data(), *size})) {
    throw binary::Damage("its snappy data is damaged");
  }
  plain.set_size(*size);
  check_crc(binary::crc32_of(plain.view()), stored.substr(packed.size()));
  return plain;
}

}  // namespace sluice::parse::avro
