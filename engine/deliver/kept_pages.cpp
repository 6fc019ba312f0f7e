#include "engine/deliver/kept_pages.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "engine/deliver/line_file.h"
#include "io/local/file.h"

namespace sluice::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t number_digits = 12;
constexpr std::size_t word_digits = 16;

std::uint64_t number_at(std::string_view name, std::size_t start, std::size_t digits, int base) {
  const std::string_view text = name.substr(std::min(start, name.size()), digits);
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

}  // namespace

fs::path KeptPages::path_of(const Entry& entry) const {
  return directory_ / fmt::format("{:0{}}-{}.json", entry.number, number_digits, entry.key.hex());
}

std::vector<KeptPages::Entry> KeptPages::load() {
  numbers_.clear();
  bytes_ = 0;
  std::vector<Entry> entries;
  if (!fs::exists(directory_)) return entries;
  for (const fs::directory_entry& file : fs::directory_iterator(directory_)) {
    const std::string name = file.path().filename();
    const Entry entry{number_at(name, 0, number_digits, 10),
                      {number_at(name, number_digits + 1, word_digits, 16),
                       number_at(name, number_digits + 1 + word_digits, word_digits, 16)}};
    if (name.ends_with(unfinished_suffix)) fs::remove(file);
    if (path_of(entry) != file.path() || !numbers_.emplace(entry.key, entry.number).second)
      continue;
    entries.push_back(entry);
    last_number_ = std::max(last_number_, entry.number);
    bytes_ += file.file_size();
  }
  std::ranges::sort(entries, {}, &Entry::number);
  return entries;
}

void KeptPages::keep(const Fingerprint& key, std::string_view page) {
  if (contains(key)) return;
  if (empty()) {
    io::create_directories_durably(fs::absolute(directory_));
    fs::permissions(directory_, fs::perms::owner_all);
  }
  write_line_file(path_of({++last_number_, key}), page);
  numbers_.emplace(key, last_number_);
  bytes_ += page.size() + 1;
}

void KeptPages::drop(const Fingerprint& key) {
  const auto found = numbers_.extract(key);
  if (found.empty()) return;
  const fs::path path = path_of({found.mapped(), key});
  std::error_code gone;
  const std::uint64_t size = fs::file_size(path, gone);
  if (!gone) bytes_ -= std::min(bytes_, size);
  fs::remove(path);
}

void KeptPages::sync() const {
  io::sync_directory(directory_);
}

}  // namespace sluice::engine
