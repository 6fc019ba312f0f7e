#include "tools/sluice/job_file/rehearsal.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "engine/copy.h"
#include "engine/export.h"
#include "engine/lookup/lookup.h"
#include "engine/monitor/hook.h"
#include "engine/reading_options.h"
#include "engine/removal.h"
#include "engine/request/plan.h"
#include "engine/select/selection.h"
#include "engine/templating.h"
#include "io/azure/container_list.h"

namespace sluice::cli {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr int max_rounds = 20;

// A job's constructor makes every check that needs no network, and for a dry run creates nothing.
void set_up(const Job& job) {
  engine::Options options = job.options();
  const io::Environment environment = job.environment();
  const std::string_view command = job.command->name;
  options.is_dry_run = true;
  // With stand-ins in it, the job cannot be held against its journal.
  options.fresh = options.fresh || !job.findings.notes.empty();
  if (options.select.files_from == "-") options.select.files_from.clear();
  if (command == "move") options.aftercare.deletes_source = true;

  engine::Hook::of(options, environment);
  if (command == "export") {
    engine::make_export(options, environment, {});
    // A run finds this out by creating the folder.
    std::error_code absent;
    io::refuse_if(
        options.to_folder() && std::filesystem::is_regular_file(options.destination, absent),
        "--to names a file, and an export writes a folder");
  } else if (command == "copy" || command == "move") {
    engine::make_copy(options, environment, {});
  } else if (command == "rm") {
    engine::make_removal(options, environment);
  } else if (command == "lookup") {
    engine::make_lookup(options, environment, {});
  } else if (command == "request") {
    engine::plan_request(options, environment);
  } else {
    engine::check_options(options);
    engine::prepare_reading(options, environment);
    if (!selects_files(job)) return;
    io::EventLoop loop{1};
    engine::Ledger ledger(std::nullopt, {});
    const engine::Selection selection(loop, options, options.access, environment,
                                      engine::facts_of_run(options), ledger, {});
  }
}

// Where a message first speaks of the key.
std::size_t mention_of(const Key& key, std::string_view message) {
  if (key.argument != nullptr) return message.find("the " + key.name);
  const std::string flag = "--" + key.flag;
  for (std::size_t at = 0; (at = message.find(flag, at)) != npos; at += flag.size()) {
    const std::string_view rest = message.substr(at + flag.size());
    if (rest.empty() || (rest[0] != '-' && std::isalnum(static_cast<unsigned char>(rest[0])) == 0))
      return at;
  }
  return key.name == "to" ? message.find("the destination") : npos;
}

std::size_t mention_of_value(const Job::Given& given, std::string_view message) {
  constexpr std::size_t shortest = 3;
  std::size_t first = npos;
  for (std::string value : given.values) {
    first = std::min(first, value.size() < shortest ? npos : message.find(value));
    if (!value.empty())
      value[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(value[0])));
    if (value.size() >= shortest && message.starts_with(value)) first = 0;
  }
  return first;
}

const Job::Given* blamed(const Job& job, std::string_view message) {
  for (const bool goes_by_value : {false, true}) {
    const auto mention = [&](const Job::Given& given) {
      return goes_by_value ? mention_of_value(given, message) : mention_of(given.key, message);
    };
    const auto first = std::ranges::min_element(job.given, {}, mention);
    if (first != job.given.end() && mention(*first) != npos) return &*first;
  }
  return nullptr;
}

}  // namespace

bool selects_files(const Job& job) {
  const std::string source = job.options().source;
  return std::ranges::count(job.command->specs, "recursive", &engine::OptionSpec::name) > 0 &&
         source != "-" && !io::azure::names_an_account(source);
}

job_file::Fault located(const Job& job, const io::UsageError& error) {
  const Job::Given* const given = blamed(job, error.what());
  return {given != nullptr ? given->place : job_file::Place{job.file}, error.what()};
}

// The engine stops at its first refusal. So each round goes without the key that the last one
// blamed, and passes over refusals that come only from a key being left out.
void rehearse(Job& job) {
  Job rest = job;
  const auto is_argument = [](const Key& key) { return key.argument != nullptr; };
  for (int round = 0; round < max_rounds; ++round) {
    // What needs no source can still be judged.
    const bool lacks_argument = std::ranges::any_of(rest.left_out, is_argument);
    if (lacks_argument) rest.base.source = ".";
    if (lacks_argument && job.command->name == "request") return;
    try {
      return set_up(rest);
    } catch (const io::UsageError& error) {
      const auto is_mentioned = [&](const Key& key) {
        return mention_of(key, error.what()) != npos;
      };
      const Job::Given* const given = blamed(rest, error.what());
      const bool is_echo = std::ranges::any_of(rest.left_out, is_mentioned);
      if (!is_echo && (given != nullptr || !lacks_argument))
        job.findings.faults.push_back(located(rest, error));
      if (given == nullptr) return;
      rest.left_out.push_back(given->key);
      rest.given.erase(rest.given.begin() + (given - rest.given.data()));
    }
  }
}

}  // namespace sluice::cli
