#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace sluice::parse::jsonl {

// Offsets within a window are 16 bits wide.
inline constexpr std::size_t max_window_bytes = 65535;

// The vector kernel. `window` is whole lines, the last ending in LF. If each is empty or is one
// valid object or array with no white space around it, returns the offset of each LF, valid until
// this thread's next call. Otherwise returns nothing, and the scalar twin judges each line.
std::optional<std::span<const std::uint16_t>> find_valid_lines(std::string_view window);

}  // namespace sluice::parse::jsonl
