#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "engine/job_file/striim.h"
#include "io/local/file.h"
#include "tools/sluice/job_file/rehearsal.h"
#include "tools/sluice/job_file/wizard.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view footer = R"(Examples:
  sluice init orders.yaml
  sluice init orders.yaml --from-tql OrdersApp.tql

Without --from-tql it asks questions, and takes a line of standard input for each answer.)";

void say(const std::string& line) {
  std::cerr << printable(line) + '\n';
}

// Before the questions, whose answers would otherwise be lost. Returns whether to replace the file.
bool make_way(const std::string& file, const Flags& flags) {
  if (file == "-") return false;
  io::refuse_if(fs::path(file).extension() == ".json",
                "init writes YAML, which can hold comments; end the name with .yaml");
  io::refuse_if(::access(fs::absolute(file).parent_path().c_str(), W_OK) != 0,
                fmt::format("{}: its folder is missing, or cannot be written", file));
  if (!fs::exists(fs::symlink_status(file))) return false;
  const bool may_replace =
      flags.is_on("overwrite") ||
      (!flags.is_on("from-tql") && confirm(printable(file) + " exists. Replace it?", false));
  io::refuse_if(!may_replace,
                fmt::format("{} exists; name another file, or add --overwrite", file));
  return true;
}

job_file::JobDraft converted(const Flags& flags) {
  const std::string tql = flags.value("from-tql");
  io::refuse_if(flags.is_on("connection"),
                "--from-tql takes the connection from the application; "
                "give --connection to sluice run");
  const std::string text = job_file::read_text_file(tql);
  io::refuse_if(text.find('\0') != std::string::npos, tql + " looks like UTF-16; save it as UTF-8");
  return job_file::job_of_tql(text, tql);
}

ExitStatus init(const Flags& flags) {
  const std::string file = flags.argument.empty() ? "job.yaml" : flags.argument;
  const bool replaces = make_way(file, flags);
  const job_file::JobDraft draft =
      flags.is_on("from-tql") ? converted(flags) : interview(file, flags);
  Job job = read_draft(draft, file, flags, false);
  rehearse(job);

  const io::File output = file == "-"
                              ? io::File::duplicate(STDOUT_FILENO, "standard output")
                              : io::File(file, O_WRONLY | O_CREAT | (replaces ? O_TRUNC : O_EXCL));
  output.write(commented_yaml(draft));
  for (const std::string& remark : draft.remarks) say(remark);
  for (const job_file::Fault& fault : job.findings.faults) say(fault.what());
  if (file != "-") say(fmt::format("Wrote {0}. Next: sluice check {0} --connect", file));
  return job.findings.faults.empty() ? ExitStatus::all_done : ExitStatus::not_all_done;
}

std::optional<Invocation> prepare(const JobCommand& self, const Words& words) {
  const std::vector<engine::OptionSpec> own{
      {"The job", "from-tql", "FILE", "Convert a Striim application, and ask nothing", nullptr},
      {"The job", "overwrite", "", "Replace FILE if it exists", nullptr}};
  const std::optional<Flags> flags =
      parse_flags(self, engine::join_specs({own, profile_specs()}), words);
  if (!flags) return std::nullopt;
  return Invocation{
      [given = *flags](const engine::Options&, const io::Environment&) { return init(given); }, {}};
}

}  // namespace

JobCommand init_command() {
  return {"init", "Write a job file",
          "FILE", "Where to write it (default job.yaml); - prints it",
          footer, prepare};
}

}  // namespace sluice::cli
