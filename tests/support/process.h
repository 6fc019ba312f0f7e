#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "io/environment.h"
#include "tests/support/files.h"

namespace sluice::test {

using Variables = io::Environment::Variables;

// A child whose standard output is a pipe. It inherits no variables but the sanitizers' options.
class Process {
 public:
  Process(const Lines& command, const Variables& variables, const fs::path& input = "/dev/null");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void signal(int number) const;

  // The most memory it has held so far; 0 once it has ended.
  std::size_t peak_kibibytes() const;

  // Empty at the end of the output.
  std::string_view read_some();
  std::string read_all();
  void close_output();

  // The exit status, or 128 plus the number of the signal that ended it.
  int wait();
  std::string errors() const { return read_file(scratch_ / "errors"); }

 private:
  Scratch scratch_;
  pid_t pid_ = 0;
  int output_ = -1;
  std::string buffer_;
  std::optional<int> status_;
};

struct Finished {
  int status;
  std::string output;
  std::string errors;
};

Lines sluice_command(const Lines& arguments);
Finished run_sluice(const Lines& arguments, const Variables& variables = {},
                    const fs::path& input = "/dev/null");

// Polls until `condition` holds, and throws if it has not within a minute.
void wait_until(const std::function<bool()>& condition);

// The test lake, serving `root`.
class Lake {
 public:
  using Request = std::map<std::string, std::string>;

  Lake(const fs::path& root, const Lines& options);

  // A value from the line that the lake prints when it is ready.
  const std::string& operator[](const std::string& key) const { return facts_.at(key); }

  // Trust in the lake, with and without its Shared Key connection string.
  Variables trusting() const;
  Variables with_key() const;
  Variables with_principal() const;

  // The logged requests in which `key` has this value.
  std::vector<Request> requests(const std::string& key, const std::string& value) const;

  void stop() { process_.signal(SIGKILL); }

 private:
  Scratch state_;
  Process process_;
  Request facts_;
};

}  // namespace sluice::test
