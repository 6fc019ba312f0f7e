#include <lzma.h>

#include <algorithm>
#include <new>

#include "parse/layers/compression.h"
#include "parse/layers/decoder.h"

namespace sluice::parse {
namespace {

// What the decoder needs beside its window.
constexpr std::size_t fixed_state_bytes = 256 << 10;

class XzDecoder final : public Decoder {
 public:
  XzDecoder(std::unique_ptr<Lookahead> input, std::size_t max_window_bytes)
      : Decoder("xz", std::move(input)), max_window_bytes_(max_window_bytes) {}
  ~XzDecoder() override { lzma_end(&stream_); }

 private:
  bool begin_stream() override {
    if (lzma_stream_decoder(&stream_, max_window_bytes_ + fixed_state_bytes,
                            LZMA_TELL_UNSUPPORTED_CHECK) != LZMA_OK) {
      throw std::bad_alloc();
    }
    return true;
  }

  Step decode(std::string_view available, std::span<char> into) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(available.data());
    stream_.avail_in = available.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    stream_.avail_out = into.size();
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status == LZMA_MEMLIMIT_ERROR) refuse_window(max_window_bytes_);
    if (status == LZMA_FORMAT_ERROR) fail("is followed by bytes that are not xz");
    if (status != LZMA_OK && status != LZMA_STREAM_END) fail("is damaged");
    return {available.size() - stream_.avail_in, into.size() - stream_.avail_out,
            status == LZMA_STREAM_END};
  }

  // A window is allocated whole but becomes resident only as it is written.
  std::size_t state_bytes() const override {
    return std::min<std::uint64_t>(lzma_memusage(&stream_), fixed_state_bytes + produced());
  }

  std::size_t max_window_bytes_;
  lzma_stream stream_{};
};

}  // namespace

std::unique_ptr<ByteSource> decode_xz(std::unique_ptr<Lookahead> input,
                                      std::size_t max_window_bytes) {
  return std::make_unique<XzDecoder>(std::move(input), max_window_bytes);
}

}  // namespace sluice::parse
