#include "engine/state/version_index.h"

#include <algorithm>
#include <numeric>

#include <xxhash.h>

namespace sluice::engine {
namespace {

constexpr std::size_t keys_in_bucket = 8;

// Hashes are evenly spread, so their value says where they are.
std::size_t bucket_of(std::uint64_t high, std::size_t buckets) {
  return static_cast<std::size_t>(((high >> 32) * buckets) >> 32);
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
  const std::size_t buckets = versions_.sorted.size() / keys_in_bucket + 1;
  bucket_starts_.assign(buckets + 1, 0);
  for (const Fingerprint& key : versions_.sorted)
    ++bucket_starts_[bucket_of(key.high, buckets) + 1];
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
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
  const std::size_t bucket = bucket_of(key.high, bucket_starts_.size() - 1);
  const auto begin = versions_.sorted.begin() + bucket_starts_[bucket];
  const auto end = versions_.sorted.begin() + bucket_starts_[bucket + 1];
  const auto found = std::lower_bound(begin, end, key);
  if (found != end && *found == key) return Exported::this_version;
  const bool has_neighbour = (found != end && found->high == key.high) ||
                             (found != begin && std::prev(found)->high == key.high);
  return has_neighbour ? Exported::another_version : Exported::nothing;
}

bool VersionIndex::lets_source_go(Fingerprint key) const {
  return !std::ranges::binary_search(to_keep_.sorted, key);
}

std::size_t VersionIndex::bytes() const {
  return (versions_.size() + to_keep_.size()) * sizeof(Fingerprint);
}

}  // namespace sluice::engine
