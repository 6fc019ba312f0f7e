#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "parse/byte_source.h"

namespace sluice::parse {

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  std::uint64_t end() const { return offset + size; }
};

// Bytes that can be read at any offset: a local file, or one in the lake.
class RandomAccess {
 public:
  virtual ~RandomAccess() = default;

  virtual std::uint64_t size() const = 0;

  // Copies what has arrived of this range, which must lie within the file, and returns how much.
  // Less than all means starved.
  virtual std::size_t read_some(std::uint64_t offset, std::span<char> into) = 0;

  // Says that these bytes are about to be read, once and from first to last. They are fetched
  // ahead, in the order of the calls and as far as memory allows. From the lake, bytes that were
  // not announced cost a round trip for each read.
  virtual void expect(Extent /*extent*/) {}

  // Gives up what was announced and has not been read, as far as `offset`.
  virtual void forget_before(std::uint64_t /*offset*/) {}
  void forget_expected() { forget_before(size()); }

  virtual std::size_t retained_bytes() const { return 0; }

  // Fills `into`, suspending the caller's Fiber while starved.
  void read(std::uint64_t offset, std::span<char> into);
};

// One extent as a stream. It announces nothing, and `bytes` must outlive its reads.
class ExtentSource final : public ByteSource {
 public:
  ExtentSource(RandomAccess& bytes, Extent extent) : bytes_(bytes), rest_(extent) {}

  Pulled read(std::span<char> into) override;

  const Extent& rest() const { return rest_; }
  void end_at(std::uint64_t end) { rest_.size = end - rest_.offset; }

 private:
  RandomAccess& bytes_;
  Extent rest_;
};

std::unique_ptr<ByteSource> stream_of(RandomAccess& bytes, Extent extent);

// Private temporary storage, for what does not fit in memory. It vanishes with the object or the
// process. Once nothing more is appended, any number of threads may read it; no read is starved.
class Scratch : public RandomAccess {
 public:
  virtual void append(std::string_view bytes) = 0;
};

}  // namespace sluice::parse
