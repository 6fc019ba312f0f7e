#include "tools/sluice/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "io/error.h"
#include "tools/sluice/wording.h"

namespace sluice::cli {
namespace {

constexpr std::chrono::seconds plain_line_interval{5};
constexpr std::size_t max_rejects_shown = 20;
constexpr std::chrono::minutes rejects_period{1};

bool can_draw_bar(const engine::Options& options) {
  const char* const terminal = std::getenv("TERM");
  // Records written to the same screen would tear a bar apart.
  const bool shares_screen =
      (options.destination == engine::Options::standard_output || options.is_dry_run) &&
      isatty(STDOUT_FILENO) == 1;
  return isatty(STDERR_FILENO) == 1 && !shares_screen && !options.monitoring.logs_json &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// A poll that finds nothing has none, however long it lists.
bool has_files_in_hand(const engine::Progress& progress) {
  const engine::Progress::Queues& queues = progress.queues;
  return queues.files_waiting + queues.files_open + queues.files_uncommitted > 0 ||
         progress.records_merged < progress.records_to_merge;
}

}  // namespace

std::optional<std::size_t> terminal_width(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

Console::Console(const engine::Options& options)
    : quiet_(options.quiet),
      is_following_(options.follow.is_on),
      draws_bar_(can_draw_bar(options)) {
  choose_log_format(options);
}

void Console::show(const engine::Problem& problem) {
  const std::lock_guard lock(mutex_);
  // Rows that a rejects file keeps need not all be shown. Others have nowhere else to go.
  if (problem.line && !problem.raw && !may_show_reject()) return;
  write(logs_json() ? json_line(log_entry(problem)) : describe(problem), false);
}

bool Console::may_show_reject() {
  if (const auto now = Clock::now(); now - rejects_since_ >= rejects_period) {
    rejects_since_ = now;
    rejects_shown_ = 0;
  }
  return ++rejects_shown_ <= max_rejects_shown;
}

void Console::show(const engine::Progress& progress) {
  if (quiet_) return;
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  const bool is_waiting = progress.is_between_polls || progress.is_in_outage;
  if (is_waiting) {
    has_polled_ = true;
    last_line_ = now;
  }
  if (is_waiting || (is_following_ && !has_files_in_hand(progress))) {
    if (bar_showing_) write("", false);
    return;
  }
  if (!draws_bar_ && now - last_line_ < plain_line_interval) return;
  last_line_ = now;
  const double seconds = std::chrono::duration<double>(now - started_).count();
  const std::size_t width = draws_bar_ ? terminal_width(STDERR_FILENO).value_or(80) : 0;
  const std::string text =
      has_polled_ ? describe_poll(progress) : describe(progress, seconds, width);
  if (draws_bar_) {
    write(text.substr(0, width - 1), true);
  } else {
    write(logs_json() ? json_line(log_entry(progress, text)) : text + '\n', false);
  }
}

void Console::show(const engine::Event& event) {
  const std::lock_guard lock(mutex_);
  if (event.kind == engine::Event::Kind::polled) {
    has_polled_ = true;
    rejects_shown_ = 0;
    if (quiet_) return;
  }
  write(logs_json() ? json_line(log_entry(event)) : describe(event), false);
}

void Console::show(const engine::Summary& summary, const engine::Options& options) {
  std::string text = describe(summary, options);
  if (logs_json() && !text.empty())
    text = json_line(log_entry(summary, in_one_line(summary, options)));
  const std::lock_guard lock(mutex_);
  write(text, false);
}

void Console::tell(const LogEntry& entry) {
  const std::string prefix = entry.level == "info" ? "" : "sluice: ";
  const std::lock_guard lock(mutex_);
  write(logs_json() ? json_line(entry) : prefix + printable(io::redact(entry.message)) + '\n',
        false);
}

void Console::print(const std::string& text) {
  const std::lock_guard lock(mutex_);
  write(logs_json() && !text.empty() ? json_line({"info", "message", text}) : text, false);
}

std::string Console::ask(std::istream& keyboard, const std::string& question) {
  const std::lock_guard lock(mutex_);
  struct sigaction usual{};
  const struct sigaction ending{};
  sigaction(SIGINT, &ending, &usual);
  write(logs_json() ? json_line({"info", "question", question}) : question, false);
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
