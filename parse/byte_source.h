#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace sluice::parse {

struct Pulled {
  std::size_t size = 0;
  bool ended = false;
};

// A stream that never waits for the network. A read that neither fills its span nor ends the
// stream is starved, and is repeated once more bytes have arrived.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  virtual Pulled read(std::span<char> into) = 0;

  // Memory held between reads, such as a decompression window.
  virtual std::size_t retained_bytes() const { return 0; }

  // Fills `into` unless the stream ends first, suspending the caller's Fiber while starved.
  Pulled read_fully(std::span<char> into);
};

// `bytes` must outlive it.
std::unique_ptr<ByteSource> source_of(std::string_view bytes);

}  // namespace sluice::parse
