#include "pipeline/parquet/compressor.h"

#include <snappy.h>

#include <new>
#include <stdexcept>

#include <isa-l/igzip_lib.h>
#include <zstd.h>

namespace sluice::pipeline::parquet {

void Compressor::FreeZstd::operator()(ZSTD_CCtx_s* context) const {
  ZSTD_freeCCtx(context);
}

std::string_view Compressor::compress(std::string_view page) {
  if (codec_ == Codec::none) return page;
  const std::size_t bytes = codec_ == Codec::snappy ? to_snappy(page)
                            : codec_ == Codec::gzip ? to_gzip(page)
                                                    : to_zstd(page);
  return {stored_.data(), bytes};
}

std::size_t Compressor::to_snappy(std::string_view page) {
  std::size_t bytes = snappy::MaxCompressedLength(page.size());
  snappy::RawCompress(page.data(), page.size(), stored_.room_for(bytes), &bytes);
  return bytes;
}

std::size_t Compressor::to_gzip(std::string_view page) {
  constexpr std::size_t work_bytes = ISAL_DEF_LVL1_SMALL;
  char* const state = gzip_state_.room_for(sizeof(isal_zstream) + work_bytes);
  auto* const stream = new (state) isal_zstream;
  isal_deflate_stateless_init(stream);
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = 1;
  stream->level_buf = reinterpret_cast<std::uint8_t*>(state + sizeof(isal_zstream));
  stream->level_buf_size = work_bytes;
  stream->end_of_stream = 1;
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(page.data()));
  stream->avail_in = static_cast<std::uint32_t>(page.size());
  // What does not shrink is stored, at five bytes a block.
  stream->avail_out = stream->avail_in + stream->avail_in / 1024 + ISAL_DEF_MAX_HDR_SIZE;
  stream->next_out = reinterpret_cast<std::uint8_t*>(stored_.room_for(stream->avail_out));
  if (isal_deflate_stateless(stream) != COMP_OK) throw std::runtime_error("gzip failed on a page");
  return stream->total_out;
}

std::size_t Compressor::to_zstd(std::string_view page) {
  if (!zstd_) {
    zstd_.reset(ZSTD_createCCtx());
    if (!zstd_) throw std::bad_alloc();
    // After the encodings, higher levels gain only on prose, and short matches are mostly chance.
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_minMatch, 7);
  }
  const std::size_t room = ZSTD_compressBound(page.size());
  const std::size_t bytes =
      ZSTD_compress2(zstd_.get(), stored_.room_for(room), room, page.data(), page.size());
  if (ZSTD_isError(bytes) != 0) throw std::runtime_error(ZSTD_getErrorName(bytes));
  return bytes;
}

}  // namespace sluice::pipeline::parquet
