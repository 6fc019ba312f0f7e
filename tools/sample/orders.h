#pragma once

#include <cstdint>
#include <string>

namespace sluice::sample {

enum class Format { csv, jsonl };

// Made-up orders with ten fields. A fifth of the rows need quoting in CSV, some of those with a
// doubled quote or a line break, and some hold text that is not ASCII. Ids count up from
// `first_id`, which also seeds the values, so the same arguments always give the same bytes.
std::string orders(Format format, std::uint64_t first_id, std::size_t rows);

// The line that goes above CSV rows.
std::string orders_header();

}  // namespace sluice::sample
