#include "engine/select/markers.h"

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
  return name == "_SUCCESS" || name == "_metadata" || name == "_common_metadata" ||
         name == ".DS_Store" || name.starts_with("~$") || name.ends_with(".crc") ||
         name.starts_with("._") || name.ends_with("._COPYING_") || name.ends_with("_$folder$") ||
         is_numbered(name, "_started_") || is_numbered(name, "_committed_");
}

bool is_marker_directory(std::string_view path) {
  const std::string_view name = last_name(path);
  return name == "_temporary" || name == "_spark_metadata" || name == "_sluice" ||
         name == "_delta_log" || name == ".git" || name == "__MACOSX" ||
         name == ".ipynb_checkpoints" || name.starts_with(".spark-staging") ||
         name.starts_with(".hive-staging");
}

bool is_marker_member(std::string_view path) {
  for (std::size_t slash = path.find('/'); slash != std::string_view::npos;
       slash = path.find('/', slash + 1)) {
    if (is_marker_directory(path.substr(0, slash))) return true;
  }
  return is_marker_file(path);
}

}  // namespace sluice::engine
