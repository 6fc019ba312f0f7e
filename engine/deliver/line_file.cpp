#include "engine/deliver/line_file.h"

#include <fcntl.h>

#include "io/local/file.h"

namespace sluice::engine {

void write_line_file(const std::filesystem::path& path, std::string_view line) {
  const std::filesystem::path unfinished = path.native() + std::string(unfinished_suffix);
  const io::File file(unfinished, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  file.write(line, "\n");
  file.sync();
  std::filesystem::rename(unfinished, path);
}

std::string read_line_file(const std::filesystem::path& path) {
  const io::File file(path, O_RDONLY);
  std::string line(file.size(), '\0');
  line.resize(file.read_at(0, line));
  line.resize(line.find_last_not_of("\r\n") + 1);
  return line;
}

}  // namespace sluice::engine
