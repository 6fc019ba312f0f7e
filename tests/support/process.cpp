#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <thread>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace sluice::test {
namespace {

std::vector<char*> pointers_to(const Lines& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Lake::Request flatten(std::string_view line) {
  Lake::Request values;
  const boost::json::value parsed = boost::json::parse(line);
  for (const auto& item : parsed.as_object()) {
    values[item.key()] = item.value().is_string() ? std::string(item.value().get_string())
                                                  : boost::json::serialize(item.value());
  }
  return values;
}

Lines lake_command(const fs::path& root, const Scratch& state, const Lines& options) {
  fs::create_directories(root);
  Lines command{SLUICE_LAKE, "--root", root, "--state", state / "", "--log", state / "log"};
  command.insert(command.end(), options.begin(), options.end());
  return command;
}

}  // namespace

Process::Process(const Lines& command, const Variables& variables, const fs::path& input)
    : buffer_(1 << 20, '\0') {
  Lines environment;
  for (const auto& [name, value] : variables)
    environment.push_back(std::string(name).append("=") + value);
  // A sanitizer's report must not pass for the program's own exit status 1.
  for (const std::string name : {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
    environment.push_back(name + "=exitcode=99 " + io::Environment::of_process().get(name));
  }

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
  output_ = ends[0];
  const fs::path errors = scratch_ / "errors";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  const int error = posix_spawn(&pid_, command[0].c_str(), &actions, nullptr,
                                pointers_to(command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  signal(SIGKILL);
  wait();
  close_output();
}

void Process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

// Not from wait4, whose figure includes the memory of the process that started the child.
std::size_t Process::peak_kibibytes() const {
  std::ifstream status("/proc/" + std::to_string(pid_) + "/status");
  std::size_t peak = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> peak;
  }
  return peak;
}

std::string_view Process::read_some() {
  const ssize_t count = read(output_, buffer_.data(), buffer_.size());
  return {buffer_.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
}

std::string Process::read_all() {
  std::string text;
  for (auto piece = read_some(); !piece.empty(); piece = read_some()) text += piece;
  return text;
}

void Process::close_output() {
  if (output_ >= 0) close(output_);
  output_ = -1;
}

int Process::wait() {
  if (!status_) {
    int status = 0;
    waitpid(pid_, &status, 0);
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return *status_;
}

Lines sluice_command(const Lines& arguments) {
  Lines command{SLUICE_PROGRAM};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

Finished run_sluice(const Lines& arguments, const Variables& variables, const fs::path& input) {
  Process process(sluice_command(arguments), variables, input);
  std::string output = process.read_all();
  const int status = process.wait();
  return {status, std::move(output), process.errors()};
}

void wait_until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("waited in vain");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

Lake::Lake(const fs::path& root, const Lines& options)
    : process_(lake_command(root, state_, options), {}) {
  std::string ready;
  while (!ready.ends_with('\n')) {
    const std::string_view piece = process_.read_some();
    if (piece.empty()) throw std::runtime_error("the lake did not start: " + process_.errors());
    ready += piece;
  }
  facts_ = flatten(ready);
}

// Sign-in always points at the lake, whatever else a test sets.
Variables Lake::trusting() const {
  return {{"SSL_CERT_FILE", facts_.at("ca_file")},
          {"AZURE_AUTHORITY_HOST", facts_.at("authority")}};
}

Variables Lake::with_key() const {
  Variables variables = trusting();
  variables["AZURE_STORAGE_CONNECTION_STRING"] = facts_.at("connection_string");
  return variables;
}

Variables Lake::with_principal() const {
  Variables variables = trusting();
  variables["AZURE_STORAGE_CONNECTION_STRING"] =
      "BlobEndpoint=" + facts_.at("blob_endpoint") + ";DfsEndpoint=" + facts_.at("dfs_endpoint");
  variables["AZURE_TENANT_ID"] = facts_.at("tenant_id");
  variables["AZURE_CLIENT_ID"] = facts_.at("client_id");
  variables["AZURE_CLIENT_SECRET"] = facts_.at("client_secret");
  return variables;
}

std::vector<Lake::Request> Lake::requests(const std::string& key, const std::string& value) const {
  const std::string log = read_file(state_ / "log");
  std::vector<Request> found;
  for (const std::string& line : split_lines(log.substr(0, log.rfind('\n') + 1))) {
    if (Request request = flatten(line); request.at(key) == value)
      found.push_back(std::move(request));
  }
  return found;
}

}  // namespace sluice::test
