#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include <fmt/format.h>

#include "engine/fingerprint.h"
#include "engine/reading_options.h"
#include "engine/select/backfill.h"
#include "engine/select/times.h"
#include "engine/templating.h"
#include "io/error.h"
#include "parse/fixed/layout.h"
#include "parse/pgp/keyring.h"

namespace sluice::engine {
namespace {

constexpr std::size_t max_file_bytes = 4 << 20;

// It may be a pipe, as when a secret comes from a vault.
std::string read_small_file(std::string_view option, const std::string& path) {
  // What was typed in place of a file's name may be the secret itself.
  const bool may_be_secret =
      option == "--pgp-passphrase-file" || path.find('\n') != std::string::npos;
  const std::string place =
      may_be_secret ? std::string(option) : fmt::format("{} {}", option, path);
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 4096> block{}; file && bytes.size() <= max_file_bytes;) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (bytes.size() > max_file_bytes)
    throw std::invalid_argument(place + ": it is larger than 4 MiB");
  if (!file.eof()) {
    throw std::invalid_argument(
        fmt::format("{}: cannot read the file: {}", place, std::generic_category().message(errno)));
  }
  return bytes;
}

template <class Parse>
auto parsed(std::string_view option, const std::string& path, Parse parse) {
  try {
    return parse();
  } catch (const std::invalid_argument& fault) {
    throw std::invalid_argument(fmt::format("{} {}: {}", option, path, fault.what()));
  }
}

// The journal is bound to what they render to, since that is what decides the records.
void render_resource_paths(Options& options) {
  constexpr std::string_view option = "--resource-path";
  for (std::string& path : options.resource_paths) {
    const auto rendered = [&](const parse::templates::RunFacts& run) {
      return render(option, path, parse::templates::Place::text, options, run);
    };
    const parse::templates::RunFacts run = in_chosen_zone(facts_of_run(options), options);
    if (!options.select.backfill.empty() && changes_with_the_date(rendered, run)) {
      throw std::invalid_argument(
          "--resource-path is rendered once for the run, so it cannot follow the dates of a "
          "backfill");
    }
    path = rendered(run);
    if (path.empty()) throw std::invalid_argument("--resource-path: its template gives no text");
  }
}

// One path serves both formats. Of two, the one with a slash in front is XML's.
void assign_resource_paths(Options& options) {
  std::vector<std::string>& paths = options.resource_paths;
  if (paths.empty()) return;
  const auto for_xml = std::ranges::stable_partition(
      paths, [](const std::string& path) { return !path.starts_with('/'); });
  if (paths.size() > 2 || (paths.size() == 2 && for_xml.size() != 1)) {
    throw std::invalid_argument(
        "--resource-path may be given once, or once for JSON (a.b) and once for XML (/a/b)");
  }
  options.read.json_path = paths.front();
  options.read.xml.resource_path = paths.back();
}

void load_layout(Options& options) {
  if (options.layout_file.empty()) {
    if (options.read.type != parse::FileType::fixed || options.read.layout) return;
    throw std::invalid_argument("--type fixed needs --layout FILE");
  }
  const std::string text = read_small_file("--layout", options.layout_file);
  options.layout_id = fingerprint({text}).hex();
  options.read.layout = std::make_shared<parse::fixed::Layout>(
      parsed("--layout", options.layout_file, [&] { return parse::fixed::parse_layout(text); }));
}

std::string usual_name_of(std::string_view shipped) {
  const std::vector<std::string> names = parse::edi::shipped_definition_names();
  return *std::ranges::find(names, shipped, &parse::edi::shipped_definition);
}

void load_definitions(Options& options) {
  std::vector<std::string> ids;
  for (const std::string& name : options.definitions) {
    const auto shipped = parse::edi::shipped_definition(name);
    if (std::error_code unknown; !shipped && !std::filesystem::exists(name, unknown)) {
      throw std::invalid_argument(fmt::format(
          "--definition {}: there is no such file, and those that come with Sluice are {}", name,
          fmt::join(parse::edi::shipped_definition_names(), ", ")));
    }
    const std::string text =
        shipped ? std::string(*shipped) : read_small_file("--definition", name);
    // By name, so that a later release may reword a shipped one and still open the journal.
    ids.push_back(shipped ? usual_name_of(text) : fingerprint({text}).hex());
    options.read.edi.definitions.push_back(
        parsed("--definition", name, [&] { return parse::edi::parse_definition(text); }));
  }
  options.definitions_id = fmt::format("{}", fmt::join(ids, ","));
}

void load_keys(Options& options, const io::Environment& environment) {
  const auto read_keys = [](std::string_view option, const std::vector<std::string>& paths) {
    std::vector<parse::pgp::KeyFile> files;
    files.reserve(paths.size());
    for (const std::string& path : paths) files.push_back({path, read_small_file(option, path)});
    return files;
  };
  std::vector<std::string> passphrases;
  for (const std::string& path : options.pgp_passphrase_files) {
    const std::string text = read_small_file("--pgp-passphrase-file", path);
    passphrases.push_back(text.substr(0, text.find_first_of("\r\n")));
  }
  if (std::string passphrase = environment.get("SLUICE_PGP_PASSPHRASE"); !passphrase.empty()) {
    passphrases.push_back(std::move(passphrase));
  }
  if (passphrases.empty() && options.pgp_key_files.empty() && options.pgp_signer_files.empty())
    return;
  options.read.keys = std::make_shared<parse::pgp::Keyring>(
      read_keys("--pgp-key", options.pgp_key_files),
      read_keys("--pgp-verify", options.pgp_signer_files), passphrases);
}

}  // namespace

void prepare_reading(Options& options, const io::Environment& environment) {
  try {
    parse::csv::check(options.read.dialect);
    render_resource_paths(options);
    assign_resource_paths(options);
    // A lone path without a slash in front may be meant for JSON, and only XML files can tell.
    parse::xml::Options xml = options.read.xml;
    if (!xml.resource_path.starts_with('/')) xml.resource_path.clear();
    parse::xml::check(xml);
    load_layout(options);
    load_definitions(options);
    load_keys(options, environment);
  } catch (const std::invalid_argument& fault) {
    throw io::UsageError(fault.what());
  }
}

}  // namespace sluice::engine
