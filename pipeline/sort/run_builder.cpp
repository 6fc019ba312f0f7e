// A stable radix sort, from the first byte of the keys down. It moves only small items that hold
// eight bytes of key, and looks at an entry again only when those are used up.
#include "pipeline/sort/run_builder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "pipeline/sort/large_buffer.h"

namespace sluice::pipeline {
namespace {

constexpr std::size_t word_bytes = 8;
constexpr std::size_t few_items = 20;
constexpr std::size_t items_ahead = 8;
// A small sort grows its buffer step by step. Past this, it takes all that it may have.
constexpr std::size_t small_bytes = 1 << 20;

}  // namespace

void RunBuilder::add(std::string_view key, std::string_view record, const Origin& origin) {
  if (entries_.capacity() < max_bytes_ && entries_.size() > small_bytes) [[unlikely]] {
    reserve_large(entries_, max_bytes_);
  }
  if (stretches_.empty() || stretches_.back().source != origin.source)
    stretches_.push_back({origin.source, items_.size(), 0});
  ++stretches_.back().count;
  items_.push_back({Entry::word_of(key, 0), entries_.size()});
  Entry::append(entries_, key, record, origin);
}

void RunBuilder::sort_into(RunWriter& writer, const SourceOrder& order) {
  order_sources(order);
  std::vector<Bucket> pending{{0, items_.size(), 0}};
  while (!pending.empty()) {
    const Bucket bucket = pending.back();
    pending.pop_back();
    sort_bucket(bucket, pending);
  }

  for (std::size_t index = 0; index < items_.size(); ++index) {
    const char* const later =
        entries_.data() + items_[std::min(index + items_ahead, items_.size() - 1)].offset;
    for (std::size_t ahead = 0; ahead < 320; ahead += 64) __builtin_prefetch(later + ahead);
    writer.add(entry_of(items_[index]));
  }
  entries_.set_size(0);
  if (entries_.capacity() > std::max(max_bytes_, 4 * small_bytes)) entries_ = {};
  stretches_.clear();
  items_.clear();
}

void RunBuilder::order_sources(const SourceOrder& order) {
  std::ranges::stable_sort(stretches_, order, &Stretch::source);
  spare_.clear();
  spare_.reserve(items_.size());
  for (const Stretch& stretch : stretches_) {
    const auto items = std::span(items_).subspan(stretch.first, stretch.count);
    spare_.insert(spare_.end(), items.begin(), items.end());
  }
  items_.swap(spare_);
}

void RunBuilder::sort_bucket(Bucket bucket, std::vector<Bucket>& pending) {
  const std::span<Item> items = std::span(items_).subspan(bucket.first, bucket.count);
  if (items.size() <= few_items) return sort_few(items, bucket.depth);

  std::uint64_t differences = 0;
  for (const Item& item : items) differences |= item.word ^ items.front().word;
  if (differences == 0) {
    bucket.depth += word_bytes;
    // No key is the start of another, so if one ends here they are all the same.
    if (entry_of(items.front()).key().size() <= bucket.depth) return;
    for (Item& item : items) item.word = entry_of(item).key_word(bucket.depth);
    return pending.push_back(bucket);
  }

  const int shift = std::max(static_cast<int>(std::bit_width(differences)) - 8, 0);
  const auto digit_of = [shift](const Item& item) { return item.word >> shift & 0xff; };
  std::array<std::uint32_t, 256> places{};
  for (const Item& item : items) ++places[digit_of(item)];
  std::uint32_t total = 0;
  for (std::uint32_t& place : places) {
    if (place > 1) pending.push_back({bucket.first + total, place, bucket.depth});
    total += std::exchange(place, total);
  }
  for (const Item& item : items) spare_[places[digit_of(item)]++] = item;
  std::copy_n(spare_.begin(), items.size(), items.begin());
}

void RunBuilder::sort_few(std::span<Item> items, std::size_t depth) const {
  const auto rest_of = [&](const Item& item) {
    const std::string_view key = entry_of(item).key();
    return key.substr(std::min(depth + word_bytes, key.size()));
  };
  for (std::size_t sorted = 1; sorted < items.size(); ++sorted) {
    const Item item = items[sorted];
    std::size_t place = sorted;
    for (; place > 0; --place) {
      const Item& before = items[place - 1];
      if (before.word < item.word) break;
      if (before.word == item.word && rest_of(before) <= rest_of(item)) break;
      items[place] = before;
    }
    items[place] = item;
  }
}

}  // namespace sluice::pipeline
