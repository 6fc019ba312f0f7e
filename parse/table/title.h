#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// Tells a title from a header, in delimited text and in sheets alike.
namespace sluice::parse::table {

inline constexpr std::size_t max_sampled_rows = 40;

// What is kept of a sampled row that is not blank.
struct RowFacts {
  std::size_t width = 0;
  std::size_t filled = 0;     // The cells that hold more than white space.
  std::uint64_t numbers = 0;  // A bit for each of the first 64 cells that is a number or a date.
  std::uint64_t blanks = 0;   // The same, for those that are empty.
  bool is_comment = false;
  bool follows_blank = false;
};

struct Title {
  std::size_t rows = 0;    // The sampled rows above the header.
  bool is_certain = true;  // If not, the first of them may be the header instead.
};

bool is_number_or_date(std::string_view text);
bool could_be_title(const RowFacts& row, std::size_t table_width);

// `rows` is not empty. Taking a record for the header is as bad as taking a title for it, so a
// title is passed over only on evidence.
Title judge_title(std::span<const RowFacts> rows);

}  // namespace sluice::parse::table
