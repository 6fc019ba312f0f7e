#include "parse/layers/decoder.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/format_error.h"

namespace sluice::parse {

Pulled Decoder::read(std::span<char> into) {
  std::size_t size = 0;
  while (size < into.size()) {
    const auto available = input_->peek(1);
    if (!available) break;
    if (in_stream_) {
      // The libraries count in 32 bits.
      const Step step = decode(
          *available, into.subspan(size, std::min<std::size_t>(into.size() - size, 1 << 30)));
      consume(step.consumed);
      size += step.produced;
      produced_ += step.produced;
      in_stream_ = !step.stream_ended;
      if (in_stream_ && available->empty() && step.produced == 0) fail("is cut short");
    } else if (available->empty()) {
      return {size, true};
    } else if (consumed_ > 0 && available->front() == '\0') {
      // Tape and block devices pad with zeros, which gzip and xz themselves accept.
      consume(std::min(available->find_first_not_of('\0'), available->size()));
    } else if (in_stream_ = begin_stream(); !in_stream_) {
      break;
    }
  }
  return {size, false};
}

void Decoder::consume(std::size_t count) {
  input_->skip(count);
  consumed_ += count;
}

void Decoder::fail(std::string_view fault) const {
  throw FormatError(
      fmt::format("the {} data {} (near byte {}); have the file written or uploaded again", format_,
                  fault, consumed_));
}

void Decoder::refuse_window(std::size_t limit_bytes) const {
  throw FormatError(
      fmt::format("the {} data needs a window of more than {} MiB; raise --memory to eight times "
                  "the window it was compressed with, or more inside another such layer",
                  format_, limit_bytes >> 20));
}

}  // namespace sluice::parse
