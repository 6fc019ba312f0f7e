#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "parse/xlsx/package.h"

// A date is stored as a number, and only its cell's number format says otherwise: ECMA-376, part 1,
// sections 18.8.30 and 18.8.31.
namespace sluice::parse::xlsx {

enum class Meaning : std::uint8_t { number, moment, duration };

Meaning meaning_of_format(std::string_view code);

// What a number means under each cell style. May suspend. Throws FormatError.
std::vector<Meaning> read_styles(Package& package, const zip::Member& part);

}  // namespace sluice::parse::xlsx
