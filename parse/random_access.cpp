#include "parse/random_access.h"

#include <algorithm>

namespace sluice::parse {

Pulled ExtentSource::read(std::span<char> into) {
  const std::size_t size =
      bytes_.read_some(rest_.offset, into.first(std::min<std::uint64_t>(into.size(), rest_.size)));
  rest_ = {rest_.offset + size, rest_.size - size};
  return {size, rest_.size == 0};
}

void RandomAccess::read(std::uint64_t offset, std::span<char> into) {
  ExtentSource(*this, {offset, into.size()}).read_fully(into);
}

std::unique_ptr<ByteSource> stream_of(RandomAccess& bytes, Extent extent) {
  return std::make_unique<ExtentSource>(bytes, extent);
}

}  // namespace sluice::parse
