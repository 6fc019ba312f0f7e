#include <sys/wait.h>

#include <fstream>
#include <random>
#include <set>

#include "tests/transfer/transfer_fixture.h"

namespace sluice::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::Key;
using testing::Not;

struct Protocol {
  const char* name;
  std::string command;
  bool from_lake;
  bool to_lake;
  bool backs_up;
  Lines lake_options{};
};

std::ostream& operator<<(std::ostream& stream, const Protocol& protocol) {
  return stream << protocol.name;
}

Variables stopping_at(int step, Variables variables) {
  variables["LD_PRELOAD"] = SLUICE_STEP_COUNTER;
  variables["STOP_AT_STEP"] = std::to_string(step);
  return variables;
}

// Waits until it has stopped or ended.
bool has_stopped(const Process& process) {
  siginfo_t event{};
  waitid(P_PID, static_cast<id_t>(process.pid()), &event, WEXITED | WSTOPPED | WNOWAIT);
  return event.si_code == CLD_STOPPED;
}

// Stops a job at each of its steps in turn, while the lake loses replies. A writer then replaces or
// creates a source, and the job is killed or let go on. After a rerun nothing may be lost.
class Killed : public TransferFixture, public testing::WithParamInterface<Protocol> {
 protected:
  Killed() {
    Lines flags{"--faults", "0.15", "--fault-kinds", "reset,timeout", "--seed", "3"};
    flags.insert(flags.end(), protocol.lake_options.begin(), protocol.lake_options.end());
    if (protocol.from_lake || protocol.to_lake) lake = &start_lake(flags);
    variables["XDG_STATE_HOME"] = scratch / "state";
  }

  fs::path folder(const std::string& container) const { return lake_root / container / round; }

  std::string place(const std::string& container, bool is_in_lake) const {
    return (is_in_lake ? "az://" + container + '/' + round : folder(container).native()) + '/';
  }

  Lines arguments() const {
    Lines words{protocol.command,
                place("data", protocol.from_lake),
                "-r",
                "--settle",
                "0",
                "--memory",
                "64MiB",
                "--to",
                place("dest", protocol.to_lake)};
    if (protocol.command == "export") words.emplace_back("--delete-source");
    if (protocol.backs_up)
      words.insert(words.end(), {"--backup-container", place("done", protocol.from_lake)});
    return words;
  }

  // A table whose one record names its version.
  std::string next_version(std::size_t padding) {
    return "version\n" + std::to_string(++versions) + std::string(padding, '\n') + '\n';
  }

  void write_meanwhile(const std::string& name) {
    // One open, since a request that is on its way may take the file at any moment.
    std::ifstream replaced(folder("data") / name);
    expected_bytes.erase(std::string(std::istreambuf_iterator<char>(replaced), {}));
    const std::string bytes = *expected_bytes.insert(next_version(0)).first;
    if (!protocol.from_lake) return write_file(folder("data") / name, bytes);
    // Through the lake, which cannot keep a change behind its back apart from a conditional delete.
    write_file(scratch / "next.csv", bytes);
    ASSERT_EQ(run_sluice(
                  {"copy", scratch / "next.csv", "--overwrite", "--to", place("data", true) + name},
                  variables)
                  .status,
              0);
  }

  // False if the job has fewer steps.
  bool interrupt_at(int step, bool kills) {
    round = std::to_string(step) + (kills ? "killed" : "raced");
    expected_bytes.clear();
    for (std::size_t index = 0; index < names.size(); ++index) {
      write_file(folder("data") / names[index],
                 *expected_bytes.insert(next_version(index == 0 ? 1'100'000 : 0)).first);
    }
    Process process(sluice_command(arguments()), stopping_at(step, variables));
    if (!has_stopped(process)) {
      steps_of_whole_run = split_lines(process.read_all());
      return false;
    }
    was_written_to = !kills || random() % 2 == 0;
    if (was_written_to) write_meanwhile(names[random() % names.size()]);
    process.signal(kills ? SIGKILL : SIGCONT);
    process.wait();
    return true;
  }

