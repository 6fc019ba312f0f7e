#include "tools/sluice/wording.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "io/error.h"
#include "parse/json_text.h"

namespace sluice::cli {
namespace {

constexpr std::size_t bar_width = 24;

std::string grouped(std::uint64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string duration(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  if (whole < 60) return fmt::format("{:.{}f} s", seconds, whole < 10 ? 2 : 0);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string headline(const engine::Summary& summary, const engine::Options& options) {
  if (summary.source_is_empty) {
    return fmt::format("Exported 0 records: the directory {} does not exist or is empty.",
                       options.source.substr(0, options.source.find('?')));
  }
  return fmt::format(
      "Exported {}{}{} from {} ({}){} in {}.", counted(summary.records.delivered, "record"),
      summary.groups > 0 ? " in " + counted(summary.groups, "group") : "",
      summary.pages > 0 ? " in " + counted(summary.pages, "page") : "",
      counted(summary.files.exported, "file"), byte_size(static_cast<double>(summary.bytes.read)),
      summary.destination.empty() ? "" : " to " + summary.destination, duration(summary.seconds));
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", grouped(count), one)
                      : fmt::format("{} {}", grouped(count), many);
}

std::string byte_size(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 || bytes >= 100 ? 0 : 1, units[unit]);
}

std::string printable(std::string_view text) {
  std::string shown;
  const bool is_utf8 = parse::is_utf8(text);
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if ((code < 0x20 && byte != '\t') || code == 0x7f || (code > 0x7f && !is_utf8)) {
      shown += byte == '\n' ? "\\n" : fmt::format("\\x{:02x}", code);
    } else {
      shown += byte;
    }
  }
  return shown;
}

std::string describe(const engine::Problem& problem) {
  const std::string place =
      problem.line ? fmt::format("{}, line {}", problem.path, *problem.line) : problem.path;
  std::string text = printable(
      fmt::format("sluice: {} {}: {}", problem.line ? "rejected" : "failed", place, problem.cause));
  if (problem.raw) text += "\n  " + printable(*problem.raw);
  if (!problem.trace_key.empty()) text += "\n  trace key: " + printable(problem.trace_key);
  if (!problem.data_uri.empty()) text += "\n  data URI: " + printable(problem.data_uri);
  return text + '\n';
}

std::string describe(const engine::Progress& progress, double seconds, std::size_t width) {
  const auto read = static_cast<double>(progress.bytes_read);
  const auto selected = static_cast<double>(progress.bytes_selected);
  double share = selected > 0 ? std::min(read / selected, 1.0) : 0;
  std::string text =
      fmt::format("{}/{}{} files  {}  {} records  {}/s", grouped(progress.files_done),
                  grouped(progress.files_selected), progress.listing_complete ? "" : "+",
                  byte_size(read), grouped(progress.records), byte_size(read / seconds));
  if (progress.records_to_merge > 0) {
    share = static_cast<double>(progress.records_merged) /
            static_cast<double>(progress.records_to_merge);
    text = fmt::format("merging  {}/{} records", grouped(progress.records_merged),
                       grouped(progress.records_to_merge));
  } else if (progress.listing_complete && share > 0) {
    text += fmt::format("  {} left", duration(seconds / share - seconds));
  }
  if (width == 0) return text;

  const std::size_t cells = std::min(bar_width, width / 6);
  const auto filled = static_cast<std::size_t>(share * static_cast<double>(cells));
  text = fmt::format("[{:#<{}}{:-<{}}] {:3.0f}%  {}", "", filled, "", cells - filled, 100 * share,
                     text);
  // A line that wraps could not be redrawn.
  return text.substr(0, width - 1);
}

std::string describe(const engine::Summary& summary, const engine::Options& options) {
  std::string text;
  const auto add = [&](bool applies, const std::string& line) {
    if (applies) text += printable(io::redact(line)) + '\n';
  };
  const bool has_journal = !summary.destination.empty() || !options.state_directory.empty();
  const bool stopped = !summary.stopped_because.empty();
  const auto& files = summary.files;

  if (!options.quiet && (files.listed > 0 || (!stopped && summary.directories.failed == 0))) {
    add(true, headline(summary, options));
    add(summary.records.filtered > 0,
        fmt::format("Left out {} by --where.", counted(summary.records.filtered, "record")));
    add(summary.posts.resent > 0, fmt::format("Delivered {} that earlier runs had kept.",
                                              counted(summary.posts.resent, "page")));
    add(!summary.default_state.empty(),
        fmt::format("The journal is in {}; --state names another place.", summary.default_state));
    add(summary.is_sorted && summary.has_earlier_files && summary.records.delivered > 0,
        "These records are sorted among themselves, after those of earlier runs; --fresh sorts all "
        "of them together.");
    add(summary.has_unlike_parts,
        "The parts differ in their columns or types, so have readers join them by name: "
        "union_by_name in DuckDB, mergeSchema in Spark.");
    add(summary.has_rest_column,
        "Repeated keys, and fields past the limit on columns, are in the column _rest as JSON; "
        "more "
        "--memory raises the limit.");
    add(files.already_exported > 0, fmt::format("Skipped {} that earlier runs exported.",
                                                counted(files.already_exported, "file")));
    add(summary.members.exported > 0,
        fmt::format("Exported {} of archives.", counted(summary.members.exported, "member")));
    add(summary.members.already_exported > 0,
        fmt::format("Skipped {} of archives that earlier runs exported.",
                    counted(summary.members.already_exported, "member")));
    const std::uint64_t markers = files.markers + summary.members.markers;
    add(markers > 0, fmt::format("Skipped {}, such as _SUCCESS.", counted(markers, "marker file")));
    add(summary.skipped_lines.above_header > 0,
        fmt::format("Skipped {} above a header, first in {}.",
                    counted(summary.skipped_lines.above_header, "line"),
                    summary.first_file_with_title));
    add(summary.new_versions > 0,
        fmt::format("{} had changed since an earlier run{}.", counted(summary.new_versions, "file"),
                    options.to_folder() ? ", whose records are still in the folder" : ""));
    add(summary.links_passed_over > 0,
        fmt::format("Passed over {} to a directory or to a file in the source.",
                    counted(summary.links_passed_over, "symbolic link")));
    add(options.fresh && summary.rejects_file.empty() && has_journal,
        "There was no file to export, so --fresh deleted nothing.");
    add(summary.has_earlier_rejects && summary.records.rejected == 0,
        "Rows that earlier runs rejected are in " + summary.rejects_file);
    add(summary.skipped_lines.blank > 0,
        fmt::format("Skipped {}.", counted(summary.skipped_lines.blank, "blank line")));
    add(summary.empty_records > 0,
        fmt::format("Kept {} of nothing but delimiters; --skip-empty-rows leaves such rows out.",
                    counted(summary.empty_records, "row")));
    add(summary.uncalculated_rows > 0,
        fmt::format("Formulas saved without a value are null in {}; save the workbook with a "
                    "spreadsheet program to have them worked out.",
                    counted(summary.uncalculated_rows, "row")));
    add(summary.sheets_passed_over > 0,
        fmt::format("Passed over {} of workbooks; --sheet picks another than the first.",
                    counted(summary.sheets_passed_over, "other sheet")));
    add(summary.roots_passed_over > 0,
        fmt::format("Passed over the attributes of the root in {}; if each is one record, pass "
                    "--resource-path '/*'.",
                    counted(summary.roots_passed_over, "XML file")));
    add(summary.files_without_records > 0,
        fmt::format("Found no records in {}; sluice preview shows how a file is read.",
                    counted(summary.files_without_records, "file")));
    add(summary.skipped_lines.comments > 0,
        fmt::format("Skipped {}.", counted(summary.skipped_lines.comments, "comment line")));
    add(summary.directories.passed_over > 0,
        fmt::format("Passed over {}; add -r to include what is below.",
                    counted(summary.directories.passed_over, "subdirectory", "subdirectories")));
  }
  add(!summary.unknown_field.empty(),
      fmt::format("sluice: {}.{}", summary.unknown_field,
                  has_journal ? " If that is a mistake, put it right and add --fresh." : ""));
  add(summary.posts.kept > 0,
      fmt::format("Kept {} that the receiver refused, for the next run to send.",
                  counted(summary.posts.kept, "page")));
  add(summary.records.rejected > 0,
      fmt::format("Rejected {}{}", counted(summary.records.rejected, "row"),
                  summary.rejects_file.empty() ? "." : "; see " + summary.rejects_file));
  add(files.failed > 0, fmt::format("{} failed{}.", counted(files.failed, "file"),
                                    has_journal && summary.posts.kept == 0
                                        ? " and will be tried again by the next run"
                                        : ""));
  add(summary.members.failed > 0,
      fmt::format("In archives, {} failed.", counted(summary.members.failed, "member")));
  add(summary.directories.failed > 0,
      fmt::format("{} could not be listed.",
                  counted(summary.directories.failed, "directory", "directories")));
  add(stopped, "sluice: stopped: " + summary.stopped_because);
  add(stopped && has_journal && files.listed > 0, "Run the same command again to continue.");
  return text;
}

}  // namespace sluice::cli
