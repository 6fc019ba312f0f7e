#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/http/settings.h"

namespace sluice::engine {

// A file, directory or row that could not be delivered.
struct Problem {
  std::string path;
  std::optional<std::uint64_t> line;  // Set for a rejected row.
  std::string cause;
  // Of a row, if no rejects file keeps it. The last two are empty unless a template made them.
  std::optional<std::string> raw = std::nullopt;
  std::string trace_key{};
  std::string data_uri{};
};

// What a run did.
struct Summary {
  static constexpr std::size_t max_failures_listed = 1000;

  enum class Command { export_records, copy, remove, look_up };
  Command command = Command::export_records;
  bool is_dry_run = false;  // The counts are of what would have been done.

  // listed = done + already_done + markers + left_out + unsettled + failed + unfinished
  struct Files {
    std::uint64_t listed = 0;
    std::uint64_t done = 0;
    std::uint64_t already_done = 0;
    std::uint64_t markers = 0;
    std::uint64_t left_out = 0;   // By the selectors.
    std::uint64_t unsettled = 0;  // Changed too recently.
    std::uint64_t failed = 0;
    std::uint64_t unfinished = 0;

    std::uint64_t accounted_for() const {
      return done + already_done + markers + left_out + unsettled + failed;
    }
  } files;

  // Of archives. One with a failed member counts as a failed file.
  struct Members {
    std::uint64_t exported = 0;
    std::uint64_t already_exported = 0;
    std::uint64_t markers = 0;
    std::uint64_t failed = 0;
  } members;

  struct Directories {
    std::uint64_t passed_over = 0;
    std::uint64_t failed = 0;
  } directories;

  // What became of sources that were delivered, in this run or an earlier one.
  struct Sources {
    std::uint64_t backed_up = 0;
    std::uint64_t deleted = 0;
    std::uint64_t kept = 0;  // Not all that they hold was delivered.
    std::uint64_t failed = 0;
  } sources;

  struct Copies {
    std::uint64_t renamed = 0;
    std::uint64_t by_service = 0;
    std::uint64_t md5_checked = 0;
    std::uint64_t headers_left_out = 0;
  } copies;

  // The steps of a backfill, and those of them at whose path there is nothing.
  struct Steps {
    std::uint64_t total = 0;
    std::uint64_t missing = 0;
    std::vector<std::string> first_missing;
  } steps;

  // read = delivered + filtered + rejected + withheld
  struct Records {
    std::uint64_t read = 0;
    std::uint64_t delivered = 0;
    std::uint64_t filtered = 0;
    std::uint64_t rejected = 0;
    std::uint64_t withheld = 0;  // Good, but past --limit or of files that did not finish.
  } records;

  struct SkippedLines {
    std::uint64_t blank = 0;
    std::uint64_t comments = 0;
    std::uint64_t above_header = 0;
  } skipped_lines;

  struct Bytes {
    std::uint64_t selected = 0;  // The stored size of the files that were to be read.
    std::uint64_t done = 0;      // Of the files that were copied or deleted.
    std::uint64_t read = 0;
    std::uint64_t written = 0;
    std::uint64_t spilled = 0;  // By sorting, after compression.
  } bytes;

  // Of an HTTP destination.
  struct Posts {
    std::uint64_t acknowledged = 0;
    std::uint64_t resent = 0;  // Those among them that an earlier run had kept.
    std::uint64_t kept = 0;    // Refused, in this run or again, and kept for the next.
  } posts;

  // Each incoming record is one of the first four.
  struct Lookups {
    std::uint64_t found = 0;
    std::uint64_t missing = 0;
    std::uint64_t failed = 0;
    std::uint64_t unfinished = 0;
    std::uint64_t from_cache = 0;
  } lookups;

  struct Following {
    bool is_on = false;
    std::uint64_t polls = 0;  // Those that ran to their end.
    std::uint64_t listings = 0;
    std::uint64_t outages = 0;
  } following;

  std::uint64_t empty_records = 0;      // Rows of bare delimiters, among those delivered.
  std::uint64_t uncalculated_rows = 0;  // Those with a formula that was saved without its value.
  std::uint64_t sheets_passed_over = 0;
  std::uint64_t roots_passed_over = 0;  // Those of XML files, whose attributes are in no record.
  std::uint64_t files_without_records = 0;
  std::uint64_t groups = 0;
  std::uint64_t pages = 0;
  std::uint64_t new_versions = 0;  // Files that have changed since an earlier run exported them.
  std::uint64_t links_passed_over = 0;
  io::http::Counts http;
  double seconds = 0;

  bool source_is_empty = false;  // It does not exist, or holds nothing at all.
  bool reached_limit = false;
  bool output_closed = false;   // The reader of standard output went away.
  std::string stopped_because;  // Empty if the run went through every file.
  bool is_outage = false;       // It stopped for a service that is down, and may come back.
  std::string destination;      // Without secrets. Empty for standard output and null.
  std::string rejects_file;
  std::string state_directory;  // That holds the journal, if there is one.
  std::string default_state;    // Where the journal is, if that was not the user's choice.
  bool has_earlier_files = false;
  bool has_unlike_parts = false;  // Their columns or types differ.
  bool has_rest_column = false;   // Parquet has fields in it that got no column of their own.
  bool is_sorted = false;         // Across files.
  // Says which field that an option names was in no record. Where earlier runs have used the same
  // options, it is taken for a rare field and not for a mistake.
  std::string unknown_field;
  bool has_earlier_rejects = false;
  std::string first_file_with_title;
  std::vector<Problem> failures;

  std::uint64_t problems() const {
    return files.failed + directories.failed + sources.failed + records.rejected;
  }

  bool all_delivered() const {
    return stopped_because.empty() && problems() + posts.kept == 0 &&
           (unknown_field.empty() || has_earlier_files);
  }
};

struct Progress {
  std::uint64_t files_done = 0;
  std::uint64_t files_selected = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_skipped = 0;  // Dealt with unread.
  std::uint64_t bytes_selected = 0;
  std::uint64_t records = 0;
  std::uint64_t records_to_merge = 0;  // Set once a sorted export has read every file.
  std::uint64_t records_merged = 0;
  bool listing_complete = false;

  struct Queues {
    std::uint64_t files_waiting = 0;  // Listed, and not yet opened.
    std::uint64_t files_open = 0;
    std::uint64_t files_uncommitted = 0;
  } queues;

  // Under --follow. The lag is the age of the last poll that ran to its end, or of the run.
  bool is_between_polls = false;
  bool is_in_outage = false;
  std::optional<double> lag_seconds;
};

std::string to_json(const Summary& summary);

}  // namespace sluice::engine
