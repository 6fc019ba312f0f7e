#pragma once

#include <memory>
#include <string_view>

#include "pipeline/parquet/bytes.h"
#include "pipeline/parquet/format.h"

struct ZSTD_CCtx_s;

namespace sluice::pipeline::parquet {

class Compressor {
 public:
  explicit Compressor(Codec codec) : codec_(codec) {}

  // The result lasts until the next call.
  std::string_view compress(std::string_view page);

 private:
  struct FreeZstd {
    void operator()(ZSTD_CCtx_s* context) const;
  };

  std::size_t to_snappy(std::string_view page);
  std::size_t to_gzip(std::string_view page);
  std::size_t to_zstd(std::string_view page);

  Codec codec_;
  PaddedBuffer stored_;
  PaddedBuffer gzip_state_;
  std::unique_ptr<ZSTD_CCtx_s, FreeZstd> zstd_;
};

}  // namespace sluice::pipeline::parquet
