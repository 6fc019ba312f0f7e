#pragma once

#include <string>
#include <string_view>
#include <vector>

// Writing a job file.
namespace sluice::engine::job_file {

struct JobEntry {
  std::string key;
  std::string yaml;  // On one line, or lines that each start with a break and an indent.
};

struct JobDraft {
  std::vector<std::string> remarks;  // For the top of the file.
  std::vector<JobEntry> entries;

  // In place of any earlier value.
  void set_yaml(std::string_view key, std::string yaml);
  void set(std::string_view key, std::string_view text);
  void erase(std::string_view key);
};

// With quotes wherever YAML could read it as anything but this text.
std::string yaml_scalar(std::string_view text);

// A name as part of a source, in which it is then neither a wildcard nor a template.
std::string literal_in_source(std::string_view name);

}  // namespace sluice::engine::job_file
