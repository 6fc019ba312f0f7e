#pragma once

#include <string_view>

#include "parse/read_options.h"

namespace sluice::parse {

// The type of a file, from its name and the start of its decompressed text. Throws FormatError,
// naming the format, for a file that Sluice does not read.
FileType detect_type(std::string_view name, std::string_view sample);

// The delimiter that an ending such as .tsv speaks of.
std::optional<char> delimiter_in_name(std::string_view name);

// Throws FormatError if the bytes are plainly not UTF-8 text, whatever type was asked for.
void require_text(std::string_view sample);

// Whether `name` ends as the name of a data file does, rather than that of a directory.
bool has_data_extension(std::string_view name);

}  // namespace sluice::parse
