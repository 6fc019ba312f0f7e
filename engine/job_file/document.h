#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/job_file/findings.h"

// YAML or JSON as a tree that knows its places. Every scalar stays the text that was written.
namespace sluice::engine::job_file {

struct YamlNode {
  enum class Kind : std::uint8_t { nothing, scalar, list, map };

  Kind kind = Kind::nothing;
  Place place;
  std::string text{};
  bool is_plain = false;          // A scalar without quotes.
  std::vector<YamlNode> items{};  // Of a list, or the values of a map.
  std::string key{};              // Of a value in a map.
  Place key_place{};

  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  // Null if this is no map, or lacks it.
  const YamlNode* find(std::string_view name) const;

  // The text of a scalar. Throws Fault, in which `what` names the node.
  const std::string& scalar(std::string_view what) const;
  bool boolean(std::string_view what) const;
};

// Up to 1 MiB. Throws Fault.
std::string read_text_file(const std::string& path);

// The root is a map. Throws Fault, except for a repeated key, whose later value is dropped.
YamlNode parse_document(const std::string& text, const std::string& file, Findings& findings);

}  // namespace sluice::engine::job_file
