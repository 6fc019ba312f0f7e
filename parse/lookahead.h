#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string_view>

#include "parse/byte_source.h"
#include "parse/padded_buffer.h"

namespace sluice::parse {

// Lets the next bytes of a source be looked at before they are consumed.
class Lookahead final : public ByteSource {
 public:
  explicit Lookahead(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  // At least `minimum` bytes, or all that remain if the source ends sooner; nothing if starved.
  std::optional<std::string_view> peek(std::size_t minimum);
  // The same, suspending the caller's Fiber while starved. Either view is followed by `padding`,
  // and lasts until the next peek or read.
  std::string_view need(std::size_t minimum);

  // Within what was peeked.
  void skip(std::size_t count) { position_ += count; }

  // The bytes taken from the source so far.
  std::uint64_t pulled() const { return pulled_; }

  // Whether the last peek reached the end of the source.
  bool ended() const { return ended_; }

  Pulled read(std::span<char> into) override;
  std::size_t retained_bytes() const override;

 private:
  Pulled pull(std::span<char> into);
  std::string_view buffered() const { return buffer_.view().substr(position_); }

  std::unique_ptr<ByteSource> source_;
  // Thrown again by each later read, so that an archive cannot read on past its own damage.
  std::exception_ptr error_;
  PaddedBuffer buffer_;
  std::size_t position_ = 0;
  std::uint64_t pulled_ = 0;
  bool ended_ = false;
};

}  // namespace sluice::parse
