#include "engine/state/reject_spool.h"

#include <algorithm>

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

void RejectSpool::add(std::string_view file, std::uint64_t line, std::string_view cause,
                      std::string_view raw) {
  std::string text = R"({"file":)";
  parse::append_json_string(text, file);
  text += R"(,"line":)";
  const std::size_t before_line = text.size();
  text += describe_reject(cause, raw);
  const Header header{line, before_line, text.size() - before_line};
  const std::string_view header_bytes(reinterpret_cast<const char*>(&header), sizeof header);
  if (memory_.size() + text.size() <= buffer_bytes) {
    memory_.append(header_bytes).append(text);
    return;
  }
  if (!spill_.is_open()) spill_ = io::File::temporary(area_->directory());
  const std::string before = memory_ + std::string(header_bytes);
  spill_.write(before, text, spilled_bytes_);
  spilled_bytes_ += before.size() + text.size();
  memory_.clear();
}

void RejectSpool::roll_back_to(std::uint64_t size) {
  spilled_bytes_ = std::min(spilled_bytes_, size);
  memory_.resize(size - spilled_bytes_);
}

std::uint64_t RejectSpool::copy_to(const io::File& rejects, std::uint64_t offset) const {
  std::string out;
  const auto flush = [&] {
    rejects.write(out, {}, offset);
    offset += out.size();
    out.clear();
  };
  std::uint64_t position = 0;
  const auto copy = [&](std::uint64_t bytes) {
    for (const std::uint64_t end = position + bytes; position < end;) {
      const std::size_t count = std::min<std::uint64_t>(end - position, buffer_bytes);
      out.resize(out.size() + count);
      read(position, std::span(out).last(count));
      position += count;
      if (out.size() >= buffer_bytes) flush();
    }
  };

  while (position < size()) {
    Header header{};
    read(position, {reinterpret_cast<char*>(&header), sizeof header});
    position += sizeof header;
    copy(header.bytes_before_line);
    out += std::to_string(lines_above_ + header.line);
    copy(header.bytes_after_line);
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
