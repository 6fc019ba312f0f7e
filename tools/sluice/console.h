#pragma once

#include <chrono>
#include <iosfwd>
#include <mutex>

#include "engine/job.h"
#include "engine/options.h"
#include "tools/sluice/log.h"

namespace sluice::cli {

// Nothing if it is not a terminal.
std::optional<std::size_t> terminal_width(int descriptor);

// Standard error: a bar that is redrawn on a terminal, plain lines otherwise, or JSON lines. Any
// thread may call.
class Console {
 public:
  explicit Console(const engine::Options& options);

  void show(const engine::Problem& problem);
  void show(const engine::Progress& progress);
  void show(const engine::Event& event);
  void show(const engine::Summary& summary, const engine::Options& options);
  // A line that --quiet does not hide.
  void tell(const LogEntry& entry);
  void print(const std::string& text);

  // Shows nothing else until a line has been typed. Ctrl-C ends the program meanwhile.
  std::string ask(std::istream& keyboard, const std::string& question);

 private:
  using Clock = std::chrono::steady_clock;

  bool may_show_reject();
  void write(const std::string& text, bool is_bar);

  bool quiet_;
  bool is_following_;
  bool draws_bar_;
  Clock::time_point started_ = Clock::now();

  std::mutex mutex_;
  Clock::time_point last_line_ = started_;
  bool bar_showing_ = false;
  bool has_polled_ = false;
  Clock::time_point rejects_since_ = started_;
  std::size_t rejects_shown_ = 0;
};

}  // namespace sluice::cli
