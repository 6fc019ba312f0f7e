#include "engine/deliver/folder.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "io/local/file.h"

namespace sluice::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> part_extensions{
    ".jsonl", ".jsonl.gz", ".jsonl.zst", ".csv", ".csv.gz", ".csv.zst", ".parquet"};

class LocalFolder final : public Folder {
 public:
  explicit LocalFolder(fs::path path) : path_(std::move(path)) {}

  std::string name() const override { return path_; }

  std::uint64_t highest_part() override { return fs::is_directory(path_) ? highest_in(path_) : 0; }

  void publish(std::span<const Move> moves) override {
    std::set<fs::path> changed;
    for (const Move& move : moves) {
      const fs::path target = path_ / move.name;
      if (changed.insert(target.parent_path()).second)
        io::create_directories_durably(target.parent_path());
      fs::rename(move.staged, target);
    }
    for (const fs::path& directory : changed) io::sync_directory(directory);
  }

  void remove_parts() override { remove_from(path_); }

 private:
  static bool is_partition(const fs::directory_entry& entry) {
    return is_partition_name(entry.path().filename().native()) && !entry.is_symlink() &&
           entry.is_directory();
  }

  static std::uint64_t highest_in(const fs::path& directory) {
    std::uint64_t highest = 0;
    for (const auto& entry : fs::directory_iterator(directory)) {
      highest = std::max(
          highest, is_partition(entry) ? highest_in(entry) : part_number(entry.path().native()));
    }
    return highest;
  }

  static void remove_from(const fs::path& directory) {
    for (const auto& entry : fs::directory_iterator(directory)) {
      if (is_partition(entry)) {
        remove_from(entry);
        if (fs::is_empty(entry)) fs::remove(entry);
      } else if (part_number(entry.path().native()) > 0) {
        fs::remove(entry);
      }
    }
    io::sync_directory(directory);
  }

  fs::path path_;
};

}  // namespace

std::string part_name(std::uint64_t number, std::string_view extension) {
  return fmt::format("part-{:08}{}", number, extension);
}

std::uint64_t part_number(std::string_view path) {
  constexpr std::string_view prefix = "part-";
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (!name.starts_with(prefix)) return 0;
  std::uint64_t number = 0;
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
  const auto is_its = [&](std::string_view extension) {
    return name == part_name(number, extension);
  };
  return std::ranges::any_of(part_extensions, is_its) ? number : 0;
}

bool is_partition_name(std::string_view name) {
  return name.find('=') != std::string_view::npos;
}

std::unique_ptr<Folder> open_local_folder(fs::path path) {
  return std::make_unique<LocalFolder>(std::move(path));
}

}  // namespace sluice::engine
