#include "pipeline/output/compressor.h"

#include <stdexcept>
#include <utility>

#include <isa-l/igzip_lib.h>
#include <zstd.h>

namespace sluice::pipeline {
namespace {

constexpr std::size_t output_bytes = 128 << 10;

class Uncompressed final : public Compressor {
 public:
  void write(std::string_view text, const Output& output) override {
    if (!text.empty()) output(text);
  }
  void end_frame(const Output& /*output*/) override {}
  void reset() override {}
  std::size_t retained_bytes() const override { return 0; }
};

// What the two codecs share: each turn of theirs fills one buffer.
class Codec : public Compressor {
 public:
  void write(std::string_view text, const Output& output) final {
    if (text.empty()) return;
    if (!std::exchange(is_in_frame_, true)) begin_frame();
    run(text, false, output);
  }

  void end_frame(const Output& output) final {
    if (std::exchange(is_in_frame_, false)) run({}, true, output);
  }

  void reset() final { is_in_frame_ = false; }

 protected:
  struct Turn {
    std::size_t bytes;
    bool is_done;
  };

 private:
  virtual void begin_frame() = 0;
  // Takes what it uses off `text`.
  virtual Turn turn(std::string_view& text, bool ends_frame, char* out) = 0;

  void run(std::string_view text, bool ends_frame, const Output& output) {
    for (bool is_done = false; !is_done;) {
      const Turn result = turn(text, ends_frame, buffer_.get());
      if (result.bytes > 0) output({buffer_.get(), result.bytes});
      is_done = result.is_done;
    }
  }

  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(output_bytes);
  bool is_in_frame_ = false;
};

// ISA-L is several times as fast as zlib at its fastest, and about as tight.
class Gzip final : public Codec {
 public:
  std::size_t retained_bytes() const override {
    return sizeof *this + ISAL_DEF_LVL1_DEFAULT + output_bytes;
  }

 private:
  void begin_frame() override {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.level = 1;
    stream_.level_buf = tables_.get();
    stream_.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  }

  Turn turn(std::string_view& text, bool ends_frame, char* out) override {
    stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
    stream_.avail_in = static_cast<std::uint32_t>(text.size());
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out);
    stream_.avail_out = output_bytes;
    stream_.end_of_stream = ends_frame ? 1 : 0;
    if (isal_deflate(&stream_) != COMP_OK) throw std::runtime_error("gzip compression failed");
    text.remove_prefix(text.size() - stream_.avail_in);
    return {output_bytes - stream_.avail_out,
            ends_frame ? stream_.internal_state.state == ZSTATE_END : text.empty()};
  }

  isal_zstream stream_{};
  std::unique_ptr<std::uint8_t[]> tables_ =
      std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL1_DEFAULT);
};

class Zstd final : public Codec {
 public:
  Zstd() {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  std::size_t retained_bytes() const override {
    return ZSTD_sizeof_CCtx(context_.get()) + output_bytes;
  }

 private:
  void begin_frame() override { ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only); }

  Turn turn(std::string_view& text, bool ends_frame, char* out) override {
    ZSTD_inBuffer input{text.data(), text.size(), 0};
    ZSTD_outBuffer output{out, output_bytes, 0};
    const std::size_t left = ZSTD_compressStream2(context_.get(), &output, &input,
                                                  ends_frame ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(left) != 0)
      throw std::runtime_error(std::string("zstd compression failed: ") + ZSTD_getErrorName(left));
    text.remove_prefix(input.pos);
    return {output.pos, ends_frame ? left == 0 : text.empty()};
  }

  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<Compressor> make_compressor(Compression compression) {
  if (compression == Compression::gzip) return std::make_unique<Gzip>();
  if (compression == Compression::zstd) return std::make_unique<Zstd>();
  return std::make_unique<Uncompressed>();
}

}  // namespace sluice::pipeline
