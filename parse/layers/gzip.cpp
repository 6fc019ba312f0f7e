#include <cstdint>

#include <isa-l/igzip_lib.h>

#include "parse/layers/compression.h"
#include "parse/layers/decoder.h"

namespace sluice::parse {
namespace {

// ISA-L mishandles a header checksum that arrives in pieces, so a header is always given whole.
// Its extra field may take 64 KiB; the rest is room for a name and a comment.
constexpr std::size_t usual_header_bytes = 512;
constexpr std::size_t max_header_bytes = 128 << 10;

class Inflater final : public Decoder {
 public:
  // The state is about 85 KB, and ISA-L initialises the part of it that needs a value.
  Inflater(std::unique_ptr<Lookahead> input, bool is_gzip)
      : Decoder(is_gzip ? "gzip" : "deflate", std::move(input)),
        state_(std::make_unique_for_overwrite<inflate_state>()),
        is_gzip_(is_gzip) {}

 private:
  bool begin_stream() override {
    if (!is_gzip_) {
      isal_inflate_init(state_.get());
      return true;
    }
    for (const std::size_t wanted : {usual_header_bytes, max_header_bytes}) {
      const auto available = input().peek(wanted);
      if (!available) return false;
      if (!available->starts_with("\x1f\x8b")) fail("is followed by bytes that are not gzip");
      isal_inflate_init(state_.get());
      isal_gzip_header header{};
      offer(*available);
      const int status = isal_read_gzip_header(state_.get(), &header);
      if (status == ISAL_DECOMP_OK) {
        consume(available->size() - state_->avail_in);
        state_->crc_flag = ISAL_GZIP_NO_HDR_VER;
        return true;
      }
      if (status != ISAL_END_INPUT) break;
      if (input().ended()) fail("is cut short");
    }
    fail("has a damaged header");
  }

  Step decode(std::string_view available, std::span<char> into) override {
    offer(available);
    state_->next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_->avail_out = static_cast<std::uint32_t>(into.size());
    const int status = isal_inflate(state_.get());
    const Step step{available.size() - state_->avail_in, into.size() - state_->avail_out,
                    state_->block_state == ISAL_BLOCK_FINISH};
    if (status == ISAL_DECOMP_OK) return step;
    consume(step.consumed);
    fail(status == ISAL_INCORRECT_CHECKSUM ? "fails its checksum" : "is damaged");
  }

  std::size_t state_bytes() const override { return sizeof(inflate_state); }

  void offer(std::string_view bytes) {
    state_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    state_->avail_in = static_cast<std::uint32_t>(bytes.size());
  }

  std::unique_ptr<inflate_state> state_;
  bool is_gzip_;
};

}  // namespace

std::unique_ptr<ByteSource> decode_gzip(std::unique_ptr<Lookahead> input) {
  return std::make_unique<Inflater>(std::move(input), true);
}

std::unique_ptr<ByteSource> decode_deflate(std::unique_ptr<Lookahead> input) {
  return std::make_unique<Inflater>(std::move(input), false);
}

}  // namespace sluice::parse
