#include "parse/layers/gzip.h"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>

#include "parse/format_error.h"

namespace sluice::parse {
namespace {

// ISA-L mishandles a header checksum that arrives in pieces, so a header is always given whole.
// Its extra field may take 64 KiB; the rest is room for a name and a comment.
constexpr std::size_t usual_header_bytes = 512;
constexpr std::size_t max_header_bytes = 128 << 10;

class GzipSource final : public ByteSource {
 public:
  // The state is about 85 KB, and ISA-L initialises the part of it that needs a value.
  explicit GzipSource(std::unique_ptr<Lookahead> input)
      : input_(std::move(input)), state_(std::make_unique_for_overwrite<inflate_state>()) {}

  Pulled read(std::span<char> into) override {
    std::size_t size = 0;
    while (size < into.size()) {
      const auto available = input_->peek(1);
      if (!available) break;
      if (in_member_) {
        size += inflate(*available, into.subspan(size));
      } else if (available->empty()) {
        return {size, true};
      } else if (available->front() == '\0') {
        // Tape and block devices pad with zeros, which gzip itself accepts.
        consume(std::min(available->find_first_not_of('\0'), available->size()));
      } else if (!begin_member()) {
        break;
      }
    }
    return {size, false};
  }

  std::size_t retained_bytes() const override {
    return sizeof(inflate_state) + input_->retained_bytes();
  }

 private:
  // Returns false if starved.
  bool begin_member() {
    for (const std::size_t wanted : {usual_header_bytes, max_header_bytes}) {
      const auto available = input_->peek(wanted);
      if (!available) return false;
      if (!available->starts_with("\x1f\x8b")) fail("is followed by bytes that are not gzip");
      isal_inflate_init(state_.get());
      isal_gzip_header header{};
      offer(*available);
      const int status = isal_read_gzip_header(state_.get(), &header);
      if (status == ISAL_DECOMP_OK) {
        consume(available->size() - state_->avail_in);
        state_->crc_flag = ISAL_GZIP_NO_HDR_VER;
        in_member_ = true;
        return true;
      }
      if (status != ISAL_END_INPUT) break;
      if (input_->ended()) fail("is cut short");
    }
    fail("has a damaged header");
  }

  std::size_t inflate(std::string_view available, std::span<char> into) {
    offer(available);
    state_->next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_->avail_out = static_cast<std::uint32_t>(into.size());
    const int status = isal_inflate(state_.get());
    consume(available.size() - state_->avail_in);
    if (status == ISAL_INCORRECT_CHECKSUM) fail("fails its checksum");
    if (status != ISAL_DECOMP_OK) fail("is damaged");

    const std::size_t produced = into.size() - state_->avail_out;
    in_member_ = state_->block_state != ISAL_BLOCK_FINISH;
    if (in_member_ && available.empty() && produced == 0) fail("is cut short");
    return produced;
  }

  void offer(std::string_view bytes) {
    state_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    state_->avail_in = static_cast<std::uint32_t>(bytes.size());
  }

  void consume(std::size_t count) {
    input_->skip(count);
    consumed_ += count;
  }

  [[noreturn]] void fail(std::string_view fault) const {
    throw FormatError(
        fmt::format("the gzip data {} (near byte {}); have the file written or uploaded again",
                    fault, consumed_));
  }

  std::unique_ptr<Lookahead> input_;
  std::unique_ptr<inflate_state> state_;
  std::uint64_t consumed_ = 0;
  bool in_member_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> decode_gzip(std::unique_ptr<Lookahead> input) {
  return std::make_unique<GzipSource>(std::move(input));
}

}  // namespace sluice::parse
