#include "parse/byte_source.h"

#include "parse/fiber.h"

namespace sluice::parse {

Pulled ByteSource::read_fully(std::span<char> into) {
  Pulled total = read(into);
  while (total.size < into.size() && !total.ended) {
    Fiber::suspend();
    const Pulled more = read(into.subspan(total.size));
    total = {total.size + more.size, more.ended};
  }
  return total;
}

}  // namespace sluice::parse
