#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include <fmt/core.h>

#include "io/azure/token_providers.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

using Words = std::vector<std::string>;

// The CLI takes about a second, so asking this often costs nothing and needs no SIGCHLD handler.
constexpr std::chrono::milliseconds poll_interval{10};
constexpr std::size_t max_output_bytes = 128 << 10;
constexpr std::size_t max_shown_bytes = 300;

[[noreturn]] void fail(std::string_view what) {
  throw StoreError(Failure::whole_run, fmt::format("the Azure CLI gave no token: {}", what));
}

[[noreturn]] void fail_to_start(int error) {
  fail("cannot run az: " + std::generic_category().message(error));
}

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Takes a child's output in memory. Unlike a pipe, it need not be read while the child runs.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("az", MFD_CLOEXEC)) {
    if (descriptor_ < 0) fail_to_start(errno);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string text() const {
    std::string bytes(max_output_bytes, '\0');
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), 0);
    bytes.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
    return bytes;
  }

 private:
  int descriptor_;
};

// Runs in a process group of its own, which is killed if it is abandoned: `az` is a script that
// starts Python.
class Child {
 public:
  Child(const Words& command, const Words& variables, const Capture& output,
        const Capture& errors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
    // The signals that Sluice blocks or ignores are the child's own affair.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    const int error = posix_spawn(&pid_, command.front().c_str(), &actions, &attributes,
                                  pointers_to(command).data(), pointers_to(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail_to_start(error);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (has_ended()) return;
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  bool has_ended() {
    has_ended_ = has_ended_ || waitpid(pid_, nullptr, WNOHANG) != 0;
    return has_ended_;
  }

 private:
  pid_t pid_ = 0;
  bool has_ended_ = false;
};

// Only the CLI's own one-line account. The rest, such as a debug log, could hold a token.
std::string complaint_in(const std::string& errors) {
  constexpr std::string_view mark = "ERROR: ";
  const std::size_t found = errors.starts_with(mark) ? 0 : errors.find("\nERROR: ");
  if (found == std::string::npos) return "run az account get-access-token to see why";
  const std::size_t start = errors.find(mark, found) + mark.size();
  const std::size_t length = errors.find_first_of("\r\n", start) - start;
  return fmt::format("run az login ({})", errors.substr(start, std::min(length, max_shown_bytes)));
}

}  // namespace

Async<AccessToken> fetch_token(http::Client& client, const AzureCli& cli, std::string scope) {
  Words command{cli.program, "account", "get-access-token", "--output", "json", "--scope"};
  command.push_back(std::move(scope));
  if (!cli.tenant_id.empty()) command.insert(command.end(), {"--tenant", cli.tenant_id});

  const Capture output;
  const Capture errors;
  Child child(command, cli.variables, output, errors);
  const auto deadline = std::chrono::steady_clock::now() + client.settings().timeout;
  while (!child.has_ended()) {
    if (std::chrono::steady_clock::now() > deadline)
      fail("az did not finish within --timeout; run az account get-access-token to see why");
    co_await client.sleep(poll_interval);
  }
  auto token = parse_token_reply(output.text(), std::time(nullptr));
  if (!token) fail(complaint_in(errors.text()));
  co_return std::move(*token);
}

}  // namespace sluice::io::azure
