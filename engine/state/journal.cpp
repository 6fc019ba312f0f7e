#include "engine/state/journal.h"

#include <fcntl.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "io/error.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

namespace json = boost::json;

constexpr std::int64_t format_version = 1;
constexpr std::size_t checksum_digits = 16;
// A line is parsed whole, so a commit of very many files takes several.
constexpr std::size_t max_files_in_line = 10'000;

std::string checksum(std::string_view text) {
  return fmt::format("{:016x}", fingerprint({text}).low);
}

// The JSON of a line whose checksum holds.
std::optional<std::string_view> verified(std::string_view line) {
  if (line.size() <= checksum_digits) return std::nullopt;
  const std::string_view text = line.substr(checksum_digits + 1);
  if (!line.starts_with(checksum(text) + ' ')) return std::nullopt;
  return text;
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
  std::string text = fmt::format(R"({{"sluice_journal":{},"settings":{{)", format_version);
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
  BoundSettings settings;
  json::parse_options options;
  options.allow_invalid_utf8 = true;
  std::ifstream input(path_, std::ios::binary);
  std::string line;
  std::uint64_t offset = 0;
  VersionIndex::Mark committed;
  std::uint64_t records = 0;
  // A last line with no line feed was never completely written.
  for (std::uint64_t number = 1; std::getline(input, line) && !input.eof(); ++number) {
    const auto text = verified(line);
    if (!text) {
      if (input.peek() == std::ifstream::traits_type::eof()) break;
      refuse_damaged(fmt::format("line {} fails its checksum", number));
    }
    json::monotonic_resource memory;
    const json::value record = json::parse(*text, &memory, options);
    if (number == 1) {
      if (record.at("sluice_journal").as_int64() > format_version) {
        throw io::UsageError(fmt::format("{} was written by a newer Sluice; upgrade to continue it",
                                         path_.native()));
      }
      for (const auto& setting : record.at("settings").as_object()) {
        settings.emplace(setting.key(), setting.value().as_string());
      }
    } else {
      for (const json::value& file : record.at("files").as_array()) {
        index_.add(VersionIndex::key_of(file.at(0).as_string(), file.at(1).as_string()),
                   file.at(3) == 0 && file.as_array().size() == 4);
        records += file.at(2).to_number<std::uint64_t>();
      }
    }
    if (index_.bytes() > max_index_bytes) {
      throw io::UsageError(
          fmt::format("{} lists more than {} files, too many to look up within --memory; raise it",
                      path_.native(), max_index_bytes / sizeof(Fingerprint)));
    }
    offset += line.size() + 1;
    if (number > 1 && !record.as_object().contains("parts")) continue;
    size_ = offset;
    committed = index_.mark();
    earlier_records_ = records;
    if (number == 1) continue;
    watermark_ = {record.at("parts").to_number<std::uint64_t>(),
                  record.at("reject_bytes").to_number<std::uint64_t>()};
    if (const json::value* const schema = record.as_object().if_contains("schema"))
      watermark_.schema = schema->to_number<std::uint64_t>();
    last_folders_.clear();
    if (const json::value* const folders = record.as_object().if_contains("folders")) {
      for (const json::value& folder : folders->as_array())
        last_folders_.emplace_back(folder.as_string());
    }
  }
  index_.roll_back_to(committed);
  if (input.bad() || !input.is_open()) refuse_damaged("it cannot be read");
  index_.settle();
  return settings;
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
  const std::string line = fmt::format("{} {}\n", checksum(json), json);
  file_.write(line, {}, size_);
  file_.sync();
  size_ += line.size();
}

void Journal::refuse_damaged(std::string_view fault) const {
  throw io::UsageError(fmt::format(
      "the journal {} is damaged: {}. Restore it from a copy, or start over with --fresh",
      path_.native(), fault));
}

}  // namespace sluice::engine
