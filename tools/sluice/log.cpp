#include "tools/sluice/log.h"

#include <algorithm>
#include <array>
#include <chrono>

#include <fmt/format.h>

#include "engine/monitor/outcome.h"
#include "engine/select/times.h"
#include "io/error.h"
#include "parse/json_text.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

using engine::json_text_or_null;
using parse::json_string;

bool is_json = false;
std::string job_name;

}  // namespace

void choose_log_format(const engine::Options& options) {
  is_json = options.monitoring.logs_json;
  job_name = options.job_name;
}

void choose_log_format(std::span<char* const> arguments) {
  std::string_view previous;
  for (const std::string_view word : arguments) {
    if (word == "--log-format=json" || (previous == "--log-format" && word == "json"))
      is_json = true;
    previous = word;
  }
}

bool logs_json() {
  return is_json;
}

LogEntry log_entry(const engine::Problem& problem) {
  LogEntry entry{
      problem.line ? "warning" : "error",
      problem.line ? "rejected" : "failed",
      headline(problem),
      {{"path", json_text_or_null(problem.path)}, {"cause", json_text_or_null(problem.cause)}}};
  if (problem.line) entry.fields.emplace_back("line", fmt::to_string(*problem.line));
  // It is the row's only copy, so nothing in it is hidden.
  if (problem.raw) entry.fields.emplace_back("raw", json_string(*problem.raw));
  if (!problem.trace_key.empty())
    entry.fields.emplace_back("trace_key", json_string(problem.trace_key));
  if (!problem.data_uri.empty())
    entry.fields.emplace_back("data_uri", json_text_or_null(problem.data_uri));
  return entry;
}

LogEntry log_entry(const engine::Progress& progress, std::string message) {
  return {"info",
          "progress",
          std::move(message),
          {{"files_done", fmt::to_string(progress.files_done)},
           {"files_selected", fmt::to_string(progress.files_selected)},
           {"bytes_read", fmt::to_string(progress.bytes_read)},
           {"bytes_selected", fmt::to_string(progress.bytes_selected)},
           {"records", fmt::to_string(progress.records)},
           {"listing_complete", fmt::to_string(progress.listing_complete)}}};
}

LogEntry log_entry(const engine::Event& event) {
  switch (event.kind) {
    case engine::Event::Kind::polled:
      return {"info",
              "polled",
              event.text,
              {{"files", fmt::to_string(event.files)}, {"records", fmt::to_string(event.records)}}};
    case engine::Event::Kind::outage:
      return {"warning", "outage", event.text};
    case engine::Event::Kind::recovered:
      return {"info", "recovered", event.text};
    case engine::Event::Kind::warning:
      break;
  }
  return {"warning", "warning", event.text};
}

LogEntry log_entry(const engine::Summary& summary, std::string message) {
  std::string counts = engine::to_json(engine::abridged(summary));
  // Those within its strings are escaped.
  std::erase(counts, '\n');
  return {summary.all_delivered() ? "info" : "error",
          "summary",
          std::move(message),
          {{"outcome", json_string(engine::outcome_of(summary))}, {"summary", std::move(counts)}}};
}

std::string json_line(const LogEntry& entry) {
  std::string fields;
  for (const auto& [name, value] : entry.fields)
    fields += fmt::format(R"({}"{}":{})", fields.empty() ? "" : ",", name, value);
  return fmt::format(
      R"({{"time":"{}","level":"{}","event":"{}","job":{},"message":{},"fields":{{{}}}}})"
      "\n",
      engine::utc_text(std::chrono::system_clock::now()), entry.level, entry.event,
      json_text_or_null(job_name), json_string(io::redact(entry.message)), fields);
}

std::string fatal_line(const std::exception& error, int exit_status) {
  if (!is_json) return "sluice: " + printable(io::redact(error.what())) + '\n';
  return json_line(
      {"error", "fatal", error.what(), {{"exit_status", fmt::to_string(exit_status)}}});
}

}  // namespace sluice::cli
