#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "parse/template/template.h"
#include "parse/template/value.h"

// The names that a template starts with.
namespace sluice::parse::templates {

enum class Variable : std::uint8_t {
  record,
  data,
  file,
  settings,
  line,
  record_number,
  export_start_time,
  current_export_time,
  time_stamp,
  last_export_time,
  none,  // A field of the record.
};
inline constexpr std::array<std::string_view, 10> variable_names = {"record",
                                                                    "data",
                                                                    "file",
                                                                    "settings",
                                                                    "line",
                                                                    "recordNumber",
                                                                    "exportStartTime",
                                                                    "currentExportDateTime",
                                                                    "timeStamp",
                                                                    "lastExportDateTime"};

enum class FileProperty : std::uint8_t {
  source,
  path,
  name,
  stem,
  extension,
  directory,
  member,
  etag,
  size,
  modified,
};
inline constexpr std::array<std::string_view, 10> file_property_names = {
    "source",    "path",   "name", "stem", "extension",
    "directory", "member", "etag", "size", "modified"};

Value record_value(const Scope& scope, Arena& arena);
Value variable_value(Variable variable, const Scope& scope, Arena& arena);
Value file_value(FileProperty property, const FileFacts& file, Arena& arena);

}  // namespace sluice::parse::templates
