#include "pipeline/sort/large_buffer.h"

#include <sys/mman.h>

namespace sluice::pipeline {

void reserve_large(parse::PaddedBuffer& buffer, std::size_t bytes) {
  constexpr std::size_t huge_page_bytes = 2 << 20;
  buffer.reserve(bytes);
  void* start = buffer.data();
  // Only advice: where it is not taken, nothing is lost but time.
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr)
    madvise(start, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
}

}  // namespace sluice::pipeline
