#pragma once

#include <string_view>

namespace sluice::engine {

// Files that Spark, Hadoop and desktops leave beside data, and that hold no records.
bool is_marker_file(std::string_view path);

// Directories of unfinished output or of bookkeeping, Sluice's own included.
bool is_marker_directory(std::string_view path);

// In an archive: a marker, or anything below a marker directory.
bool is_marker_member(std::string_view path);

}  // namespace sluice::engine
