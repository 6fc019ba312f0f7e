#include "engine/state/journal.h"

#include <fcntl.h>

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "engine/state/journal_reader.h"
#include "io/error.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

// A line is parsed whole, so a commit of very many files takes several.
constexpr std::size_t max_files_in_line = 10'000;

// Half from the identity alone, so that the versions of a file sort together.
Fingerprint index_key(std::string_view identity, std::string_view etag) {
  return {fingerprint({identity}).high, fingerprint({identity, etag}).low};
}

// A local name need not be UTF-8, and must come back byte for byte, so such bytes pass through.
void append_string(std::string& out, std::string_view text) {
  const std::size_t begin = out.size();
  out.resize(begin + parse::max_escape_bytes * text.size() + 2, '"');
  char* end = out.data() + begin + 1;
  for (const char byte : text) end = parse::write_escaped(end, byte);
  out.resize(static_cast<std::size_t>(end - out.data()) + 1);
}

std::string header_json(const BoundSettings& settings) {
  std::string text = fmt::format(R"({{"sluice_journal":{},"settings":{{)", journal_version);
  for (const auto& [name, value] : settings) {
    if (text.back() != '{') text += ',';
    append_string(text, name);
    text += ':';
    append_string(text, value);
  }
  return text + "}}";
}

std::string files_json(std::span<const JournalEntry> entries) {
  std::string text = R"("files":[)";
  for (const JournalEntry& entry : entries) {
    text += text.back() == '[' ? "[" : ",[";
    append_string(text, entry.identity);
    text += ',';
    append_string(text, entry.etag);
    fmt::format_to(std::back_inserter(text), ",{},{}{}]", entry.records, entry.rejected,
                   entry.is_partial ? R"(,"partial")" : "");
  }
  return text + ']';
}

std::string describe_differences(BoundSettings stored, BoundSettings wanted) {
  for (const auto& entry : stored) wanted.emplace(entry.first, "");
  std::vector<std::string> differences;
  const auto shown = [](const std::string& value) {
    return value.empty() ? "the default" : '\'' + value + '\'';
  };
  for (const auto& [name, value] : wanted) {
    if (stored[name] == value) continue;
    differences.push_back(
        fmt::format("--{} was {} and is now {}", name, shown(stored[name]), shown(value)));
  }
  return fmt::format("{}", fmt::join(differences, "; "));
}

}  // namespace

Journal::Journal(const std::filesystem::path& path, const BoundSettings& settings,
                 std::uint64_t published_parts, bool has_output, std::size_t max_index_bytes)
    : path_(path), file_(path, O_RDWR | O_CREAT) {
  const BoundSettings stored = load(max_index_bytes);
  if (published_parts > watermark_.parts) {
    refuse_damaged(
        fmt::format("it knows of {} parts, and part {} exists", watermark_.parts, published_parts));
  }
  const bool is_bound = !index_.empty() || (has_output && size_ > 0);
  if (is_bound) require_settings(stored, settings);

  // Until a file has been exported there is nothing for the settings to agree with.
  if (!is_bound) size_ = 0;
  if (file_.size() != size_) file_.truncate(size_);
  if (size_ == 0) {
    append(header_json(settings));
  } else {
    // A killed run may have written its last commit without syncing it.
    file_.sync();
  }
}

Journal::Journal(std::filesystem::path path, const BoundSettings& settings,
                 std::size_t max_index_bytes)
    : path_(std::move(path)) {
  const BoundSettings stored = load(max_index_bytes);
  if (!index_.empty()) require_settings(stored, settings);
}

void Journal::require_settings(const BoundSettings& stored, const BoundSettings& wanted) {
  if (stored == wanted) return;
  throw io::UsageError(fmt::format(
      "these settings would change the records already exported here: {}. Use the earlier "
      "settings, give files that need others a destination of their own, or start over with "
      "--fresh",
      describe_differences(stored, wanted)));
}

BoundSettings Journal::load(std::size_t max_index_bytes) {
  JournalReader reader(path_);
  size_ = reader.offset();
  std::size_t committed_files = 0;
  std::size_t committed_to_keep = 0;
  std::uint64_t records = 0;
  while (const JournalReader::Line* const line = reader.next()) {
    for (const JournalReader::File& file : line->files) {
      index_.push_back(index_key(file.identity, file.etag));
      records += file.records;
      if (file.rejected != 0 || file.is_partial) to_keep_.push_back(index_.back());
    }
    if (index_bytes() > max_index_bytes) {
      throw io::UsageError(
          fmt::format("{} lists more than {} files, too many to look up within --memory; raise it",
                      path_.native(), max_index_bytes / sizeof(Fingerprint)));
    }
    if (!line->watermark) continue;
    size_ = reader.offset();
    committed_files = index_.size();
    committed_to_keep = to_keep_.size();
    earlier_records_ = records;
    watermark_ = *line->watermark;
    last_folders_ = line->folders;
  }
  index_.resize(committed_files);
  to_keep_.resize(committed_to_keep);
  std::sort(index_.begin(), index_.end());
  std::sort(to_keep_.begin(), to_keep_.end());
  return reader.settings();
}

Exported Journal::find(std::string_view identity, std::string_view etag) const {
  if (index_.empty()) return Exported::nothing;
  const Fingerprint key = index_key(identity, etag);
  const auto [first, last] = std::ranges::equal_range(index_, key.high, {}, &Fingerprint::high);
  if (first == last) return Exported::nothing;
  return std::binary_search(first, last, key) ? Exported::this_version : Exported::another_version;
}

bool Journal::lets_source_go(std::string_view identity, std::string_view etag) const {
  return !std::binary_search(to_keep_.begin(), to_keep_.end(), index_key(identity, etag));
}

std::string_view Journal::folder_of(std::uint64_t part) const {
  const std::uint64_t later = watermark_.parts - part;
  if (later >= last_folders_.size()) return {};
  return last_folders_[last_folders_.size() - 1 - later];
}

void Journal::commit(std::span<const JournalEntry> entries, Watermark watermark,
                     std::span<const std::string> folders) {
  for (; entries.size() > max_files_in_line; entries = entries.subspan(max_files_in_line))
    append('{' + files_json(entries.first(max_files_in_line)) + '}');
  std::string text =
      fmt::format(R"({{"parts":{},"reject_bytes":{},)", watermark.parts, watermark.reject_bytes);
  if (watermark.schema != 0) text += fmt::format(R"("schema":{},)", watermark.schema);
  if (!folders.empty()) {
    text += R"("folders":[)";
    for (const std::string& folder : folders) {
      append_string(text, folder);
      text += ',';
    }
    text.insert(text.size() - 1, "]");
  }
  append(text + files_json(entries) + '}');
  watermark_ = watermark;
}

void Journal::append(const std::string& json) {
  const std::string line = fmt::format("{} {}\n", journal_checksum(json), json);
  file_.write(line, {}, size_);
  file_.sync();
  size_ += line.size();
}

void Journal::refuse_damaged(std::string_view fault) const {
  refuse_damaged_journal(path_, fault);
}

}  // namespace sluice::engine
