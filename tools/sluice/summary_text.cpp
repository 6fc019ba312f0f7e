#include <fmt/format.h>

#include "io/error.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

using engine::Summary;

std::string size_of(std::uint64_t bytes) {
  return byte_size(static_cast<double>(bytes));
}

class SummaryText {
 public:
  SummaryText(const Summary& summary, const engine::Options& options)
      : summary_(summary), options_(options) {}

  std::string compose() {
    if (!options_.quiet && (files_.listed > 0 || (!stopped_ && summary_.directories.failed == 0))) {
      if (summary_.command == Summary::Command::export_records) {
        add(true, export_headline());
        note_records();
      } else if (summary_.command == Summary::Command::look_up) {
        note_lookups();
        note_records();
      } else {
        add(true, files_headline());
        note_copies();
      }
      note_sources();
      note_selection();
    }
    note_problems();
    return text_;
  }

 private:
  void add(bool applies, const std::string& line) {
    if (applies) text_ += printable(io::redact(line)) + '\n';
  }

  std::string why_nothing() const {
    return fmt::format(name_of_source(options_).find_first_of("*[{") == std::string::npos
                           ? fmt::runtime("the directory {} does not exist or is empty")
                           : fmt::runtime("there is nothing at {}"),
                       name_of_source(options_));
  }

  std::string to_where() const {
    return summary_.destination.empty() ? "" : " to " + summary_.destination;
  }

  std::string export_headline() const {
    if (summary_.is_dry_run) {
      return fmt::format("Would read {} ({}). Nothing was changed.", counted(files_.done, "file"),
                         size_of(summary_.bytes.selected));
    }
    if (summary_.source_is_empty) return fmt::format("Exported 0 records: {}.", why_nothing());
    return fmt::format("Exported {}{}{} from {} ({}){} in {}.",
                       counted(summary_.records.delivered, "record"),
                       summary_.groups > 0 ? " in " + counted(summary_.groups, "group") : "",
                       summary_.pages > 0 ? " in " + counted(summary_.pages, "page") : "",
                       counted(files_.done, "file"), size_of(summary_.bytes.read), to_where(),
                       duration(summary_.seconds));
  }

  std::string files_headline() const {
    using Verb = std::pair<std::string_view, std::string_view>;
    const auto [will, did] = summary_.command == Summary::Command::remove
                                 ? Verb("delete", "Deleted")
                             : options_.aftercare.deletes_source && summary_.sources.failed == 0
                                 ? Verb("move", "Moved")
                                 : Verb("copy", "Copied");
    const std::string what = fmt::format("{} ({}){}", counted(files_.done, "file"),
                                         size_of(summary_.bytes.done), to_where());
    if (summary_.is_dry_run) return fmt::format("Would {} {}. Nothing was changed.", will, what);
    if (summary_.source_is_empty) return fmt::format("{} 0 files: {}.", did, why_nothing());
    return fmt::format("{} {} in {}.", did, what, duration(summary_.seconds));
  }

  void note_lookups() {
    const Summary::Lookups& lookups = summary_.lookups;
    add(summary_.source_is_empty, fmt::format("Looked up 0 records: {}.", why_nothing()));
    add(!summary_.source_is_empty,
        fmt::format("Looked up {} in {}: {} found, {} missing, {} failed, {} from the cache.",
                    counted(lookups.found + lookups.missing + lookups.failed, "record"),
                    duration(summary_.seconds), fmt::group_digits(lookups.found),
                    fmt::group_digits(lookups.missing), fmt::group_digits(lookups.failed),
                    fmt::group_digits(lookups.from_cache)));
    add(!summary_.destination.empty(),
        fmt::format("Wrote {}{}.", counted(summary_.records.delivered, "record"), to_where()));
    add(lookups.unfinished > 0,
        fmt::format("Left {} unfinished.", counted(lookups.unfinished, "record")));
  }

