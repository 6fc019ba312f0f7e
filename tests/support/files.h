#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::test {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

// A temporary directory that goes with the object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  fs::path operator/(std::string_view name) const { return path_ / name; }

 private:
  fs::path path_;
};

fs::path source_root();

// Creates missing directories. The file appears whole, and with a time that no earlier one had.
void write_file(const fs::path& path, std::string_view bytes);
std::string read_file(const fs::path& path);

Lines split_lines(std::string_view text);
Lines sorted(Lines lines);

// Every line of a folder's parts, taken by name.
Lines read_parts(const fs::path& folder);

// Rows numbered from `first`, with quoted line breaks and stray quotes, and their records.
struct Table {
  std::string csv;
  Lines records;
};
Table numbered_table(std::size_t first, std::size_t rows);

}  // namespace sluice::test
