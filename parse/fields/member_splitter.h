#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "parse/json_members.h"

namespace sluice::parse::fields {

// Takes JSON objects apart, and numbers their keys from 0 in the order first seen. It expects each
// key to be followed by the one that followed it last time, and then a key costs one comparison.
// For one thread. The JSON must be valid, and followed by `padding`.
class MemberSplitter {
 public:
  MemberSplitter();

  // Numbers these names first. They must differ.
  explicit MemberSplitter(std::span<const std::string> names);

  // Calls `visit(number, value)` for each member until that returns false. `object` starts with a
  // brace, and `value` is JSON without white space around it.
  template <class Visit>
  void split(std::string_view object, Visit visit) {
    const char* at = object.data();
    for (const Step* previous = start_.get(); *at != '}';) {
      const Step* step = previous->next;
      if (!step->is_at(at, object)) [[unlikely]] {
        step = learn(at, *previous);
        if (step == nullptr) return;
      }
      const char* const value = after_space(at + step->bytes);
      const char* const end = after_value(value);
      if (!visit(step->number, std::string_view(value, end))) return;
      at = after_space(end);
      previous = step;
    }
  }

  // The number of a key, given without quotes or escapes. It need not have been seen.
  std::uint32_t number_of(std::string_view name);
  const std::string& name_of(std::uint32_t number) const { return names_[number]; }
  std::size_t name_count() const { return names_.size(); }

  // Grows with every new key, so its owner must watch it where keys can be data.
  std::size_t retained_bytes() const { return retained_bytes_; }

  // If it has grown past a few megabytes, forgets every name and returns true.
  bool forget_if_large() {
    if (retained_bytes_ <= max_retained_bytes) [[likely]] {
      return false;
    }
    *this = {};
    return true;
  }

 private:
  // One spelling of a key, from the brace or comma before it to the colon after it.
  struct Step {
    InlineBytes start;
    std::uint32_t start_bytes;
    std::uint32_t bytes;
    std::uint32_t number;
    const char* text;
    mutable const Step* next;

    bool is_at(const char* at, std::string_view object) const {
      if (unmarked_prefix(load_inline(at) != start) < start_bytes) return false;
      return bytes == start_bytes ||
             (bytes <= object.data() + object.size() - at && std::memcmp(at, text, bytes) == 0);
    }
  };

  static constexpr std::size_t max_retained_bytes = 2 << 20;

  // Null at the end of an empty object.
  const Step* learn(const char* at, const Step& previous);

  std::unique_ptr<Step> start_;  // Stands before the first key, and matches nothing.
  std::deque<std::string> spellings_;
  std::unordered_map<std::string_view, Step> by_spelling_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
  std::size_t retained_bytes_ = 0;
};

// What goes before a member's value: a comma, the key and a colon.
std::string member_prefix(std::string_view name);

// Makes an object of members that were each written with such a prefix. Returns its end.
inline char* close_object(char* begin, char* end) {
  *begin = '{';
  if (end == begin) ++end;
  *end = '}';
  return end + 1;
}

// Calls `visit(value)` for each element of a JSON array, under the same conditions.
template <class Visit>
void for_each_element(std::string_view array, Visit visit) {
  for (JsonItems items(array.data()); items.next();) visit(items.json());
}

}  // namespace sluice::parse::fields
