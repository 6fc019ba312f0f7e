#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "parse/avro/codec.h"
#include "parse/binary/byte_reader.h"
#include "parse/lookahead.h"

namespace sluice::parse::avro {

// As in "block at byte 96".
std::string block_at(std::uint64_t offset);

// The records of one block, decompressed as they are needed.
class Block {
 public:
  // `offset` is that of the block in its file. `stored` is followed by `padding`, and outlives
  // this.
  Block(Codec codec, std::string_view stored, std::uint64_t offset, std::size_t max_window_bytes);
  // For a block that is read as it arrives. Any call may then suspend.
  Block(Codec codec, std::unique_ptr<ByteSource> source, std::uint64_t stored_bytes,
        std::uint64_t offset, std::size_t max_window_bytes);

  // Gives `decode` a reader that is at the next record, and moves on by as much as it takes. If
  // that runs out of bytes it is called again with more. Returns the bytes of the record.
  template <typename Decode>
  std::string_view take_record(const Decode& decode) {
    if (rest_.size() < usual_record_bytes && stream_) refill(usual_record_bytes);
    while (true) {
      try {
        binary::ByteReader in(rest_);
        decode(in);
        const std::string_view record(rest_.data(), rest_.size() - in.left());
        rest_ = in.rest();
        return record;
      } catch (const binary::OutOfBytes&) {
        if (!stream_ || stream_->ended()) fail("it ends before its last record does");
      } catch (const binary::Damage& damage) {
        fail(damage.what());
      }
      refill(2 * rest_.size());
    }
  }

  // Checks that nothing follows the last record.
  void finish();

  std::size_t retained_bytes() const;

 private:
  static constexpr std::size_t usual_record_bytes = 4 << 10;

  template <typename Work>
  void decompressing(const Work& work) const;
  void refill(std::size_t minimum);
  [[noreturn]] void fail(std::string_view fault) const;

  std::uint64_t offset_;
  std::size_t max_window_bytes_;
  std::string_view rest_;
  PaddedBuffer whole_;
  std::unique_ptr<Lookahead> stream_;
  std::size_t peeked_bytes_ = 0;
};

}  // namespace sluice::parse::avro