  void note_records() {
    add(summary_.following.is_on,
        fmt::format("Made {}{}.", counted(summary_.following.polls, "poll"),
                    summary_.following.outages > 0
                        ? ", and met " + counted(summary_.following.outages, "outage")
                        : ""));
    add(summary_.reached_limit,
        fmt::format("Stopped at --limit {}.", options_.record_limit.value_or(0)));
    add(summary_.records.filtered > 0,
        fmt::format("Left out {} by --where.", counted(summary_.records.filtered, "record")));
    add(summary_.posts.resent > 0, fmt::format("Delivered {} that earlier runs had kept.",
                                               counted(summary_.posts.resent, "page")));
    add(!summary_.default_state.empty(),
        fmt::format("The journal is in {}; --state names another place.", summary_.default_state));
    add(summary_.is_sorted && !summary_.following.is_on && summary_.has_earlier_files &&
            summary_.records.delivered > 0,
        "These records are sorted among themselves, after those of earlier runs; --fresh sorts all "
        "of them together.");
    add(summary_.has_unlike_parts,
        "The parts differ in their columns or types, so have readers join them by name: "
        "union_by_name in DuckDB, mergeSchema in Spark.");
    add(summary_.has_rest_column,
        "Repeated keys, and fields past the limit on columns, are in the column _rest as JSON; "
        "more "
        "--memory raises the limit.");
    add(files_.already_done > 0, fmt::format("Skipped {} that earlier runs exported.",
                                             counted(files_.already_done, "file")));
    add(summary_.members.exported > 0,
        fmt::format("Exported {} of archives.", counted(summary_.members.exported, "member")));
    add(summary_.members.already_exported > 0,
        fmt::format("Skipped {} of archives that earlier runs exported.",
                    counted(summary_.members.already_exported, "member")));
    add(summary_.skipped_lines.above_header > 0,
        fmt::format("Skipped {} above a header, first in {}.",
                    counted(summary_.skipped_lines.above_header, "line"),
                    summary_.first_file_with_title));
    add(summary_.new_versions > 0,
        fmt::format("{} had changed since an earlier {}{}.", counted(summary_.new_versions, "file"),
                    summary_.following.is_on ? "poll" : "run",
                    options_.to_folder() ? ", whose records are still in the folder" : ""));
    add(options_.fresh && summary_.rejects_file.empty() && has_journal_,
        "There was no file to export, so --fresh deleted nothing.");
    add(summary_.has_earlier_rejects && summary_.records.rejected == 0,
        "Rows that earlier runs rejected are in " + summary_.rejects_file);
    add(summary_.skipped_lines.blank > 0,
        fmt::format("Skipped {}.", counted(summary_.skipped_lines.blank, "blank line")));
    add(summary_.empty_records > 0,
        fmt::format("Kept {} of nothing but delimiters; --skip-empty-rows leaves such rows out.",
                    counted(summary_.empty_records, "row")));
    add(summary_.uncalculated_rows > 0,
        fmt::format("Formulas saved without a value are null in {}; save the workbook with a "
                    "spreadsheet program to have them worked out.",
                    counted(summary_.uncalculated_rows, "row")));
    add(summary_.sheets_passed_over > 0 && options_.read.sheet.empty(),
        fmt::format("Passed over {} of workbooks; --sheet picks another than the first.",
                    counted(summary_.sheets_passed_over, "other sheet")));
    add(summary_.roots_passed_over > 0,
        fmt::format("Passed over the attributes of the root in {}; if each is one record, pass "
                    "--resource-path '/*'.",
                    counted(summary_.roots_passed_over, "XML file")));
    add(summary_.files_without_records > 0,
        fmt::format("Found no records in {}; sluice preview shows how a file is read.",
                    counted(summary_.files_without_records, "file")));
    add(summary_.skipped_lines.comments > 0,
        fmt::format("Skipped {}.", counted(summary_.skipped_lines.comments, "comment line")));
  }

  void note_copies() {
    add(files_.already_done > 0,
        fmt::format("Found {} at the destination already.", counted(files_.already_done, "file")));
    add(summary_.copies.md5_checked > 0,
        fmt::format("Checked the stored MD5 of {}.", counted(summary_.copies.md5_checked, "file")));
    add(summary_.copies.headers_left_out > 0,
        fmt::format("Left out {}; --no-header keeps such lines.",
                    counted(summary_.copies.headers_left_out, "repeated header")));
  }

