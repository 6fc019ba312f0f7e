#include "tools/sluice/job_file/wizard.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <iostream>

#include <boost/algorithm/string.hpp>

#include "engine/browse/listing.h"
#include "engine/job_file/connection.h"
#include "io/azure/container_list.h"
#include "io/azure/location.h"
#include "parse/template/fault.h"
#include "tools/sluice/console.h"
#include "tools/sluice/job_file/rehearsal.h"
#include "tools/sluice/preview_text.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

namespace text = boost::algorithm;
using job_file::JobDraft;

constexpr std::size_t max_entries_read = 5000;
constexpr std::size_t max_folders_shown = 50;
constexpr std::size_t max_files_shown = 5;
constexpr std::size_t sample_records = 5;

void say(std::string_view line) {
  std::cerr << printable(io::redact(std::string(line))) + '\n';
}

std::string ask(std::string_view question, std::string_view usual = {}) {
  std::cerr << fmt::format("{}{} ", question, usual.empty() ? "" : fmt::format(" [{}]", usual));
  std::string answer;
  const bool has_answer = static_cast<bool>(std::getline(std::cin, answer));
  // A terminal has shown the end of the line.
  if (!has_answer || isatty(STDIN_FILENO) != 1) std::cerr << '\n';
  if (!has_answer) throw InputEnded();
  text::trim(answer);
  return answer.empty() ? std::string(usual) : answer;
}

void show_numbered(const Words& names, std::string_view ending) {
  for (std::size_t index = 0; index < std::min(names.size(), max_folders_shown); ++index)
    say(fmt::format("{:4}  {}{}", index + 1, names[index], ending));
  if (names.size() > max_folders_shown) say("      and more, which can be typed by name");
}

// A name comes before a number, since folders are often named 01 or 2024.
std::string picked(const Words& names, const std::string& answer) {
  std::size_t number = 0;
  const char* const end = answer.data() + answer.size();
  const bool is_number = std::from_chars(answer.data(), end, number).ptr == end;
  const bool is_shown = number >= 1 && number <= std::min(names.size(), max_folders_shown);
  return is_number && is_shown && std::ranges::count(names, answer) == 0 ? names[number - 1]
                                                                         : answer;
}

struct Contents final : engine::ListingReader {
  Words folders;
  Words files;
  std::string problem;
  bool is_cut = false;
  bool is_forbidden = false;

  void take(engine::PathType type, std::string_view path, const io::FileEntry& /*entry*/) override {
    is_cut = folders.size() + files.size() == max_entries_read;
    if (is_cut) throw io::Cancelled();
    (type == engine::PathType::file ? files : folders).emplace_back(path);
  }
  void report(const engine::Problem& found) override { problem = found.cause; }
};

class Wizard {
 public:
  Wizard(std::string file, Flags flags) : file_(std::move(file)), flags_(std::move(flags)) {}

  JobDraft run() {
    draft_.set("name", file_ == "-" ? "job" : std::filesystem::path(file_).stem().string());
    until_it_works([&] { choose_source(); });
    choose_files();
    adjust_reading();
    until_it_works([&] { choose_destination(); });
    return draft_;
  }

 private:
  // After a failure the draft is as it was before.
  template <class Step>
  bool works(Step step) {
    const JobDraft before = draft_;
    try {
      step();
      return true;
    } catch (const InputEnded&) {
      throw;
    } catch (const job_file::Fault& fault) {
      // Its place is in a file that is not written yet.
      const bool is_in_draft = fault.place().file == file_;
      say(std::string_view(fault.what()).substr(is_in_draft ? fault.place().text().size() + 2 : 0));
    } catch (const std::runtime_error& error) {
      say(error.what());
    }
    draft_ = before;
    return false;
  }

  template <class Step>
  void until_it_works(Step step) {
    while (!works(step)) say("");
  }

  Job job(bool is_rehearsed = false) const {
    Job made = read_draft(draft_, file_, flags_, true);
    if (is_rehearsed) rehearse(made);
    if (!made.findings.faults.empty()) throw job_file::Fault(made.findings.faults.front());
    return made;
  }

  Contents contents_of(const std::string& source) {
    draft_.set("source", source);
    const Job made = job();
    Contents contents;
    const engine::Listing listing = engine::list(made.options(), made.environment(), contents);
    contents.is_forbidden = listing.is_forbidden;
    if (contents.problem.empty() && !contents.is_cut)
      contents.problem = listing.summary.stopped_because;
    if (!contents.problem.empty()) throw std::runtime_error(contents.problem);
    return contents;
  }

  bool choose_profile() {
    std::string profile = flags_.value("connection");
    const Words names = job_file::profile_names(
        flags_.is_on("profiles") ? flags_.value("profiles")
                                 : job_file::default_profiles_path(io::Environment::of_process()));
    // Asked from now on, in case this one does not work.
    flags_.values.erase("connection");
    if (profile.empty() && !names.empty()) {
      show_numbered(names, "");
      profile = picked(names, ask("Which connection? Enter for none."));
    }
    if (!profile.empty()) draft_.set("connection", profile);
    return !profile.empty();
  }

