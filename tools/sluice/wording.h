#pragma once

#include <string>

#include "engine/job.h"
#include "engine/options.h"

// The text that the program shows people.
namespace sluice::cli {

// Control characters in names and rows are written as escapes, so they cannot steer a terminal.
std::string printable(std::string_view text);

std::string counted(std::uint64_t count, std::string_view one, std::string_view many = {});
std::string byte_size(double bytes);
std::string duration(double seconds);
std::string name_of_source(const engine::Options& options);

// Not yet made printable.
std::string headline(const engine::Problem& problem);

std::string describe(const engine::Problem& problem);
std::string describe(const engine::Event& event);
std::string describe(const engine::Step& step);

// One line; with a bar if `width`, the terminal's, is not 0.
std::string describe(const engine::Progress& progress, double seconds, std::size_t width);

// One line, for a poll after the first, when the time since the start says nothing of what is left.
std::string describe_poll(const engine::Progress& progress);

// Several lines. With --quiet, only those about problems.
std::string describe(const engine::Summary& summary, const engine::Options& options);

// The same, whole even with --quiet.
std::string in_one_line(const engine::Summary& summary, engine::Options options);

}  // namespace sluice::cli
