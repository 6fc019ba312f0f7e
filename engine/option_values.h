#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

// Option values as people type them. Each throws std::invalid_argument, saying what it expects.
namespace sluice::engine {

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most);

// 512MiB, 1.5GB, 2g. A bare letter is binary, and a bare number is bytes.
std::uint64_t parse_size(std::string_view text);

// 30s, 250ms, 2m. A bare number is seconds.
std::chrono::milliseconds parse_duration(std::string_view text);

// One ASCII character, or a name such as tab.
char parse_delimiter(std::string_view text);

}  // namespace sluice::engine
