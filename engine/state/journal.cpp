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
  const bool is_bound = index_.bytes() > 0 || (has_output && size_ > 0);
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
  if (index_.bytes() > 0) require_settings(stored, settings);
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
  VersionIndex::Mark committed;
  std::uint64_t records = 0;
  while (const JournalReader::Line* const line = reader.next()) {
    for (const JournalReader::File& file : line->files) {
      index_.add(VersionIndex::key_of(file.identity, file.etag),
                 file.rejected == 0 && !file.is_partial);
      records += file.records;
    }
    if (index_.bytes() > max_index_bytes) {
      throw io::UsageError(
          fmt::format("{} lists more than {} files, too many to look up within --memory; raise it",
                      path_.native(), max_index_bytes / sizeof(Fingerprint)));
    }
    if (!line->watermark) continue;
    size_ = reader.offset();
    committed = index_.mark();
    earlier_records_ = records;
    watermark_ = *line->watermark;
    last_folders_ = line->folders;
  }
  index_.roll_back_to(committed);
  index_.settle();
  return reader.settings();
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
