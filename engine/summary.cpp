#include "engine/summary.h"

#include <fmt/format.h>

#include "parse/json_text.h"

namespace sluice::engine {
namespace {

using parse::json_string;

std::string counts(std::initializer_list<std::pair<std::string_view, std::uint64_t>> entries) {
  std::vector<std::string> members;
  for (const auto& [name, count] : entries)
    members.push_back(fmt::format(R"("{}": {})", name, count));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

}  // namespace

std::string to_json(const Summary& summary) {
  const auto& [listed, exported, already_exported, markers, left_out, unsettled, failed,
               unfinished] = summary.files;
  const auto& [read, delivered, filtered, rejected, withheld] = summary.records;
  std::vector<std::string> failures;
  failures.reserve(summary.failures.size());
  for (const Problem& failure : summary.failures) {
    failures.push_back(fmt::format("\n    {{\"path\": {}, \"cause\": {}}}",
                                   json_string(failure.path), json_string(failure.cause)));
  }

  const std::vector<std::pair<std::string_view, std::string>> members{
      {"ok", summary.all_delivered() ? "true" : "false"},
      {"stopped_because",
       summary.stopped_because.empty() ? "null" : json_string(summary.stopped_because)},
      {"source_is_empty", summary.source_is_empty ? "true" : "false"},
      {"seconds", fmt::format("{:.3f}", summary.seconds)},
      {"files", counts({{"listed", listed},
                        {"exported", exported},
                        {"already_exported", already_exported},
                        {"markers", markers},
                        {"left_out", left_out},
                        {"unsettled", unsettled},
                        {"failed", failed},
                        {"unfinished", unfinished}})},
      {"members", counts({{"exported", summary.members.exported},
                          {"already_exported", summary.members.already_exported},
                          {"markers", summary.members.markers},
                          {"failed", summary.members.failed}})},
      {"directories", counts({{"passed_over", summary.directories.passed_over},
                              {"failed", summary.directories.failed}})},
      {"records", counts({{"read", read},
                          {"delivered", delivered},
                          {"filtered", filtered},
                          {"rejected", rejected},
                          {"withheld", withheld}})},
      {"skipped_lines", counts({{"blank", summary.skipped_lines.blank},
                                {"comments", summary.skipped_lines.comments},
                                {"above_header", summary.skipped_lines.above_header}})},
      {"empty_records", std::to_string(summary.empty_records)},
      {"uncalculated_rows", std::to_string(summary.uncalculated_rows)},
      {"sheets_passed_over", std::to_string(summary.sheets_passed_over)},
      {"roots_passed_over", std::to_string(summary.roots_passed_over)},
      {"files_without_records", std::to_string(summary.files_without_records)},
      {"groups", std::to_string(summary.groups)},
      {"pages", std::to_string(summary.pages)},
      {"posts", counts({{"acknowledged", summary.posts.acknowledged},
                        {"resent", summary.posts.resent},
                        {"kept", summary.posts.kept}})},
      {"unlike_parts", summary.has_unlike_parts ? "true" : "false"},
      {"unknown_field",
       summary.unknown_field.empty() ? "null" : json_string(summary.unknown_field)},
      {"new_versions", std::to_string(summary.new_versions)},
      {"links_passed_over", std::to_string(summary.links_passed_over)},
      {"bytes", counts({{"selected", summary.bytes.selected},
                        {"read", summary.bytes.read},
                        {"written", summary.bytes.written},
                        {"spilled", summary.bytes.spilled}})},
      {"http", counts({{"requests", summary.http.requests},
                       {"retries", summary.http.retries},
                       {"throttled", summary.http.throttled},
                       {"connections", summary.http.connections}})},
      {"failures", fmt::format("[{}{}]", fmt::join(failures, ","), failures.empty() ? "" : "\n  ")},
  };
  return parse::json_object(members);
}

}  // namespace sluice::engine
