#include "engine/summary.h"

#include <algorithm>
#include <array>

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

using Members = std::vector<std::pair<std::string_view, std::string>>;

std::string boolean(bool value) {
  return value ? "true" : "false";
}

std::string files_of(const Summary& summary) {
  constexpr std::array words{
      std::pair{"exported", "already_exported"}, std::pair{"copied", "already_copied"},
      std::pair{"deleted", "already_deleted"}, std::pair{"read", "already_read"}};
  const auto [done, already_done] = words.at(static_cast<std::size_t>(summary.command));
  const Summary::Files& files = summary.files;
  return counts({{"listed", files.listed},
                 {done, files.done},
                 {already_done, files.already_done},
                 {"markers", files.markers},
                 {"left_out", files.left_out},
                 {"unsettled", files.unsettled},
                 {"failed", files.failed},
                 {"unfinished", files.unfinished}});
}

Members of_records(const Summary& summary) {
  const auto& [read, delivered, filtered, rejected, withheld] = summary.records;
  return {
      {"members", counts({{"exported", summary.members.exported},
                          {"already_exported", summary.members.already_exported},
                          {"markers", summary.members.markers},
                          {"failed", summary.members.failed}})},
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
      {"unlike_parts", boolean(summary.has_unlike_parts)},
      {"unknown_field",
       summary.unknown_field.empty() ? "null" : json_string(summary.unknown_field)},
      {"new_versions", std::to_string(summary.new_versions)},
      {"reached_limit", boolean(summary.reached_limit)},
      {"following", counts({{"polls", summary.following.polls},
                            {"listings", summary.following.listings},
                            {"outages", summary.following.outages}})},
  };
}

Members of_lookups(const Summary& summary) {
  Members members = of_records(summary);
  std::erase_if(members, [](const auto& member) {
    constexpr std::array<std::string_view, 7> of_exports{
        "members", "groups", "pages", "posts", "unlike_parts", "reached_limit", "following"};
    return std::ranges::count(of_exports, member.first) > 0;
  });
  const auto& [found, missing, failed, unfinished, from_cache] = summary.lookups;
  members.emplace_back("lookups", counts({{"found", found},
                                          {"missing", missing},
                                          {"failed", failed},
                                          {"unfinished", unfinished},
                                          {"from_cache", from_cache}}));
  return members;
}

Members of_copies(const Summary& summary) {
  return {{"copies", counts({{"renamed", summary.copies.renamed},
                             {"by_service", summary.copies.by_service},
                             {"md5_checked", summary.copies.md5_checked},
                             {"headers_left_out", summary.copies.headers_left_out}})}};
}

}  // namespace

std::string to_json(const Summary& summary) {
  std::vector<std::string> failures;
  failures.reserve(summary.failures.size());
  for (const Problem& failure : summary.failures) {
    failures.push_back(fmt::format("\n    {{\"path\": {}, \"cause\": {}}}",
                                   json_string(failure.path), json_string(failure.cause)));
  }

  Members members{
      {"ok", boolean(summary.all_delivered())},
      {"dry_run", boolean(summary.is_dry_run)},
      {"stopped_because",
       summary.stopped_because.empty() ? "null" : json_string(summary.stopped_because)},
      {"source_is_empty", boolean(summary.source_is_empty)},
      {"seconds", fmt::format("{:.3f}", summary.seconds)},
      {"files", files_of(summary)},
      {"directories", counts({{"passed_over", summary.directories.passed_over},
                              {"failed", summary.directories.failed}})},
      {"steps", counts({{"total", summary.steps.total}, {"missing", summary.steps.missing}})},
      {"sources", counts({{"backed_up", summary.sources.backed_up},
                          {"deleted", summary.sources.deleted},
                          {"kept", summary.sources.kept},
                          {"failed", summary.sources.failed}})},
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
  const Members own = summary.command == Summary::Command::export_records ? of_records(summary)
                      : summary.command == Summary::Command::copy         ? of_copies(summary)
                      : summary.command == Summary::Command::look_up      ? of_lookups(summary)
                                                                          : Members();
  // The failures, which may be many, stay last.
  members.insert(members.end() - 1, own.begin(), own.end());
  return parse::json_object(members);
}

}  // namespace sluice::engine
