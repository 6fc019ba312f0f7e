#include "parse/template/arena.h"

#include <fmt/core.h>

#include "parse/template/fault.h"

namespace sluice::parse::templates {
namespace {

constexpr std::size_t max_arena_bytes = 4 * max_text_bytes;

}  // namespace

void check_text_size(std::size_t bytes) {
  if (bytes > max_text_bytes) {
    throw Fault(fmt::format("the text grows past the limit of {} MiB", max_text_bytes >> 20));
  }
}

char* Arena::allocate_block(std::size_t size) {
  check_text_size(size);
  top_.block_bytes += size + padding;
  if (top_.block_bytes > max_arena_bytes) {
    throw Fault(fmt::format("the values in use at once pass the limit of {} MiB; nest fewer calls",
                            max_arena_bytes >> 20));
  }
  blocks_.emplace_back().reserve(size);
  ++top_.blocks;
  return blocks_.back().data();
}

}  // namespace sluice::parse::templates
