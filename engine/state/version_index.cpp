#include "engine/state/version_index.h"

#include <algorithm>

#include <xxhash.h>

namespace sluice::engine {
namespace {

// Where the first key with this high half is, or would be. Hashes are evenly spread, so its value
// says where to look, and a few steps do what would take a binary search twenty cache misses.
std::size_t first_at_least(const std::deque<Fingerprint>& keys, std::uint64_t high) {
  constexpr int max_guesses = 8;
  std::size_t begin = 0;
  std::size_t end = keys.size();
  double least = 0;
  double most = 0x1p64;
  for (int guesses = 0; guesses < max_guesses && end - begin > 4 && least < most; ++guesses) {
    const double share = (static_cast<double>(high) - least) / (most - least);
    const std::size_t at = std::min(
        end - 1, begin + static_cast<std::size_t>(share * static_cast<double>(end - begin)));
    const bool is_before = keys[at].high < high;
    (is_before ? least : most) = static_cast<double>(keys[at].high);
    if (is_before) {
      begin = at + 1;
    } else {
      end = at;
    }
  }
  const auto place = [&](std::size_t index) {
    return keys.begin() + static_cast<std::ptrdiff_t>(index);
  };
  return static_cast<std::size_t>(
      std::ranges::lower_bound(place(begin), place(end), high, {}, &Fingerprint::high) -
      keys.begin());
}

}  // namespace

Fingerprint VersionIndex::key_of(std::string_view identity, std::string_view etag) {
  const XXH128_hash_t file = XXH3_128bits(identity.data(), identity.size());
  return {file.high64, XXH3_64bits_withSeed(etag.data(), etag.size(), file.low64)};
}

void VersionIndex::add(Fingerprint key, bool lets_source_go) {
  versions_.added.push_back(key);
  if (!lets_source_go) to_keep_.added.push_back(key);
}

void VersionIndex::roll_back_to(Mark mark) {
  versions_.added.resize(mark.versions);
  to_keep_.added.resize(mark.to_keep);
}

void VersionIndex::settle() {
  versions_.settle();
  to_keep_.settle();
}

// It merges from the back, in place.
void VersionIndex::Keys::settle() {
  std::sort(added.begin(), added.end());
  if (sorted.empty()) return sorted.swap(added);
  std::size_t old = sorted.size();
  sorted.resize(size());
  for (; !added.empty(); added.pop_back()) {
    for (; old > 0 && sorted[old - 1] > added.back(); --old)
      sorted[old - 1 + added.size()] = sorted[old - 1];
    sorted[old - 1 + added.size()] = added.back();
  }
}

Exported VersionIndex::find(Fingerprint key) const {
  const std::deque<Fingerprint>& keys = versions_.sorted;
  const std::size_t first = first_at_least(keys, key.high);
  if (first == keys.size() || keys[first].high != key.high) return Exported::nothing;
  const bool is_there =
      keys[first] == key ||
      std::binary_search(keys.begin() + static_cast<std::ptrdiff_t>(first), keys.end(), key);
  return is_there ? Exported::this_version : Exported::another_version;
}

bool VersionIndex::lets_source_go(Fingerprint key) const {
  return !std::ranges::binary_search(to_keep_.sorted, key);
}

std::size_t VersionIndex::bytes() const {
  return (versions_.size() + to_keep_.size()) * sizeof(Fingerprint);
}

}  // namespace sluice::engine
