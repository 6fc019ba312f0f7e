#include "parse/json/structure.h"

#include <algorithm>

#include "parse/simd/instruction_set.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "parse/json/structure.cpp"
#include <hwy/foreach_target.h>
#include "parse/simd/bits-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace sluice::parse::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

bool find_json_structure(std::string_view /*text*/, std::span<json::Block> /*blocks*/) {
  return false;
}

#else

bool find_json_structure(std::string_view text, std::span<json::Block> blocks) {
  const BlockTag tag;
  std::uint64_t escape_carry = 0;
  std::uint64_t string_carry = 0;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const char* const start = text.data() + index * block_bytes;
    json::Block block;
    HWY_UNROLL(4)
    for (std::size_t lane = 0; lane < block_bytes; lane += vector_bytes) {
      const Bytes bytes = load(tag, start + lane);
      // Square brackets differ from curly ones in this bit alone.
      const Bytes curly = hn::Or(bytes, hn::Set(tag, 0x20));
      const auto spaces = hn::Or(hn::Or(equals(bytes, ' '), equals(bytes, '\n')),
                                 hn::Or(equals(bytes, '\t'), equals(bytes, '\r')));
      block.opens |= to_bits(tag, equals(curly, '{')) << lane;
      block.closes |= to_bits(tag, equals(curly, '}')) << lane;
      block.commas |= to_bits(tag, equals(bytes, ',')) << lane;
      block.spaces |= to_bits(tag, spaces) << lane;
    }
    const std::uint64_t escaped = escaped_by(bits_where(start, '\\'), escape_carry);
    const std::uint64_t inside = running_parity(bits_where(start, '"') & ~escaped) ^ string_carry;
    string_carry = spread_last(inside);
    const std::uint64_t outside = ~inside & first_bits(text.size() - index * block_bytes);
    blocks[index] = {block.opens & outside, block.closes & outside, block.commas & outside,
                     block.spaces & outside};
  }
  return true;
}

#endif

}  // namespace
}  // namespace sluice::parse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::parse {

void json::find_structure(std::string_view text, std::span<Block> blocks, Kernel kernel) {
  if (kernel == Kernel::vector && SLUICE_DISPATCH(find_json_structure)(text, blocks)) return;

  // The scalar twin.
  std::ranges::fill(blocks, Block());
  bool in_string = false;
  bool is_escaped = false;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const char byte = text[offset];
    in_string = in_string != (byte == '"' && !is_escaped);
    is_escaped = byte == '\\' && !is_escaped;
    if (in_string) continue;
    Block& block = blocks[offset / Block::bytes];
    const std::uint64_t bit = std::uint64_t{1} << (offset % Block::bytes);
    if (byte == '{' || byte == '[') block.opens |= bit;
    if (byte == '}' || byte == ']') block.closes |= bit;
    if (byte == ',') block.commas |= bit;
    if (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r') block.spaces |= bit;
  }
}

}  // namespace sluice::parse
#endif
