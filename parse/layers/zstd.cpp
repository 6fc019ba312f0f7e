#include <algorithm>
#include <bit>
#include <new>

#include <fmt/core.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "parse/layers/compression.h"
#include "parse/layers/decoder.h"

namespace sluice::parse {
namespace {

// Tables and block buffers, which the decoder touches however little it has produced.
constexpr std::size_t fixed_state_bytes = 384 << 10;

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder(std::unique_ptr<Lookahead> input, std::size_t max_window_bytes)
      : Decoder("zstd", std::move(input)), context_(ZSTD_createDCtx(), &ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
    const ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    window_log_ = std::clamp(static_cast<int>(std::bit_width(max_window_bytes)) - 1,
                             bounds.lowerBound, bounds.upperBound);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_log_);
  }

 private:
  bool begin_stream() override { return true; }

  Step decode(std::string_view available, std::span<char> into) override {
    ZSTD_inBuffer in{available.data(), available.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      refuse_window(std::size_t{1} << window_log_);
    }
    if (ZSTD_isError(status) != 0) fail(fmt::format("is damaged: {}", ZSTD_getErrorName(status)));
    return {in.pos, out.pos, status == 0};
  }

  // A window is allocated whole but becomes resident only as it is written.
  std::size_t state_bytes() const override {
    return std::min<std::size_t>(ZSTD_sizeof_DCtx(context_.get()), fixed_state_bytes + produced());
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_;
  int window_log_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> decode_zstd(std::unique_ptr<Lookahead> input,
                                        std::size_t max_window_bytes) {
  return std::make_unique<ZstdDecoder>(std::move(input), max_window_bytes);
}

}  // namespace sluice::parse
