#include "engine/state/reject_spool.h"

#include <fcntl.h>

#include <cstring>
#include <iterator>

#include <fmt/format.h>

#include "io/http/url.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

constexpr std::size_t buffer_bytes = 32 << 10;

// What follows the file and the line number in a line of rejects.jsonl.
std::string describe_reject(std::string_view cause, std::string_view raw) {
  std::string text = R"(,"cause":)";
  parse::append_json_string(text, cause);
  text += R"(,"raw":)";
  parse::append_json_string(text, raw);
  // JSON cannot hold bytes that are not UTF-8, and they must not be lost.
  if (!parse::is_utf8(raw)) text += R"(,"raw_base64":")" + io::http::base64_encode(raw) + '"';
  text += "}\n";
  return text;
}

}  // namespace

void RejectSpool::add(std::uint64_t line, std::string_view cause, std::string_view raw) {
  const std::string text = describe_reject(cause, raw);
  const Header header{line, text.size()};
  const std::string_view header_bytes(reinterpret_cast<const char*>(&header), sizeof header);
  if (memory_.size() + text.size() <= buffer_bytes) {
    memory_.append(header_bytes).append(text);
    return;
  }
  if (!spill_.is_open()) {
    const std::filesystem::path path = area_->new_path();
    spill_ = io::File(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    std::filesystem::remove(path);
  }
  const std::string before = memory_ + std::string(header_bytes);
  spill_.write(before, text, spilled_bytes_);
  spilled_bytes_ += before.size() + text.size();
  memory_.clear();
}

void RejectSpool::set_origin(std::string file, std::uint64_t lines_above) {
  file_ = std::move(file);
  lines_above_ = lines_above;
}

std::uint64_t RejectSpool::copy_to(const io::File& rejects, std::uint64_t offset) const {
  std::string prefix = R"({"file":)";
  parse::append_json_string(prefix, file_);
  std::string out;
  const auto flush = [&] {
    rejects.write(out, {}, offset);
    offset += out.size();
    out.clear();
  };

  std::uint64_t position = 0;
  while (position < spilled_bytes_ + memory_.size()) {
    Header header{};
    read(position, {reinterpret_cast<char*>(&header), sizeof header});
    position += sizeof header;
    fmt::format_to(std::back_inserter(out), R"({},"line":{})", prefix, lines_above_ + header.line);
    for (const std::uint64_t end = position + header.size; position < end;) {
      const std::size_t count = std::min<std::uint64_t>(end - position, buffer_bytes);
      out.resize(out.size() + count);
      read(position, std::span(out).last(count));
      position += count;
      if (out.size() >= buffer_bytes) flush();
    }
  }
  flush();
  return offset;
}

// No row lies partly in the file and partly in memory.
void RejectSpool::read(std::uint64_t position, std::span<char> into) const {
  if (position < spilled_bytes_) {
    spill_.read_at(position, into);
  } else {
    memory_.copy(into.data(), into.size(), position - spilled_bytes_);
  }
}

}  // namespace sluice::engine
