#include "engine/state/reject_spool.h"

#include <algorithm>

#include "io/http/url.h"
#include "parse/json_text.h"
#include "pipeline/tags.h"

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
  return text;
}

}  // namespace

void RejectSpool::add(const Row& row) {
  Header header{row.origin.line, row.trace_key.empty() ? row.origin.number : 0, 0, 0, 0};
  std::string text = R"({"file":)" + parse::json_string(row.file) + R"(,"line":)";
  header.bytes_before_line = text.size();
  text += describe_reject(row.cause, row.raw) + R"(,"trace_key":)";
  parse::append_json_string(
      text, row.trace_key.empty() ? std::string(row.file) + pipeline::number_mark : row.trace_key);
  header.bytes_before_number = text.size() - 1;
  text += R"(,"data_uri":)" + parse::json_string(row.data_uri.empty() ? row.file : row.data_uri);
  text += "}\n";
  header.bytes = text.size();
  append({reinterpret_cast<const char*>(&header), sizeof header}, text);
}

void RejectSpool::add_all(const RejectSpool& other) {
  std::string piece;
  for (std::uint64_t position = 0; position < other.size(); position += piece.size()) {
    piece.resize(std::min<std::uint64_t>(buffer_bytes, other.size() - position));
    other.read(position, piece);
    append({}, piece);
  }
}

void RejectSpool::append(std::string_view first, std::string_view second) {
  if (memory_.size() + second.size() <= buffer_bytes) {
    memory_.append(first).append(second);
    return;
  }
  if (!spill_.is_open()) spill_ = io::File::temporary(area_->directory());
  const std::string before = memory_ + std::string(first);
  spill_.write(before, second, spilled_bytes_);
  spilled_bytes_ += before.size() + second.size();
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
    out += std::to_string(above_.line + header.line);
    copy(header.bytes_before_number - header.bytes_before_line);
    if (header.number > 0) out += std::to_string(above_.number + header.number);
    copy(header.bytes - header.bytes_before_number);
  }
  flush();
  return offset;
}

void RejectSpool::read(std::uint64_t position, std::span<char> into) const {
  const std::size_t spilled = position < spilled_bytes_
                                  ? std::min<std::uint64_t>(into.size(), spilled_bytes_ - position)
                                  : 0;
  if (spilled > 0) spill_.read_at(position, into.first(spilled));
  if (spilled < into.size())
    memory_.copy(&into[spilled], into.size() - spilled, position + spilled - spilled_bytes_);
}

}  // namespace sluice::engine
