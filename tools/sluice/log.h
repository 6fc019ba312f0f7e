// The lines of --log-format json. docs/monitoring.md lists their events and fields.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/job.h"
#include "engine/options.h"

namespace sluice::cli {

struct LogEntry {
  std::string_view level;
  std::string_view event;
  std::string message;
  std::vector<std::pair<std::string_view, std::string>> fields{};  // The values are JSON.
};

// There is one standard error, so these hold for the process. They are set before a thread starts.
void choose_log_format(const engine::Options& options);
// For the errors of a command line that cannot be parsed.
void choose_log_format(std::span<char* const> arguments);
bool logs_json();

LogEntry log_entry(const engine::Problem& problem);
LogEntry log_entry(const engine::Progress& progress, std::string message);
LogEntry log_entry(const engine::Event& event);
LogEntry log_entry(const engine::Summary& summary, std::string message);

std::string json_line(const LogEntry& entry);

// The error that ends the program, in the chosen format.
std::string fatal_line(const std::exception& error, int exit_status);

}  // namespace sluice::cli
