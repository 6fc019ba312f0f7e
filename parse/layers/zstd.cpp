#include "parse/layers/zstd.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>

#include <fmt/core.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "parse/format_error.h"

namespace sluice::parse {
namespace {

// Tables and block buffers, which the decoder touches however little it has produced.
constexpr std::size_t fixed_state_bytes = 384 << 10;

class ZstdSource final : public ByteSource {
 public:
  ZstdSource(std::unique_ptr<Lookahead> input, std::size_t max_window_bytes)
      : input_(std::move(input)), context_(ZSTD_createDCtx(), &ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
    const ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    window_log_ = std::clamp(static_cast<int>(std::bit_width(max_window_bytes)) - 1,
                             bounds.lowerBound, bounds.upperBound);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_log_);
  }

  Pulled read(std::span<char> into) override {
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    while (out.pos < out.size) {
      const auto available = input_->peek(1);
      if (!available) break;
      if (available->empty() && !in_frame_) return {out.pos, true};

      ZSTD_inBuffer in{available->data(), available->size(), 0};
      const std::size_t before = out.pos;
      const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
      if (ZSTD_isError(status) != 0) fail(status);
      input_->skip(in.pos);
      consumed_ += in.pos;
      produced_ += out.pos - before;
      in_frame_ = status != 0;
      if (in_frame_ && available->empty() && out.pos == before) fail("is cut short");
    }
    return {out.pos, false};
  }

  // A window is allocated whole but becomes resident only as it is written.
  std::size_t retained_bytes() const override {
    return std::min<std::size_t>(ZSTD_sizeof_DCtx(context_.get()), fixed_state_bytes + produced_) +
           input_->retained_bytes();
  }

 private:
  [[noreturn]] void fail(std::size_t status) const {
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      throw FormatError(fmt::format(
          "the zstd data needs a window of more than {} MiB; raise --memory to eight times the "
          "window it was compressed with",
          (std::size_t{1} << window_log_) >> 20));
    }
    fail(fmt::format("is damaged: {}", ZSTD_getErrorName(status)));
  }

  [[noreturn]] void fail(std::string_view fault) const {
    throw FormatError(
        fmt::format("the zstd data {} (near byte {}); have the file written or uploaded again",
                    fault, consumed_));
  }

  std::unique_ptr<Lookahead> input_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_;
  int window_log_ = 0;
  std::uint64_t consumed_ = 0;
  std::uint64_t produced_ = 0;
  bool in_frame_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> decode_zstd(std::unique_ptr<Lookahead> input,
                                        std::size_t max_window_bytes) {
  return std::make_unique<ZstdSource>(std::move(input), max_window_bytes);
}

}  // namespace sluice::parse