  void choose_source() {
    const bool has_profile = choose_profile();
    std::string place = ask(
        "Where are the files? A lake URL, a local folder, or a storage account's name.", "az://");
    io::refuse_if(job_file::holds_secret(place),
                  "A job holds no secret. Put the SAS in AZURE_STORAGE_SAS_TOKEN and start again, "
                  "and give the URL without it.");
    std::error_code absent;
    if (!io::azure::is_url(place) && place.find_first_of("/.") == std::string::npos &&
        !std::filesystem::exists(place, absent)) {
      io::refuse_if(has_profile, "There is no such folder, and the connection names the account.");
      draft_.set_yaml("connection", "\n  account: " + job_file::yaml_scalar(place));
      place = "az://";
    }
    if (std::filesystem::is_regular_file(place, absent)) return draft_.set("source", place);
    if (!place.ends_with('/')) place += '/';
    if (io::azure::names_an_account(place)) place += choose_container(place) + '/';
    browse(place);
  }

  std::string choose_container(const std::string& account) {
    const Contents contents = contents_of(account);
    if (contents.is_forbidden) say("This sign-in may not list containers, so type the name.");
    show_numbered(contents.folders, "");
    const std::string name = picked(contents.folders, ask("Which container?"));
    io::refuse_if(name.empty(), "A container is needed.");
    return name;
  }

  void show(const std::string& place) const {
    say(fmt::format("{} has {}{} and {}", place, here_.is_cut ? "at least " : "",
                    counted(here_.files.size(), "file"), counted(here_.folders.size(), "folder")));
    for (std::size_t index = 0; index < std::min(here_.files.size(), max_files_shown); ++index)
      say("      " + here_.files[index]);
    show_numbered(here_.folders, "/");
  }

  void browse(const std::string& start) {
    here_ = contents_of(start);
    for (Words trail{start};;) {
      show(trail.back());
      const std::string answer = ask("Open which folder? .. goes back, and Enter takes this one.");
      if (answer.empty()) return;
      Words next = trail;
      if (answer != "..") {
        const std::string name =
            text::trim_right_copy_if(picked(here_.folders, answer), text::is_any_of("/"));
        if (!here_.is_cut &&
            std::ranges::count(here_.folders, name.substr(0, name.find('/'))) == 0) {
          say("There is no such folder here.");
          continue;
        }
        const bool is_encoded = text::istarts_with(start, "http");
        next.push_back(
            trail.back() +
            (is_encoded ? io::http::encode_path(name) : job_file::literal_in_source(name)) + '/');
      } else {
        io::refuse_if(trail.size() == 1, "Back to the start.");
        next.pop_back();
      }
      if (works([&] { here_ = contents_of(next.back()); })) trail = std::move(next);
    }
  }

  void choose_files() {
    if (!here_.folders.empty() && confirm("Read the folders below it too?", true))
      draft_.set_yaml("recursive", "true");
    until_it_works([&] {
      const std::string pattern = ask("Which files? A pattern such as *.csv.", "*");
      if (pattern != "*") draft_.set("include", pattern);
      job(true);
    });
  }

  void show_sample() const {
    const Job made = job();
    engine::Options options = made.options();
    options.preview_records = sample_records;
    const engine::Preview preview = engine::preview(options, made.environment());
    std::cerr << '\n' + as_table(preview, terminal_width(STDERR_FILENO).value_or(100));
    for (const engine::Problem& problem : preview.problems) std::cerr << describe(problem) + '\n';
  }

  void set_key(const std::string& answer) {
    const std::size_t end = std::min(answer.find_first_of(" :="), answer.size());
    const std::string name = text::trim_left_copy_if(answer.substr(0, end), text::is_any_of("-"));
    const std::string value = text::trim_copy(answer.substr(std::min(end + 1, answer.size())));
    const std::vector<Key> keys = keys_of(export_command());
    const auto key = std::ranges::find(keys, name, &Key::name);
    if (key == keys.end()) {
      std::vector<std::string_view> names;
      names.reserve(keys.size());
      for (const Key& known : keys) names.push_back(known.name);
      throw io::UsageError("There is no such option; " +
                           parse::templates::suggest(name, names, "see sluice preview --help"));
    }
    if (key->is_switch()) {
      draft_.set_yaml(name,
                      value.empty() || value == "true" ? "true" : job_file::yaml_scalar(value));
    } else if (value.empty()) {
      draft_.erase(name);
    } else {
      draft_.set(name, value);
    }
    job(true);
  }

  void adjust_reading() {
    for (bool has_changed = true;;) {
      if (has_changed) works([&] { show_sample(); });
      const std::string answer =
          ask("Enter if that is right, or give an option such as: delimiter ;");
      if (answer.empty()) return;
      has_changed = works([&] { set_key(answer); });
    }
  }

  void choose_destination() {
    const std::string place =
        ask("Where do the records go? A folder, a lake URL, an HTTP(S) URL, or - to print them.",
            "out/");
    draft_.set("to", place);
    job(true);
    const bool may_be_endpoint = text::istarts_with(place, "http");
    const std::string usual = may_be_endpoint ? "pages" : "jsonl";
    draft_.set("format", ask("In which format? jsonl, pages, csv or parquet.", usual));
    if (confirm("Keep running, and export files as they arrive?", false))
      draft_.set_yaml("follow", "true");
    job(true);
  }

  std::string file_;
  Flags flags_;
  JobDraft draft_;
  Contents here_;
};

}  // namespace

bool confirm(std::string_view question, bool usual) {
  while (true) {
    const std::string answer =
        text::to_lower_copy(ask(fmt::format("{} [{}]", question, usual ? "Y/n" : "y/N")));
    if (answer.empty()) return usual;
    if (answer == "y" || answer == "yes") return true;
    if (answer == "n" || answer == "no") return false;
  }
}

JobDraft interview(const std::string& file, const Flags& flags) {
  return Wizard(file, flags).run();
}

}  // namespace sluice::cli