  void rerun_and_check() {
    const Finished rerun = run_sluice(arguments(), variables);
    std::multiset<std::string> found;
    for (const char* container : {"data", "dest", "done"}) {
      for (const auto& [name, abridged] : tree_of(folder(container))) {
        if (name.find(".sluice-") == std::string::npos)
          found.insert(read_file(folder(container) / name));
      }
    }
    const Lines records = protocol.command == "export" ? read_parts(folder("dest")) : Lines();
    EXPECT_EQ(std::set(records.begin(), records.end()).size(), records.size());
    for (const std::string& bytes : expected_bytes) {
      const std::string version = split_lines(bytes.substr(0, 20)).at(1);
      if (protocol.command == "export") {
        EXPECT_THAT(records, Contains(R"({"version":")" + version + "\"}"));
      }
      if (protocol.command == "move" || protocol.backs_up) {
        EXPECT_TRUE(found.contains(bytes)) << "version " << version << " is lost";
      }
    }
    // A move does not replace the earlier version at its destination.
    if (was_written_to && protocol.command == "move") return;
    EXPECT_EQ(rerun.status, 0) << rerun.errors;
    EXPECT_THAT(tree_of(folder("data")), IsEmpty());
    if (has_written_through_dfs()) return;
    EXPECT_THAT(tree_of(folder("dest")), Each(Key(Not(HasSubstr(".sluice-")))));
  }

  // A run does so if Blob loses every reply to its first question. A rerun that writes through Blob
  // knows nothing of its scratch files.
  bool has_written_through_dfs() const {
    const auto is_of_round = [&](const Lake::Request& request) {
      return request.at("path").starts_with("dest/" + round + '/');
    };
    return protocol.to_lake &&
           std::ranges::any_of(lake->requests("operation", "create"), is_of_round);
  }

  const Protocol& protocol = GetParam();
  const Lake* lake = nullptr;
  const Lines names{"large.csv", "sub/small.csv"};
  std::mt19937 random{1};
  std::string round;
  int versions = 0;
  std::set<std::string> expected_bytes;
  bool was_written_to = false;
  Lines steps_of_whole_run;
};

TEST_P(Killed, AtEveryStepLosesNothing) {
  for (const bool kills : {true, false}) {
    int step = 1;
    for (; interrupt_at(step, kills) && !HasFailure(); ++step) {
      SCOPED_TRACE(round);
      rerun_and_check();
    }
    EXPECT_GT(step, 2);
  }

  // A kill leaves the page cache, so only the order of the steps shows what a power cut would do.
  if (protocol.to_lake || !protocol.from_lake) return;
  const auto deletion = std::ranges::find(steps_of_whole_run, "DELETE");
  ASSERT_NE(deletion, steps_of_whole_run.end());
  const auto is_rename = [](const std::string& name) { return name.starts_with("rename"); };
  const auto renaming = std::find_if(steps_of_whole_run.begin(), deletion, is_rename);
  EXPECT_THAT(Lines(steps_of_whole_run.begin(), renaming), Contains("fsync"));
  EXPECT_THAT(Lines(renaming, deletion), Contains(protocol.command == "move" ? "syncfs" : "fsync"));
}

class Overlapping : public TransferFixture {};

TEST_F(Overlapping, MovesThroughOneScratchFilePublishNoPartOfIt) {
  const Lake& lake = start_lake();
  variables["AZURE_STORAGE_CONNECTION_STRING"] =
      "AccountName=devlake;AccountKey=" + lake["key"] + ";DfsEndpoint=" + lake["dfs_endpoint"];
  fs::create_directories(lake_root / "dest");
  // Each step is a request or its reply. Among these pairs, the first run has flushed and the
  // second has only created the file again.
  for (int first_step = 7; first_step <= 13; first_step += 2) {
    for (int second_step = 5; second_step <= 9; second_step += 2) {
      const std::string name = std::to_string(first_step) + '-' + std::to_string(second_step);
      put(name, "whole");
      const Lines command =
          sluice_command({"move", in, "--include", name, "--to", "az://dest/" + name + '/'});
      Process first(command, stopping_at(first_step, variables));
      const bool is_stopped = has_stopped(first);
      const Process second(command, stopping_at(second_step, variables));
      has_stopped(second);
      if (is_stopped) first.signal(SIGCONT);
      first.wait();
      const fs::path copy = lake_root / "dest" / name / name;
      EXPECT_EQ(read_file(fs::exists(copy) ? copy : in / name), "whole") << name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Deleting, Killed,
    testing::Values(Protocol{"MoveDown", "move", true, false, false},
                    Protocol{"MoveUp", "move", false, true, false},
                    Protocol{"MoveByRename", "move", true, true, false},
                    Protocol{"MoveByServiceCopy", "move", true, true, false, {"--flat"}},
                    Protocol{"MoveLocallyWithBackup", "move", false, false, true},
                    Protocol{"ExportLocally", "export", false, false, false},
                    Protocol{"ExportDown", "export", true, false, false},
                    Protocol{"ExportToLakeWithBackupByRename", "export", true, true, true},
                    Protocol{"ExportWithBackupByCopy", "export", true, false, true, {"--flat"}}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace sluice::test
