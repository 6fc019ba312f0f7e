#include "tools/sluice/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

constexpr std::chrono::seconds plain_line_interval{5};
constexpr std::size_t max_rejects_shown = 20;

bool can_draw_bar(const engine::Options& options) {
  const char* const terminal = std::getenv("TERM");
  // Records written to the same screen would tear a bar apart.
  const bool shares_screen =
      (options.destination == engine::Options::standard_output || options.is_dry_run) &&
      isatty(STDOUT_FILENO) == 1;
  return isatty(STDERR_FILENO) == 1 && !shares_screen &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

std::optional<std::size_t> terminal_width(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

Console::Console(const engine::Options& options)
    : quiet_(options.quiet), draws_bar_(can_draw_bar(options)) {}

void Console::show(const engine::Problem& problem) {
  const std::lock_guard lock(mutex_);
  // Rows that a rejects file keeps need not all be shown. Others have nowhere else to go.
  if (problem.line && !problem.raw && ++rejects_shown_ > max_rejects_shown) return;
  write(describe(problem), false);
}

void Console::show(const engine::Progress& progress) {
  if (quiet_) return;
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  const double seconds = std::chrono::duration<double>(now - started_).count();
  if (draws_bar_) {
    write(describe(progress, seconds, terminal_width(STDERR_FILENO).value_or(80)), true);
  } else if (now - last_line_ >= plain_line_interval) {
    last_line_ = now;
    write(describe(progress, seconds, 0) + '\n', false);
  }
}

void Console::print(const std::string& text) {
  const std::lock_guard lock(mutex_);
  write(text, false);
}

std::string Console::ask(std::istream& keyboard, const std::string& question) {
  const std::lock_guard lock(mutex_);
  struct sigaction usual{};
  const struct sigaction ending{};
  sigaction(SIGINT, &ending, &usual);
  write(question, false);
  std::string answer;
  std::getline(keyboard, answer);
  sigaction(SIGINT, &usual, nullptr);
  started_ = Clock::now();
  return answer;
}

void Console::write(const std::string& text, bool is_bar) {
  std::cerr << (bar_showing_ ? "\r\x1b[K" : "") + text;
  bar_showing_ = is_bar;
}

}  // namespace sluice::cli
