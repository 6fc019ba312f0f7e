#include "engine/state/directory.h"

#include <fcntl.h>

#include <charconv>

#include <fmt/core.h>

#include "io/error.h"

namespace sluice::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view journal_name = "journal";
constexpr std::string_view discarded_name = "journal.discarded";

// Wide enough that name order is number order.
std::string part_name(std::uint64_t number) {
  return fmt::format("part-{:08}.jsonl", number);
}

// 0 unless the name is exactly that of a part.
std::uint64_t part_number(const fs::path& path) {
  const std::string name = path.filename();
  constexpr std::string_view prefix = "part-";
  std::uint64_t number = 0;
  if (name.starts_with(prefix)) {
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
  }
  return name == part_name(number) ? number : 0;
}

// Also makes the new names durable, or a power cut could take a committed folder away.
void create_durably(const fs::path& directory) {
  if (fs::is_directory(directory)) return;
  create_durably(directory.parent_path());
  fs::create_directory(directory);
  io::sync_directory(directory.parent_path());
}

}  // namespace

StateDirectory::StateDirectory(fs::path directory, std::optional<fs::path> output_folder)
    : directory_(std::move(directory)),
      output_folder_(std::move(output_folder)),
      staging_(directory_ / "staging") {
  // In this order, since a run that is starting here creates the journal before any part.
  if (output_folder_ && fs::is_directory(*output_folder_) && highest_published_part() > 0 &&
      !fs::exists(directory_ / journal_name) && !fs::exists(directory_ / discarded_name)) {
    throw io::UsageError(fmt::format(
        "{} holds part files but no journal, so their records could be doubled; remove them or "
        "choose another folder",
        output_folder_->native()));
  }
  create_durably(directory_);
  lock_ = io::File(directory_ / "lock", O_RDWR | O_CREAT);
  if (!lock_.try_lock()) {
    throw io::UsageError(
        fmt::format("another run is using {}; wait for it to end, or choose another destination",
                    output_folder_.value_or(directory_).native()));
  }
}

void StateDirectory::recover(const BoundSettings& settings, bool fresh,
                             std::size_t max_index_bytes) {
  if (fresh && fs::exists(directory_ / journal_name)) {
    fs::rename(directory_ / journal_name, directory_ / discarded_name);
    io::sync_directory(directory_);
  }
  if (fs::exists(directory_ / discarded_name)) discard_earlier_runs();

  journal_.emplace(directory_ / journal_name, settings, highest_published_part(), max_index_bytes);
  if (fs::create_directory(staging_.directory())) {
    fs::permissions(staging_.directory(), fs::perms::owner_all);
  }
  rejects_ = io::File(rejects_path(), O_RDWR | O_CREAT, 0600);
  io::sync_directory(directory_);
  settle_staging();
  settle_rejects();
}

std::uint64_t StateDirectory::highest_published_part() const {
  std::uint64_t highest = 0;
  if (output_folder_) {
    for (const auto& entry : fs::directory_iterator(*output_folder_)) {
      highest = std::max(highest, part_number(entry.path()));
    }
  }
  return highest;
}

// The renamed journal goes last, so that a run stopped half-way leaves the order to finish this.
void StateDirectory::discard_earlier_runs() {
  if (output_folder_) {
    for (const auto& entry : fs::directory_iterator(*output_folder_)) {
      if (part_number(entry.path()) > 0) fs::remove(entry.path());
    }
    io::sync_directory(*output_folder_);
  }
  fs::remove(directory_ / discarded_name);
}

// A staged file that has a committed part's name is published. Any other never was committed.
void StateDirectory::settle_staging() {
  bool changed = false;
  for (const auto& entry : fs::directory_iterator(staging_.directory())) {
    const std::uint64_t number = part_number(entry.path());
    if (number > 0 && number <= journal().watermark().parts) {
      fs::rename(entry.path(), output_folder_.value() / part_name(number));
      changed = true;
    } else if (number > 0 || entry.path().extension() == ".tmp") {
      fs::remove(entry.path());
      changed = true;
    }
  }
  if (!changed) return;
  if (output_folder_) io::sync_directory(*output_folder_);
  io::sync_directory(staging_.directory());
}

void StateDirectory::settle_rejects() {
  const Watermark committed = journal().watermark();
  char last = committed.reject_bytes == 0 ? '\n' : '\0';
  if (committed.reject_bytes > 0) rejects_.read_at(committed.reject_bytes - 1, {&last, 1});
  if (last != '\n') {
    // The user has dealt with some rejects and taken them out. What is left is theirs.
    journal_.value().commit({}, {committed.parts, rejects_.size()});
  } else if (rejects_.size() > committed.reject_bytes) {
    rejects_.truncate(committed.reject_bytes);
  }
}

void StateDirectory::commit(std::span<const fs::path> parts, std::span<const RejectSpool> rejects,
                            std::span<const JournalEntry> entries) {
  const Watermark before = journal().watermark();
  Watermark after = before;

  // Parts get their final names while still hidden, so the journal need only count them.
  for (const fs::path& part : parts)
    fs::rename(part, staging_.directory() / part_name(++after.parts));
  if (!parts.empty()) io::sync_directory(staging_.directory());
  for (const RejectSpool& spool : rejects)
    after.reject_bytes = spool.copy_to(rejects_, after.reject_bytes);
  if (!rejects.empty()) rejects_.sync();

  journal_.value().commit(entries, after);

  for (std::uint64_t number = before.parts + 1; number <= after.parts; ++number) {
    fs::rename(staging_.directory() / part_name(number),
               output_folder_.value() / part_name(number));
  }
  if (!parts.empty()) io::sync_directory(output_folder_.value());
}

void StateDirectory::append_uncommitted(std::span<const RejectSpool> rejects) {
  std::uint64_t offset = journal().watermark().reject_bytes;
  for (const RejectSpool& spool : rejects) offset = spool.copy_to(rejects_, offset);
}

}  // namespace sluice::engine
