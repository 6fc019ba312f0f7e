#include "tools/sluice/job_file/writing.h"

#include <algorithm>

#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

std::string_view help_of(const std::vector<Key>& keys, std::string_view name) {
  const auto* const own = std::ranges::find(own_keys, name, &OwnKey::name);
  if (own != own_keys.end()) return own->help;
  return std::ranges::find(keys, name, &Key::name)->spec.help;
}

}  // namespace

std::string commented_yaml(const job_file::JobDraft& draft) {
  std::string text =
      "# A Sluice job. Try it with sluice check --connect, and start it with sluice run.\n"
      "# Any flag of sluice export --help can be a key here.\n";
  if (!draft.remarks.empty()) text += "#\n";
  for (const std::string& remark : draft.remarks) text += "# " + printable(remark) + '\n';
  const std::vector<Key> keys = keys_of(export_command());
  for (const auto& [key, yaml] : draft.entries) {
    text += fmt::format("\n# {}\n{}:{}{}\n", help_of(keys, key), key,
                        yaml.starts_with('\n') ? "" : " ", yaml);
  }
  return text;
}

Job read_draft(const job_file::JobDraft& draft, const std::string& file, const Flags& flags,
               bool needs_secrets) {
  job_file::Findings findings;
  const job_file::YamlNode root = job_file::parse_document(commented_yaml(draft), file, findings);
  return read_job(root, findings, flags, needs_secrets);
}

}  // namespace sluice::cli
