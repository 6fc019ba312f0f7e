#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "parse/fields/finder.h"

namespace sluice::pipeline {

// Which of the fields that options name have turned up, so that a misspelt one does not pass for a
// missing value. Any thread may use it once the fields have been added.
class Census {
 public:
  using Names = std::vector<std::pair<std::string_view, std::string>>;

  explicit Census(const Names& fields = {}) {
    for (const auto& [option, field] : fields) add(option, field);
  }

  // Fields are numbered from 0. `option` is such as --sort-by.
  void add(std::string_view option, std::string field);
  std::size_t size() const { return fields_.size(); }

  bool has_seen(std::size_t index) const {
    return fields_[index].is_seen.load(std::memory_order_relaxed);
  }
  void note_seen(std::size_t index) {
    if (!has_seen(index)) fields_[index].is_seen = true;
  }

  // Learns the names that records really have, as long as some field has not turned up.
  void note_names(std::string_view record);

  // Says which field no record had, and lists the real ones. Nothing if there were no records.
  std::optional<std::string> complaint() const;

  // The same, of one record.
  std::string complaint(std::size_t index, std::string_view record) const;

 private:
  struct Field {
    std::string_view option;
    std::string name;
    std::atomic<bool> is_seen = false;
  };

  const Field* first_unseen() const;
  static std::string complaint(const Field& field, const std::vector<std::string>& names);

  std::deque<Field> fields_;
  mutable std::mutex mutex_;
  std::vector<std::string> names_;
  bool has_records_ = false;
};

// A Finder that reports to a census, in which its paths are the fields from `first` on.
class CheckedFinder {
 public:
  CheckedFinder(std::vector<std::string> paths, Census& census, std::size_t first)
      : finder_(std::move(paths)), census_(census), first_(first) {}

  // Throws FormatError if a field is there in another spelling, or if one is absent and
  // `requires_all`.
  std::span<const std::string_view> find(std::string_view record, bool requires_all = false) {
    const std::span<const std::string_view> values = finder_.find(record);
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (values[index].empty()) [[unlikely]] {
        note_absent(index, record, requires_all);
      } else {
        census_.note_seen(first_ + index);
      }
    }
    return values;
  }

  std::size_t retained_bytes() const { return finder_.retained_bytes(); }

 private:
  void note_absent(std::size_t index, std::string_view record, bool requires_all);

  parse::fields::Finder finder_;
  Census& census_;
  std::size_t first_;
  std::uint64_t absences_ = 0;
};

// A value as a message shows it: its JSON, cut short if it is long.
std::string excerpt_of(std::string_view json);

}  // namespace sluice::pipeline
