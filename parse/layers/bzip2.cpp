#include <bzlib.h>

#include <new>

#include "parse/layers/compression.h"
#include "parse/layers/decoder.h"

namespace sluice::parse {
namespace {

// Four bytes for each byte of the largest block, and the tables.
constexpr std::size_t max_state_bytes = 3700 << 10;

class Bzip2Decoder final : public Decoder {
 public:
  explicit Bzip2Decoder(std::unique_ptr<Lookahead> input) : Decoder("bzip2", std::move(input)) {}
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  bool begin_stream() override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
    return true;
  }

  Step decode(std::string_view available, std::span<char> into) override {
    stream_.next_in = const_cast<char*>(available.data());
    stream_.avail_in = static_cast<unsigned>(available.size());
    stream_.next_out = into.data();
    stream_.avail_out = static_cast<unsigned>(into.size());
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status == BZ_DATA_ERROR_MAGIC) fail("is followed by bytes that are not bzip2");
    if (status != BZ_OK && status != BZ_STREAM_END) fail("is damaged");
    return {available.size() - stream_.avail_in, into.size() - stream_.avail_out,
            status == BZ_STREAM_END};
  }

  std::size_t state_bytes() const override { return max_state_bytes; }

  bz_stream stream_{};
};

}  // namespace

std::unique_ptr<ByteSource> decode_bzip2(std::unique_ptr<Lookahead> input) {
  return std::make_unique<Bzip2Decoder>(std::move(input));
}

}  // namespace sluice::parse
