#pragma once

#include <algorithm>
#include <limits>
#include <utility>

#include "pipeline/records.h"

namespace sluice::pipeline {

// Passes on the first records, or groups, and drops the rest.
class Limiter final : public RecordSink {
 public:
  Limiter(RecordSink& next, std::uint64_t allowed) : next_(next), left_(allowed) {}

  void add(const Records& records) override {
    if (records.text.empty()) return;
    if (records.size() < left_) {
      left_ -= records.size();
      return next_.add(records);
    }
    const std::size_t count = std::exchange(left_, 0);
    const std::string_view text = records.text.substr(0, records.start_of(count));
    has_dropped_ = has_dropped_ || text.size() < records.text.size();
    if (count == 0) return;
    const auto origins = records.origins.first(std::min(count, records.origins.size()));
    if (!origins.empty()) last_number_ = origins.back().number;
    next_.add({text, records.ends.first(count), origins});
  }

  std::uint64_t left() const { return left_; }
  bool has_dropped() const { return has_dropped_; }

  // Of the record that reached the limit.
  std::uint64_t last_number() const { return last_number_; }

 private:
  RecordSink& next_;
  std::uint64_t left_;
  bool has_dropped_ = false;
  std::uint64_t last_number_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace sluice::pipeline
