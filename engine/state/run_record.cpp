#include "engine/state/run_record.h"

#include <fcntl.h>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "engine/deliver/line_file.h"
#include "engine/monitor/outcome.h"
#include "io/local/file.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

namespace json = boost::json;
using parse::json_string;

constexpr std::string_view file_name = "last-run";

std::string text_at(const json::value& object, std::string_view key) {
  const json::value& value = object.at(key);
  return value.is_null() ? "" : std::string(value.as_string());
}

RunRecord from_json(const json::value& stored) {
  const auto count = [&](const char* key) { return stored.at(key).to_number<std::uint64_t>(); };
  RunRecord record{
      text_at(stored, "job"),
      stored.at("pid").as_int64(),
      text_at(stored, "started"),
      text_at(stored, "updated"),
      text_at(stored, "outcome"),
      text_at(stored, "reason"),
      stored.at("following").as_bool(),
      {count("files_done"), count("files_failed"), count("records"), count("rejected")},
      {}};
  for (const json::value& failure : stored.at("failures").as_array())
    record.failures.push_back({text_at(failure, "path"), std::nullopt, text_at(failure, "cause")});
  return record;
}

}  // namespace

std::string to_json(const RunRecord& record) {
  std::vector<std::string> failures;
  failures.reserve(record.failures.size());
  for (const Problem& failure : record.failures) {
    failures.push_back(fmt::format(R"({{"path": {}, "cause": {}}})", json_string(failure.path),
                                   json_string(failure.cause)));
  }
  const RunRecord::Counts& counts = record.counts;
  return fmt::format(
      R"({{"job": {}, "pid": {}, "started": {}, "updated": {}, "outcome": {}, "reason": {}, )"
      R"("following": {}, "files_done": {}, "files_failed": {}, "records": {}, "rejected": {}, )"
      R"("failures": [{}]}})",
      json_text_or_null(record.job), record.pid, json_string(record.started),
      json_string(record.updated), json_string(record.outcome), json_text_or_null(record.reason),
      record.is_following, counts.files_done, counts.files_failed, counts.records, counts.rejected,
      fmt::join(failures, ", "));
}

// It is not synced: nothing depends on it, and a small run would wait for that twice.
void write_run_record(const std::filesystem::path& directory, const RunRecord& record) {
  const std::filesystem::path path = directory / file_name;
  const std::filesystem::path unfinished = path.native() + std::string(unfinished_suffix);
  io::File(unfinished, O_WRONLY | O_CREAT | O_TRUNC).write(to_json(record), "\n");
  std::filesystem::rename(unfinished, path);
}

std::optional<RunRecord> read_run_record(const std::filesystem::path& directory) {
  try {
    return from_json(json::parse(read_line_file(directory / file_name)));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace sluice::engine
