#include "parse/parquet/codec.h"

#include <brotli/decode.h>
#include <lz4.h>

#include <array>
#include <memory>

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "parse/binary/byte_reader.h"
#include "parse/binary/snappy.h"

namespace sluice::parse::parquet {
namespace {

constexpr std::array<std::string_view, 8> names{"none",   "snappy", "gzip", "LZO",
                                                "brotli", "LZ4",    "zstd", "LZ4_RAW"};

// Any number of members. A few writers use zlib's wrapper instead.
bool from_gzip(std::string_view stored, std::span<char> into) {
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  while (!stored.empty()) {
    isal_inflate_init(state.get());
    state->crc_flag = stored.front() == '\x1f' ? ISAL_GZIP : ISAL_ZLIB;
    state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(stored.data()));
    state->avail_in = static_cast<std::uint32_t>(stored.size());
    state->next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state->avail_out = static_cast<std::uint32_t>(into.size());
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH) {
      return false;
    }
    stored.remove_prefix(stored.size() - state->avail_in);
    into = into.last(state->avail_out);
  }
  return into.empty();
}

bool from_brotli(std::string_view stored, std::span<char> into) {
  std::size_t size = into.size();
  return BrotliDecoderDecompress(
             stored.size(), reinterpret_cast<const std::uint8_t*>(stored.data()), &size,
             reinterpret_cast<std::uint8_t*>(into.data())) == BROTLI_DECODER_RESULT_SUCCESS &&
         size == into.size();
}

// The size of the result, or more than `into` if there is none.
std::size_t from_lz4_block(std::string_view stored, std::span<char> into) {
  return static_cast<std::size_t>(LZ4_decompress_safe(
      stored.data(), into.data(), static_cast<int>(stored.size()), static_cast<int>(into.size())));
}

// Hadoop writes the size of some data, and then blocks, each after its own size, until it is all
// there.
bool from_hadoop_lz4(std::string_view stored, std::span<char> into) {
  const auto take_size = [&]() -> std::size_t {
    if (stored.size() < 4) return SIZE_MAX;
    stored.remove_prefix(4);
    return __builtin_bswap32(binary::load<std::uint32_t>(stored.data() - 4));
  };
  while (!stored.empty()) {
    std::size_t owed = take_size();
    if (owed > into.size()) return false;
    while (owed > 0) {
      const std::size_t block = take_size();
      if (block > stored.size()) return false;
      const std::size_t size = from_lz4_block(stored.substr(0, block), into.first(owed));
      if (size > owed) return false;
      stored.remove_prefix(block);
      into = into.subspan(size);
      owed -= size;
    }
  }
  return into.empty();
}

}  // namespace

std::string codec_name(Codec codec) {
  const auto number = static_cast<unsigned>(codec);
  return number < names.size() ? std::string(names[number]) : "codec " + std::to_string(number);
}

bool can_decompress(Codec codec) {
  return static_cast<unsigned>(codec) < names.size() && codec != Codec::lzo;
}

bool decompress(Codec codec, std::string_view stored, std::span<char> into) {
  // A page of nothing but nulls may have nothing to compress, and writers differ in how they say
  // so.
  if (into.empty()) return true;
  switch (codec) {
    case Codec::snappy:
      return binary::decompress_snappy(stored, into);
    case Codec::gzip:
      return from_gzip(stored, into);
    case Codec::brotli:
      return from_brotli(stored, into);
    case Codec::zstd:
      return ZSTD_decompress(into.data(), into.size(), stored.data(), stored.size()) == into.size();
    case Codec::lz4:
      // Writers never agreed on what this one means.
      return from_hadoop_lz4(stored, into) || from_lz4_block(stored, into) == into.size();
    case Codec::lz4_raw:
      return from_lz4_block(stored, into) == into.size();
    default:
      return false;
  }
}

}  // namespace sluice::parse::parquet
