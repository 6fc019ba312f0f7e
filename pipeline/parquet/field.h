#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "pipeline/parquet/traits.h"

namespace sluice::pipeline::parquet {

// An object with more keys than this has data for keys, and is kept as JSON.
inline constexpr std::size_t max_members = 1000;

// Of the column for a record that is not an object.
inline constexpr std::string_view value_key = "value";
// Of the column for members that cannot have their own. It is not UTF-8, so no record has it.
inline constexpr std::string_view rest_key = "\xff";

// What is known of some records, or of the values at one place in them.
struct Field {
  std::string key;
  Traits traits;
  std::vector<Field> children;  // An object's members as first seen, or a list's element.

  bool operator==(const Field&) const = default;
};

// Memory is counted in columns: a long key counts as several, and so does an object.
inline constexpr std::size_t object_weight = 2;
inline std::size_t weight_of_key(std::string_view key) {
  return 1 + key.size() / 96;
}

// Of all that is below `field`.
std::size_t weight_below(const Field& field);

// Adds to `records` what is known of others.
void merge(Field& records, const Field& others);

// Finds a child by its key, at once if they are asked for in order.
template <class Child>
class ChildFinder {
 public:
  explicit ChildFinder(const std::vector<Child>& children) : children_(children) {}

  // Null if there is none.
  const Child* operator()(std::string_view key) {
    if (next_ >= children_.size() || children_[next_].key != key) {
      for (std::size_t at = places_.size(); at < children_.size(); ++at) {
        places_.emplace(children_[at].key, at);
      }
      const auto place = places_.find(key);
      if (place == places_.end()) return nullptr;
      next_ = place->second;
    }
    return &children_[next_++];
  }

 private:
  std::span<const Child> children_;
  std::unordered_map<std::string_view, std::size_t> places_;
  std::size_t next_ = 0;
};

}  // namespace sluice::pipeline::parquet
