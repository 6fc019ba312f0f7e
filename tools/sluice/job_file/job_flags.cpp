#include <algorithm>

#include "tools/sluice/job_file/job.h"

namespace sluice::cli {
namespace {

constexpr std::string_view group = "The job";

// Until the file is read it is not known which other flags there are, or which take a value.
std::string find_path(const JobCommand& command, const std::vector<engine::OptionSpec>& own,
                      const Words& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (!word.starts_with('-')) return word;
    if (word == "--help" || word == "-h") break;
    const std::string flag = word.substr(0, word.find('='));
    const auto spec = std::ranges::find_if(own, [&](const engine::OptionSpec& known) {
      return flag == fmt::format("--{}", known.name);
    });
    io::refuse_if(spec == own.end(), fmt::format("name the job file first, as in sluice {} JOB {}",
                                                 command.name, flag));
    if (!spec->value_name.empty() && flag == word) ++at;
  }
  return {};
}

}  // namespace

std::vector<engine::OptionSpec> profile_specs() {
  return {
      {group, "connection", "PROFILE", "Connect with this profile", nullptr},
      {group, "profiles", "FILE",
       "Where profiles are (default: SLUICE_PROFILES, or ~/.config/sluice/profiles.yaml)", nullptr},
  };
}

std::optional<NamedJob> parse_job_flags(const JobCommand& command,
                                        std::vector<engine::OptionSpec> own, const Words& words) {
  std::vector<engine::OptionSpec> specs = engine::join_specs(
      {std::move(own),
       profile_specs(),
       {{group, "to-connection", "PROFILE", "Reach the destination with this profile", nullptr},
        engine::repeatable({group, "unset", "KEY", "Go without this key of the file", nullptr}),
        engine::repeatable({group, "set", "NAME=VALUE",
                            "Change a setting; a dot in NAME leads into a map", nullptr})}});
  const std::string path = find_path(command, specs, words);
  NamedJob job;
  std::vector<Key> keys;
  if (!path.empty()) {
    job.root = job_file::parse_document(job_file::read_text_file(path), path, job.findings);
    keys = keys_of(command_of(job.root));
  }
  for (const Key& key : keys) specs.emplace_back(key.spec).name = key.flag;
  std::optional<Flags> flags = parse_flags(command, specs, words);
  if (!flags) return std::nullopt;
  io::refuse_if(path.empty(), fmt::format("name a job file, as in sluice {} job.yaml; sluice init "
                                          "writes one",
                                          command.name));
  job.flags = std::move(*flags);
  return job;
}

}  // namespace sluice::cli
