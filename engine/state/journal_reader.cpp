#include "engine/state/journal_reader.h"

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include "io/error.h"

namespace sluice::engine {
namespace {

namespace json = boost::json;

constexpr std::size_t checksum_digits = 16;

// The JSON of a line whose checksum holds.
std::optional<std::string_view> verified(std::string_view line) {
  if (line.size() <= checksum_digits) return std::nullopt;
  const std::string_view text = line.substr(checksum_digits + 1);
  if (!line.starts_with(journal_checksum(text) + ' ')) return std::nullopt;
  return text;
}

std::uint64_t count(const json::value& number) {
  return number.to_number<std::uint64_t>();
}

}  // namespace

std::string journal_checksum(std::string_view json) {
  return fmt::format("{:0{}x}", fingerprint({json}).low, checksum_digits);
}

void refuse_damaged_journal(const std::filesystem::path& path, std::string_view fault) {
  throw io::UsageError(fmt::format(
      "the journal {} is damaged: {}. Restore it from a copy, or start over with --fresh",
      path.native(), fault));
}

JournalReader::JournalReader(std::filesystem::path path)
    : path_(std::move(path)), input_(path_, std::ios::binary) {
  if (!read_record()) return;
  if (record_->at("sluice_journal").as_int64() > journal_version) {
    throw io::UsageError(
        fmt::format("{} was written by a newer Sluice; upgrade to continue it", path_.native()));
  }
  for (const auto& setting : record_->at("settings").as_object())
    settings_.emplace(setting.key(), setting.value().as_string());
}

const JournalReader::Line* JournalReader::next() {
  if (!read_record()) return nullptr;
  const json::object& record = record_->as_object();
  line_.files.clear();
  for (const json::value& file : record.at("files").as_array()) {
    line_.files.push_back({file.at(0).as_string(), file.at(1).as_string(), count(file.at(2)),
                           count(file.at(3)), file.as_array().size() > 4});
  }
  line_.watermark.reset();
  if (record.contains("parts")) {
    line_.watermark = {count(record.at("parts")), count(record.at("reject_bytes")),
                       record.contains("schema") ? count(record.at("schema")) : 0};
  }
  line_.folders.clear();
  if (const json::value* const folders = record.if_contains("folders")) {
    for (const json::value& folder : folders->as_array())
      line_.folders.emplace_back(folder.as_string());
  }
  return &line_;
}

bool JournalReader::read_record() {
  record_.reset();
  // A last line with no line feed was never completely written.
  if (!std::getline(input_, text_) || input_.eof()) {
    if (input_.bad() || !input_.is_open()) refuse_damaged_journal(path_, "it cannot be read");
    return false;
  }
  ++number_;
  const auto text = verified(text_);
  if (!text) {
    if (input_.peek() == std::ifstream::traits_type::eof() && !input_.bad()) return false;
    refuse_damaged_journal(path_, fmt::format("line {} fails its checksum", number_));
  }
  json::parse_options options;
  options.allow_invalid_utf8 = true;
  record_.emplace(
      json::parse(*text, json::make_shared_resource<json::monotonic_resource>(), options));
  offset_ += text_.size() + 1;
  return true;
}

}  // namespace sluice::engine
