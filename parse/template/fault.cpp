#include "parse/template/fault.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/core.h>

#include "parse/json_text.h"
#include "parse/template/letters.h"

namespace sluice::parse::templates {
namespace {

constexpr std::size_t excerpt_characters = 60;

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 0; at < right.size(); ++at) {
      const std::size_t changed = diagonal + (ascii_lower(letter) != ascii_lower(right[at]));
      diagonal = row[at + 1];
      row[at + 1] = std::min({changed, diagonal + 1, row[at] + 1});
    }
  }
  // Two letters swapped are one slip.
  return row.back() == 2 && std::ranges::is_permutation(left, right) ? 1 : row.back();
}

}  // namespace

std::string Fault::message(std::string_view source) const {
  if (offset_ == nowhere) return what();
  return fmt::format("at character {}: {}", count_characters(source.substr(0, offset_)) + 1,
                     what());
}

std::string excerpt(std::string_view text) {
  const std::string_view start = first_characters(text, excerpt_characters);
  return json_string(start) + (start.size() < text.size() ? "..." : "");
}

std::string suggest(std::string_view word, std::span<const std::string_view> names,
                    std::string_view otherwise) {
  word = word.substr(0, excerpt_characters);
  std::string_view closest;
  std::size_t least = word.size() < 6 ? 2 : 3;
  for (const std::string_view name : names) {
    if (const std::size_t distance = edit_distance(word, name); distance < least) {
      closest = name;
      least = distance;
    }
  }
  return closest.empty() ? std::string(otherwise) : fmt::format("did you mean {}?", closest);
}

}  // namespace sluice::parse::templates
