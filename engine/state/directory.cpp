#include "engine/state/directory.h"

#include <fcntl.h>

#include <algorithm>

#include <fmt/core.h>

#include "io/error.h"

namespace sluice::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view journal_name = "journal";
constexpr std::string_view discarded_name = "journal.discarded";
constexpr std::string_view only_copy_name = "sources-deleted";

}  // namespace

StateDirectory::StateDirectory(fs::path directory, std::unique_ptr<Folder> folder,
                               std::string extension)
    : directory_(std::move(directory)),
      folder_(std::move(folder)),
      extension_(std::move(extension)),
      staging_(directory_ / "staging") {
  io::create_directories_durably(directory_);
  lock_ = io::File(directory_ / "lock", O_RDWR | O_CREAT);
  if (!lock_.try_lock()) {
    throw io::UsageError(
        fmt::format("another run is using {}; wait for it to end, or choose another destination",
                    folder_ ? folder_->name() : directory_.native()));
  }
}

void StateDirectory::recover(const BoundSettings& settings, bool fresh,
                             std::size_t max_index_bytes) {
  const bool has_journal =
      fs::exists(directory_ / journal_name) || fs::exists(directory_ / discarded_name);
  const bool is_taken_over = folder_ && folder_->claim(directory_, fresh) && fresh;
  std::uint64_t highest_part = folder_ ? folder_->highest_part() : 0;
  if (highest_part > 0 && !has_journal && !is_taken_over) {
    throw io::UsageError(fmt::format(
        "{} holds part files but no journal, so their records could be doubled; remove them or "
        "choose another folder",
        folder_->name()));
  }
  if (fresh && highest_part > 0 && fs::exists(directory_ / only_copy_name)) {
    throw io::UsageError(fmt::format(
        "--fresh would delete the parts in {}, whose sources --delete-source has deleted; move the "
        "parts away first, or choose another folder",
        folder_->name()));
  }
  if (fresh && fs::exists(directory_ / journal_name)) {
    fs::rename(directory_ / journal_name, directory_ / discarded_name);
    io::sync_directory(directory_);
  }
  if (is_taken_over || fs::exists(directory_ / discarded_name)) {
    discard_earlier_runs();
    highest_part = 0;
  }

  const bool keeps_pages = fs::is_directory(kept_pages_path()) && !fs::is_empty(kept_pages_path());
  journal_.emplace(directory_ / journal_name, settings, highest_part, keeps_pages, max_index_bytes);
  if (fs::create_directory(staging_.directory())) {
    fs::permissions(staging_.directory(), fs::perms::owner_all);
  }
  rejects_ = io::File(rejects_path(), O_RDWR | O_CREAT, 0600);
  io::sync_directory(directory_);
  settle_staging();
  settle_rejects();
}

// The renamed journal goes last, so that a run stopped half-way leaves the order to finish this.
void StateDirectory::discard_earlier_runs() {
  if (folder_) folder_->remove_parts();
  fs::remove_all(kept_pages_path());
  fs::remove(directory_ / only_copy_name);
  fs::remove(directory_ / discarded_name);
}

void StateDirectory::note_only_copy() const {
  if (!folder_) return;
  io::File(directory_ / only_copy_name, O_WRONLY | O_CREAT).sync();
  io::sync_directory(directory_);
}

fs::path StateDirectory::journal_in(const fs::path& directory) {
  return directory / journal_name;
}

// A staged file that has a committed part's name is published. Any other never was committed.
void StateDirectory::settle_staging() {
  std::vector<Folder::Move> moves;
  bool changed = false;
  for (const auto& entry : fs::directory_iterator(staging_.directory())) {
    const std::string name = entry.path().filename();
    const std::uint64_t number = part_number(name);
    if (number > 0 && number <= journal().watermark().parts) {
      moves.push_back({entry.path(), std::string(journal().folder_of(number)) + name});
    } else if (number > 0 || entry.path().extension() == ".tmp") {
      fs::remove(entry.path());
      changed = true;
    }
  }
  std::ranges::sort(moves, {}, &Folder::Move::staged);
  if (!moves.empty()) folder_->publish(moves);
  if (changed || !moves.empty()) io::sync_directory(staging_.directory());
}

void StateDirectory::settle_rejects() {
  const Watermark committed = journal().watermark();
  char last = committed.reject_bytes == 0 ? '\n' : '\0';
  if (committed.reject_bytes > 0) rejects_.read_at(committed.reject_bytes - 1, {&last, 1});
  if (last != '\n') {
    // The user has dealt with some rejects and taken them out. What is left is theirs.
    journal_.value().commit({}, {committed.parts, rejects_.size(), committed.schema});
  } else if (rejects_.size() > committed.reject_bytes) {
    rejects_.truncate(committed.reject_bytes);
  }
}

void StateDirectory::commit(std::span<const pipeline::Part> parts,
                            std::span<const RejectSpool> rejects,
                            std::span<const JournalEntry> entries, std::uint64_t schema) {
  Watermark after = journal().watermark();
  if (after.schema == 0) after.schema = schema;

  // Parts get their final names while still hidden, so the journal need only count them.
  std::vector<Folder::Move> moves;
  std::vector<std::string> folders;
  for (const pipeline::Part& part : parts) {
    const std::string name = part_name(++after.parts, extension_);
    moves.push_back({staging_.directory() / name, part.folder + name});
    fs::rename(part.path, moves.back().staged);
    if (!part.folder.empty()) folders.push_back(part.folder);
  }
  if (!parts.empty()) io::sync_directory(staging_.directory());
  for (const RejectSpool& spool : rejects)
    after.reject_bytes = spool.copy_to(rejects_, after.reject_bytes);
  if (!rejects.empty()) rejects_.sync();

  journal_.value().commit(entries, after, folders);

  if (moves.empty()) return;
  folder_->publish(moves);
  // Recovery knows the folders of the last commit only, so no earlier part may come back here.
  if (!folders.empty()) io::sync_directory(staging_.directory());
}

void StateDirectory::append_uncommitted(std::span<const RejectSpool> rejects) {
  std::uint64_t offset = journal().watermark().reject_bytes;
  for (const RejectSpool& spool : rejects) offset = spool.copy_to(rejects_, offset);
}

}  // namespace sluice::engine
