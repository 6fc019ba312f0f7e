#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <iostream>

#include "io/error.h"
#include "tools/sluice/command_line.h"
#include "tools/sluice/log.h"

namespace sluice::cli {
namespace {

// Debian's rnp prints its own view of each fault, with no way to stop it. So C's `stderr` leads
// nowhere, and Sluice writes to std::cerr, which keeps the real one.
void silence_libraries() {
  static std::FILE* const real = stderr;
  static const std::terminate_handler last_words = std::set_terminate([] {
    stderr = real;
    last_words();
  });
  if (std::FILE* const nowhere = fopencookie(nullptr, "w", {})) stderr = nowhere;
}

void prepare_process() {
  // Both are better seen as errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  silence_libraries();

  rlimit descriptors{};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }

  // Left to itself, glibc learns to keep large freed blocks in every thread's arena, which would
  // break the memory budget, and gives download blocks back only to fault them in again.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

int report(const std::exception& error, ExitStatus status) {
  std::cerr << fatal_line(error, static_cast<int>(status));
  return static_cast<int>(status);
}

}  // namespace
}  // namespace sluice::cli

int main(int argc, char** argv) {
  using namespace sluice::cli;
  try {
    prepare_process();
    choose_log_format(std::span(argv, argc));
    const auto invocation = parse_command_line(argc, argv);
    return static_cast<int>(
        invocation ? invocation->run(invocation->options, sluice::io::Environment::of_process())
                   : ExitStatus::all_done);
  } catch (const sluice::io::UsageError& error) {
    return report(error, ExitStatus::wrong_command);
  } catch (const std::exception& error) {
    return report(error, ExitStatus::not_all_done);
  }
}
