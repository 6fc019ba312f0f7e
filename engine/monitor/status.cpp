#include "engine/monitor/status.h"

#include <fcntl.h>

#include <fmt/format.h>

#include "engine/deliver/remote.h"
#include "engine/monitor/outcome.h"
#include "engine/select/times.h"
#include "engine/state/directory.h"
#include "engine/state/journal_reader.h"
#include "engine/state/location.h"
#include "io/error.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

namespace fs = std::filesystem;
using parse::json_string;

fs::path directory_of(const Options& options, const io::Environment& environment) {
  check_options(options);
  if (options.to_folder()) return fs::path(options.destination) / "_sluice";
  if (!options.state_directory.empty()) return options.state_directory;
  io::refuse_if(!options.to_url(), "name the export's destination, or its journal with --state");
  return default_state_directory(identity_of({options.destination, options.access}, environment),
                                 environment);
}

// The others are bookkeeping, or stand for some members of an archive.
bool is_whole_file(const JournalReader::File& file) {
  return file.identity.find("!/") == std::string_view::npos &&
         file.etag.find(" pass ") == std::string_view::npos;
}

void read_journal(const fs::path& path, Status& status) {
  if (!fs::exists(path)) return;
  const io::File file(path, O_RDONLY);
  JournalReader reader(path);
  status.settings = reader.settings();
  Status::Committed seen;
  status.committed = seen;
  while (const JournalReader::Line* const line = reader.next()) {
    for (const JournalReader::File& entry : line->files) {
      seen.files += is_whole_file(entry) ? 1 : 0;
      seen.records += entry.records;
      seen.rejected += entry.rejected;
    }
    if (!line->watermark) continue;
    seen.parts = line->watermark->parts;
    ++seen.commits;
    status.committed = seen;
  }
  if (status.committed.commits > 0) status.last_commit = utc_text(file.status().st_mtime);
}

std::uint64_t count_pages(const fs::path& directory) {
  std::uint64_t pages = 0;
  if (!fs::exists(directory)) return pages;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory))
    pages += entry.path().extension() == ".json" ? 1 : 0;
  return pages;
}

void read_run(Status& status) {
  const fs::path lock = status.directory / "lock";
  const auto is_locked = [&] { return fs::exists(lock) && io::File(lock, O_RDONLY).is_locked(); };
  // It is asked on both sides, or a run that starts or ends meanwhile would be taken for killed.
  const bool was_locked = is_locked();
  status.run = read_run_record(status.directory);
  status.is_running = was_locked || is_locked();
  if (status.run && !status.is_running &&
      (status.run->outcome == outcomes::running || status.run->outcome == outcomes::outage)) {
    status.run->outcome = outcomes::killed;
  }
}

}  // namespace

Status status_of(const Options& options, const io::Environment& environment) {
  Status status;
  status.directory = directory_of(options, environment);
  const fs::path journal = StateDirectory::journal_in(status.directory);
  if (!fs::exists(journal) && !fs::exists(status.directory / "lock")) {
    throw io::UsageError(fmt::format(
        "no export has kept its journal in {}; give the same destination and --state as the export",
        status.directory.native()));
  }
  read_run(status);
  try {
    read_journal(journal, status);
  } catch (const std::exception&) {
    // A run that is starting may have cut off a torn line, or discarded the journal, meanwhile.
    read_journal(journal, status);
  }
  status.kept_pages = count_pages(status.directory / "refused");
  return status;
}

std::string to_json(const Status& status) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : status.settings)
    settings.push_back(fmt::format("{}: {}", json_string(name), json_string(io::redact(value))));
  const Status::Committed& committed = status.committed;
  const std::vector<std::pair<std::string_view, std::string>> members{
      {"state_directory", json_string(status.directory.native())},
      {"running", fmt::to_string(status.is_running)},
      {"journal",
       fmt::format(R"({{"files": {}, "records": {}, "rejected": {}, "parts": {}, "commits": {}, )"
                   R"("last_commit": {}, "settings": {{{}}}}})",
                   committed.files, committed.records, committed.rejected, committed.parts,
                   committed.commits, json_text_or_null(status.last_commit),
                   fmt::join(settings, ", "))},
      {"kept_pages", fmt::to_string(status.kept_pages)},
      {"run", status.run ? to_json(*status.run) : "null"}};
  return parse::json_object(members);
}

}  // namespace sluice::engine
