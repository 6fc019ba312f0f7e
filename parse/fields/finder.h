#pragma once

#include <span>
#include <string>
#include <vector>

#include "parse/fields/member_splitter.h"

namespace sluice::parse::fields {

// Finds several fields of a record in one pass. A path such as a.b.0 leads through objects and
// arrays, and a key that has dots of its own is found too. For one thread.
class Finder {
 public:
  explicit Finder(std::vector<std::string> paths);

  // The JSON at each path, or nothing where there is none. Valid until the next call.
  std::span<const std::string_view> find(std::string_view record);

  // Whether the last record lacks this path, but has a respelling of its first key.
  bool is_respelt(std::size_t index) const {
    return values_[index].empty() && other_case_[index] == serial_ && own_case_[index] != serial_;
  }

  const std::vector<std::string>& paths() const { return paths_; }
  std::size_t retained_bytes() const { return splitter_.retained_bytes(); }

 private:
  struct Lead {
    std::size_t path;
    std::size_t key_bytes;
    bool is_same_case;
  };

  void learn_names();

  std::vector<std::string> paths_;
  MemberSplitter splitter_;
  std::vector<std::vector<Lead>> leads_;  // For each key, the paths that start with it.
  std::vector<std::string_view> values_;

  // For each path, the last record that had its first key in that case.
  std::uint64_t serial_ = 0;
  std::vector<std::uint64_t> own_case_;
  std::vector<std::uint64_t> other_case_;
};

// Whether two names are the same but for letter case and the spaces around them.
bool is_respelling(std::string_view left, std::string_view right);

// The keys of a record, and the dotted paths into its objects.
std::vector<std::string> names_in(std::string_view record);

// For a message: the first names, in quotes.
std::string list_of(std::span<const std::string> names);

}  // namespace sluice::parse::fields
