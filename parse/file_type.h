#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "parse/read_options.h"

// What a file is, by its leading bytes and its name. Only the ending of a name counts, in any
// letter case and looking past those of compression and encryption.
namespace sluice::parse {

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 10> file_type_names{
    "csv", "json", "jsonl", "xml", "xlsx", "fixed", "x12", "edifact", "avro", "parquet"};

constexpr std::string_view name_of(FileType type) {
  return file_type_names[static_cast<std::size_t>(type)];
}

enum class Layer { gzip, zstd, bzip2, xz, pgp, zip, tar };

// `head` is the first `layer_head_bytes`, or all of a shorter file.
inline constexpr std::size_t layer_head_bytes = 512;
std::optional<Layer> outer_layer(std::string_view name, std::string_view head);
std::string_view name_of(Layer layer);

// The layer that the very end of a name speaks of, and such a name without it: a.tar for a.tgz.
std::optional<Layer> layer_in_name(std::string_view name);
std::string name_inside_layer(std::string_view name);

// For a file whose name speaks of a layer that it does not have. Throws FormatError if it looks
// like the remains of one.
void refuse_broken_layer(std::string_view name, std::string_view head);

// Throws FormatError if --type asked for another.
void require_type(FileType found, std::optional<FileType> asked);

// Parquet or Avro, if the file is one or claims to be. Throws FormatError if it is neither what
// `asked` says nor text.
std::optional<FileType> binary_type(std::string_view name, std::string_view head,
                                    std::optional<FileType> asked);

// The type of a text, from its start. Throws FormatError, naming the format, for a file that Sluice
// does not read.
FileType text_type(std::string_view name, std::string_view sample, const ReadOptions& options);

// Whether the name is that of a file which is read by ranges, and not from start to end.
bool suggests_ranges(std::string_view name);

// The delimiter that an ending such as .tsv speaks of.
std::optional<char> delimiter_in_name(std::string_view name);

// In lower case, and empty if there is none.
std::string last_extension(std::string_view name);

// Whether `name` ends as the name of a data file does, rather than that of a directory.
bool has_data_extension(std::string_view name);

}  // namespace sluice::parse
