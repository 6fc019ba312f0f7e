#include "engine/selection.h"

namespace sluice::engine {
namespace {

std::string_view last_name(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return path.substr(path.rfind('/') + 1);
}

bool is_numbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) &&
         name.find_first_not_of("0123456789", prefix.size()) == std::string_view::npos;
}

}  // namespace

bool is_marker_file(std::string_view path) {
  const std::string_view name = last_name(path);
  return name == "_SUCCESS" || name == ".DS_Store" || name.ends_with(".crc") ||
         name.ends_with("_$folder$") || is_numbered(name, "_started_") ||
         is_numbered(name, "_committed_");
}

bool is_marker_directory(std::string_view path) {
  const std::string_view name = last_name(path);
  return name == "_temporary" || name == "_spark_metadata" || name == "_sluice";
}

}  // namespace sluice::engine
