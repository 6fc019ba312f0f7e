#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace sluice::engine {

// The options of `sluice lookup`, whose incoming records are the source. The first five are
// templates.
struct LookupSettings {
  std::string records;
  std::string files;
  std::string properties;
  std::string list;
  std::string request;

  std::string into;
  bool is_missing_null = false;
  std::string files_to;
  std::string execution_log;
  std::chrono::milliseconds cache_time = std::chrono::minutes(5);
  std::vector<std::string> source_options;  // Reading options, as NAME or NAME=VALUE.
};

}  // namespace sluice::engine
