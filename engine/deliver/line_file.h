#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sluice::engine {

inline constexpr std::string_view unfinished_suffix = ".unfinished";

// Writes one line to a file that only its owner can read, and that appears whole. The name is
// durable once its directory is synced. A crash may leave `path` plus `unfinished_suffix`.
void write_line_file(const std::filesystem::path& path, std::string_view line);

// Without the line break.
std::string read_line_file(const std::filesystem::path& path);

}  // namespace sluice::engine
