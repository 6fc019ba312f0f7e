#pragma once

#include <functional>
#include <vector>

#include "pipeline/sort/run.h"

namespace sluice::pipeline {

// Whether the records of one source go before those of another, where their keys are equal.
using SourceOrder = std::function<bool(std::uint32_t, std::uint32_t)>;

// Gathers entries, and sorts them into a run. One thread at a time.
class RunBuilder {
 public:
  explicit RunBuilder(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  // An empty builder has room for anything.
  bool has_room(std::size_t key_and_record_bytes) const {
    const std::size_t item_bytes = 2 * sizeof(Item) * (items_.size() + 1);
    return entries_.size() + Entry::header_bytes + key_and_record_bytes + item_bytes <=
               max_bytes_ ||
           empty();
  }

  // As for Entry::append. The records of one source must come in their order.
  void add(std::string_view key, std::string_view record, const Origin& origin);

  bool empty() const { return items_.empty(); }
  std::size_t entry_bytes() const { return entries_.size(); }
  std::size_t retained_bytes() const {
    return entries_.capacity() + (items_.capacity() + spare_.capacity()) * sizeof(Item);
  }

  // Leaves the builder empty.
  void sort_into(RunWriter& writer, const SourceOrder& order);

 private:
  struct Item {
    std::uint64_t word;  // Of the key, at the depth that is being sorted.
    std::size_t offset;
  };

  // Consecutive entries of one source.
  struct Stretch {
    std::uint32_t source;
    std::size_t first;
    std::size_t count;
  };

  // Items whose keys agree in their first `depth` bytes.
  struct Bucket {
    std::size_t first;
    std::size_t count;
    std::size_t depth;
  };

  Entry entry_of(const Item& item) const { return Entry(entries_.data() + item.offset); }
  void order_sources(const SourceOrder& order);
  void sort_bucket(Bucket bucket, std::vector<Bucket>& pending);
  void sort_few(std::span<Item> items, std::size_t depth) const;

  std::size_t max_bytes_;
  parse::PaddedBuffer entries_;
  std::vector<Stretch> stretches_;
  std::vector<Item> items_;
  std::vector<Item> spare_;
};

}  // namespace sluice::pipeline
