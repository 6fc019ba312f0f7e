#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Option values as people type them. Each throws std::invalid_argument, saying what it expects.
namespace sluice::engine {

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most);

// 512MiB, 1.5GB, 2g. A bare letter is binary, and a bare number is bytes.
std::uint64_t parse_size(std::string_view text);

// 30s, 250ms, 2m. A bare number is seconds.
std::chrono::milliseconds parse_duration(std::string_view text);

std::string_view non_empty(std::string_view text);

// The position of `text` among `names`, in any letter case.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names);

// Items with commas between them; a comma in an item is written \, and repeats count once.
void append_list(std::vector<std::string>& items, std::string_view text);

// The two sides of NAME=VALUE, or of whatever `mark` parts, without the spaces around the name.
std::pair<std::string, std::string> parse_assignment(std::string_view text, const char* expected,
                                                     char mark = '=');

// A delimiter or the like: a name such as tab or crlf, or text in which \t, \r, \n, \\ and \xNN
// stand for a byte.
std::string parse_mark(std::string_view text);

// The same, of one ASCII character that is not a line break.
char parse_character(std::string_view text, const char* expected);

}  // namespace sluice::engine
