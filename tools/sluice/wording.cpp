#include "tools/sluice/wording.h"

#include <algorithm>
#include <array>
#include <ctime>

#include <fmt/format.h>

#include "engine/select/times.h"
#include "io/error.h"
#include "parse/json_text.h"

namespace sluice::cli {
namespace {

constexpr std::size_t bar_width = 24;

std::string grouped(std::uint64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", grouped(count), one)
                      : fmt::format("{} {}", grouped(count), many);
}

std::string duration(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  if (whole < 60) return fmt::format("{:.{}f} s", seconds, whole < 10 ? 2 : 0);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string name_of_source(const engine::Options& options) {
  return io::redact(options.source.substr(0, options.source.find("://") == std::string::npos
                                                 ? std::string::npos
                                                 : options.source.find('?')));
}

std::string byte_size(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 || bytes >= 100 ? 0 : 1, units[unit]);
}

std::string printable(std::string_view text) {
  std::string shown;
  const bool is_utf8 = parse::is_utf8(text);
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if ((code < 0x20 && byte != '\t') || code == 0x7f || (code > 0x7f && !is_utf8)) {
      shown += byte == '\n' ? "\\n" : fmt::format("\\x{:02x}", code);
    } else {
      shown += byte;
    }
  }
  return shown;
}

std::string headline(const engine::Problem& problem) {
  const std::string place =
      problem.line ? fmt::format("{}, line {}", problem.path, *problem.line) : problem.path;
  return fmt::format("{} {}: {}", problem.line ? "rejected" : "failed", place, problem.cause);
}

std::string describe(const engine::Problem& problem) {
  std::string text = "sluice: " + printable(headline(problem));
  if (problem.raw) text += "\n  " + printable(*problem.raw);
  if (!problem.trace_key.empty()) text += "\n  trace key: " + printable(problem.trace_key);
  if (!problem.data_uri.empty()) text += "\n  data URI: " + printable(problem.data_uri);
  return text + '\n';
}

std::string describe(const engine::Progress& progress, double seconds, std::size_t width) {
  const auto read = static_cast<double>(progress.bytes_read);
  const auto selected = static_cast<double>(progress.bytes_selected);
  double share =
      selected > 0 ? std::min((read + static_cast<double>(progress.bytes_skipped)) / selected, 1.0)
                   : 0;
  std::string text = fmt::format(
      "{}/{}{} files  {}  {}{}/s", grouped(progress.files_done), grouped(progress.files_selected),
      progress.listing_complete ? "" : "+", byte_size(read),
      progress.records > 0 ? grouped(progress.records) + " records  " : "",
      byte_size(read / seconds));
  if (progress.records_to_merge > 0) {
    share = static_cast<double>(progress.records_merged) /
            static_cast<double>(progress.records_to_merge);
    text = fmt::format("merging  {}/{} records", grouped(progress.records_merged),
                       grouped(progress.records_to_merge));
  } else if (progress.listing_complete && share > 0) {
    text += fmt::format("  {} left", duration(seconds / share - seconds));
  }
  if (width == 0) return text;

  const std::size_t cells = std::min(bar_width, width / 6);
  const auto filled = static_cast<std::size_t>(share * static_cast<double>(cells));
  text = fmt::format("[{:#<{}}{:-<{}}] {:3.0f}%  {}", "", filled, "", cells - filled, 100 * share,
                     text);
  // A line that wraps could not be redrawn.
  return text.substr(0, width - 1);
}

std::string describe_poll(const engine::Progress& progress) {
  const engine::Progress::Queues& queues = progress.queues;
  return fmt::format("{} waiting, {} open, {} to commit", counted(queues.files_waiting, "file"),
                     grouped(queues.files_open), grouped(queues.files_uncommitted));
}

std::string describe(const engine::Event& event) {
  return fmt::format("{} {}\n", engine::utc_text(std::time(nullptr)),
                     printable(io::redact(event.text)));
}

std::string in_one_line(const engine::Summary& summary, engine::Options options) {
  options.quiet = false;
  std::string text = describe(summary, options);
  if (text.ends_with('\n')) text.pop_back();
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string describe(const engine::Step& step) {
  constexpr std::array verbs{"read", "write", "copy", "unpack", "compare", "backup", "delete"};
  const bool has_size = step.action != engine::Step::Action::write;
  return printable(fmt::format("{:<7} {:>9}  {}{}{}",
                               verbs.at(static_cast<std::size_t>(step.action)),
                               has_size ? byte_size(static_cast<double>(step.bytes)) : "",
                               step.path, step.target.empty() ? "" : " -> ", step.target)) +
         '\n';
}

}  // namespace sluice::cli
