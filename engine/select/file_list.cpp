#include "engine/select/file_list.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <stdexcept>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "io/error.h"
#include "parse/encoding.h"
#include "parse/format_error.h"

namespace sluice::engine {
namespace {

constexpr std::size_t max_list_bytes = 64 << 20;
constexpr auto npos = std::string_view::npos;

std::string read_bytes(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> block{}; file;) {
    file.read(block.data(), block.size());
    const auto count = static_cast<std::size_t>(file.gcount());
    if (bytes.size() + count > max_list_bytes)
      throw std::invalid_argument("it is larger than 64 MiB; split it");
    bytes.append(block.data(), count);
  }
  if (!file.eof())
    throw std::invalid_argument("cannot read it: " + std::generic_category().message(errno));
  return bytes;
}

// As UTF-8, if a byte-order mark says that it is anything else.
std::string read_text(const std::string& path) {
  const std::string bytes = read_bytes(path);
  const parse::Text decoded =
      parse::open_text(std::make_unique<parse::Lookahead>(parse::source_of(bytes)), {});
  std::string text;
  text.reserve(bytes.size());
  std::array<char, 1 << 16> block{};
  for (parse::Pulled pulled; !pulled.ended;) {
    pulled = decoded.input->read(block);
    text.append(block.data(), pulled.size);
  }
  return text;
}

// The path on a line. Quotes, as a spreadsheet writes them, keep what is in them as it is.
std::string written_path(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  if (line == "#" || line.starts_with("# ")) return {};
  if (line.size() >= 2 && line.front() == '"' && line.back() == '"')
    return boost::algorithm::replace_all_copy(std::string(line.substr(1, line.size() - 2)), "\"\"",
                                              "\"");
  std::string path(line);
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string relative_path(std::string_view written, const std::string& shown_base) {
  if (written.starts_with(shown_base)) {
    written.remove_prefix(shown_base.size());
  } else if (written.starts_with('/') || written.find("://") != npos) {
    throw std::invalid_argument("is not in the source; write each path relative to " + shown_base);
  }
  std::string path;
  for (std::size_t begin = 0, end = 0; begin < written.size(); begin = end + 1) {
    end = std::min(written.find('/', begin), written.size());
    const std::string_view name = written.substr(begin, end - begin);
    if (name == "..")
      throw std::invalid_argument("may not have .. in it; name a source further up");
    if (!name.empty() && name != ".") path.append(path.empty() ? "" : "/").append(name);
  }
  if (path.empty() || written.ends_with('/'))
    throw std::invalid_argument("is a directory; list only files");
  return path;
}

}  // namespace

FileList::FileList(const std::string& file, const io::Store& store, const std::string& base) {
  const auto refusal = [&](std::string_view fault) {
    return io::UsageError(io::redact(fmt::format("--files-from {}: {}", file, fault)));
  };
  std::string text;
  try {
    text = read_text(file);
  } catch (const std::invalid_argument& fault) {
    throw refusal(fault.what());
  } catch (const parse::FormatError& fault) {
    throw refusal(fault.what());
  }
  // Zero bytes part the paths that `find -print0` writes, and every other byte is a name's.
  const auto zeros = static_cast<std::size_t>(std::ranges::count(text, '\0'));
  if (zeros >= text.size() / 3 && zeros > 0 && text.find('\n') != npos)
    throw refusal("it looks like UTF-16 with no byte-order mark; save it as UTF-8");
  const std::string_view separators = zeros > 0 ? std::string_view("\0", 1) : "\r\n";

  const std::string shown_base = store.display_name(base);
  paths_.reserve(text.size() + 1);
  for (std::size_t begin = 0, end = 0, line = 1; begin < text.size(); begin = end + 1, ++line) {
    end = std::min(text.find_first_of(separators, begin), text.size());
    const std::string_view entry = std::string_view(text).substr(begin, end - begin);
    const std::string written = zeros > 0 ? std::string(entry) : written_path(entry);
    if (text.compare(end, 2, "\r\n") == 0) ++end;
    if (written.empty()) continue;
    starts_.push_back(static_cast<std::uint32_t>(paths_.size()));
    try {
      paths_.append(relative_path(written, shown_base)).push_back('\0');
    } catch (const std::invalid_argument& fault) {
      throw refusal(fmt::format("line {}: '{:.200}' {}", line, written, fault.what()));
    }
  }
  const auto path_at = [&](std::uint32_t start) { return std::string_view(&paths_[start]); };
  std::ranges::sort(starts_, {}, path_at);
  starts_.erase(std::ranges::unique(starts_, {}, path_at).begin(), starts_.end());
}

}  // namespace sluice::engine
