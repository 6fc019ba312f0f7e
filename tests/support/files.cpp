#include "tests/support/files.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

namespace sluice::test {

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "sluice-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("no temporary directory");
  path_ = fs::canonical(pattern);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path source_root() {
  return SLUICE_SOURCE;
}

void write_file(const fs::path& path, std::string_view bytes) {
  static const auto start = fs::file_time_type::clock::now();
  static std::atomic<int> writes = 0;
  fs::create_directories(path.parent_path());
  // A marker's name, so that a listing made at this moment passes over it.
  const fs::path unfinished = path.parent_path() / "unfinished.crc";
  if (!(std::ofstream(unfinished, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path.string());
  }
  fs::last_write_time(unfinished, start + std::chrono::milliseconds(++writes));
  fs::rename(unfinished, path);
}

std::string read_file(const fs::path& path) {
  const std::ifstream input(path, std::ios::binary);
  if (!input) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << input.rdbuf();
  return text.str();
}

Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) throw std::runtime_error("the last line is cut short");
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return lines;
}

Lines sorted(Lines lines) {
  std::sort(lines.begin(), lines.end());
  return lines;
}

Lines read_parts(const fs::path& folder) {
  std::set<fs::path> parts;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename() != "_sluice") parts.insert(entry.path());
  }
  Lines lines;
  for (const fs::path& part : parts) {
    for (std::string& line : split_lines(read_file(part))) lines.push_back(std::move(line));
  }
  return lines;
}

Table numbered_table(std::size_t first, std::size_t rows) {
  constexpr std::array<std::pair<const char*, const char*>, 5> notes{{
      {"plain", "plain"},
      {"\"two\nlines\"", R"(two\nlines)"},
      {"5\" pipe", R"(5\" pipe)"},
      {R"("a ""b"", c")", R"(a \"b\", c)"},
      {"Tromsø", "Tromsø"},
  }};
  Table table{"id,note,end\n", {}};
  for (std::size_t id = first; id < first + rows; ++id) {
    const auto& [cell, text] = notes[id % notes.size()];
    table.csv += std::to_string(id) + ',' + cell + ",x\n";
    table.records.push_back(R"({"id":")" + std::to_string(id) + R"(","note":")" + text +
                            R"(","end":"x"})");
  }
  return table;
}

}  // namespace sluice::test