  void note_sources() {
    const auto& sources = summary_.sources;
    add(sources.backed_up > 0,
        fmt::format("{} up {}.", summary_.is_dry_run ? "Would back" : "Backed",
                    counted(sources.backed_up, "source file")));
    add(sources.deleted > 0, fmt::format("{} {}.", summary_.is_dry_run ? "Would delete" : "Deleted",
                                         counted(sources.deleted, "source file")));
    add(sources.kept > 0,
        fmt::format("Kept {} of which something was not delivered: rejected rows, refused pages, "
                    "other sheets, what lay past --limit, or a field that was not found.",
                    counted(sources.kept, "source file")));
  }

  void note_selection() {
    add(summary_.steps.missing > 0,
        fmt::format(
            "Found nothing at {} of the backfill's {}: {}{}", summary_.steps.missing,
            counted(summary_.steps.total, "step"), fmt::join(summary_.steps.first_missing, ", "),
            summary_.steps.missing > summary_.steps.first_missing.size() ? " and more." : "."));
    const std::uint64_t markers = files_.markers + summary_.members.markers;
    add(markers > 0, fmt::format("Skipped {}, such as _SUCCESS.", counted(markers, "marker file")));
    add(files_.left_out > 0,
        fmt::format("Left out {} by the selectors.", counted(files_.left_out, "file")));
    add(files_.unsettled > 0,
        fmt::format("Left {} for a later run, as changed too recently to be surely whole; "
                    "--settle 0 takes such files too.",
                    counted(files_.unsettled, "file")));
    add(summary_.links_passed_over > 0,
        fmt::format("Passed over {} to a directory or to a file in the source.",
                    counted(summary_.links_passed_over, "symbolic link")));
    add(summary_.directories.passed_over > 0,
        fmt::format("Passed over {}; add -r to include what is below.",
                    counted(summary_.directories.passed_over, "subdirectory", "subdirectories")));
  }

  void note_problems() {
    add(!summary_.unknown_field.empty(),
        fmt::format("sluice: {}.{}", summary_.unknown_field,
                    has_journal_ ? " If that is a mistake, put it right and add --fresh." : ""));
    add(summary_.posts.kept > 0,
        fmt::format("Kept {} that the receiver refused, for the next run to send.",
                    counted(summary_.posts.kept, "page")));
    add(summary_.records.rejected > 0,
        fmt::format("Rejected {}{}", counted(summary_.records.rejected, "row"),
                    summary_.rejects_file.empty() ? "." : "; see " + summary_.rejects_file));
    add(files_.failed > 0, fmt::format("{} failed{}.", counted(files_.failed, "file"),
                                       has_journal_ && summary_.posts.kept == 0
                                           ? " and will be tried again by the next run"
                                           : ""));
    add(summary_.sources.failed > 0,
        fmt::format("{} delivered but not {}; the next run tries that again.",
                    counted(summary_.sources.failed, "source was", "sources were"),
                    options_.aftercare.deletes_source ? "deleted" : "backed up"));
    add(summary_.members.failed > 0,
        fmt::format("In archives, {} failed.", counted(summary_.members.failed, "member")));
    add(summary_.directories.failed > 0,
        fmt::format("{} could not be listed.",
                    counted(summary_.directories.failed, "directory", "directories")));
    add(summary_.following.is_on && summary_.problems() > summary_.records.rejected,
        "What was tried again counts once for each failure, and may have passed since.");
    add(stopped_, "sluice: stopped: " + summary_.stopped_because);
    add(stopped_ &&
            (has_journal_ || (summary_.command == Summary::Command::copy && files_.done > 0)) &&
            files_.listed > 0,
        "Run the same command again to continue.");
  }

  const Summary& summary_;
  const engine::Options& options_;
  const Summary::Files& files_ = summary_.files;
  const bool has_journal_ = (summary_.command == Summary::Command::export_records ||
                             summary_.command == Summary::Command::look_up) &&
                            !summary_.is_dry_run &&
                            (!summary_.destination.empty() || !options_.state_directory.empty());
  const bool stopped_ = !summary_.stopped_because.empty();
  std::string text_;
};

}  // namespace

std::string describe(const Summary& summary, const engine::Options& options) {
  return SummaryText(summary, options).compose();
}

}  // namespace sluice::cli
