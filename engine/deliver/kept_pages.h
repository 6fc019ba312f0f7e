#pragma once

#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

#include "engine/fingerprint.h"

namespace sluice::engine {

// The pages that an endpoint has refused, a file each: NUMBER-FINGERPRINT.json, numbered in the
// order they were kept. One thread uses it, but any may call `sync`.
class KeptPages {
 public:
  static constexpr std::size_t max_pages = 50'000;
  static constexpr std::uint64_t max_bytes = 1 << 30;

  struct Entry {
    std::uint64_t number;
    Fingerprint key;
  };

  explicit KeptPages(std::filesystem::path directory) : directory_(std::move(directory)) {}

  const std::filesystem::path& directory() const { return directory_; }
  std::filesystem::path path_of(const Entry& entry) const;

  // Finds what earlier runs kept, the oldest first. Comes before the calls below.
  std::vector<Entry> load();

  bool empty() const { return numbers_.empty(); }
  bool is_full() const { return numbers_.size() >= max_pages || bytes_ >= max_bytes; }
  bool contains(const Fingerprint& key) const { return numbers_.contains(key); }

  // A page that is there already keeps its place.
  void keep(const Fingerprint& key, std::string_view page);
  void drop(const Fingerprint& key);

  // Makes the pages that have been kept durable.
  void sync() const;

 private:
  std::filesystem::path directory_;
  std::map<Fingerprint, std::uint64_t> numbers_;
  std::uint64_t last_number_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace sluice::engine
