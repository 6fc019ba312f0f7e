#include "parse/json/values.h"

#include <algorithm>
#include <array>
#include <bit>

#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"
#include "parse/jsonl/kernel.h"

namespace sluice::parse::json {
namespace {

// The bytes that white space may be taken from beside, without joining two tokens into one.
constexpr auto stands_alone = [] {
  std::array<bool, 256> table{};
  for (const char byte : std::string_view("{}[],:\""))
    table[static_cast<unsigned char>(byte)] = true;
  return table;
}();

}  // namespace

void Values::add(std::string_view text, std::span<const Block> blocks,
                 std::span<const std::uint32_t> ends, Position start) {
  const auto offset = static_cast<std::uint32_t>(text_.size());
  const std::size_t block_count = ends.back() / Block::bytes + 1;
  runs_.push_back({offset, start});
  text_.append(text.substr(0, ends.back()));
  text_.append({std::array<char, Block::bytes>().data(), block_count * Block::bytes - ends.back()});
  for (std::size_t index = 0; index < block_count; ++index) {
    spaces_.push_back(index < blocks.size() ? blocks[index].spaces : 0);
  }
  std::uint32_t begin = offset;
  for (const std::uint32_t end : ends) {
    spans_.push_back({begin, offset + end});
    begin = offset + end + 1;
  }
}

// Compact values are lines of JSON, which that format's kernel checks a window at a time.
bool Values::read(Batch& batch) {
  while (next_ < spans_.size()) {
    char* const window = batch.text_tail();
    const std::size_t first = next_;
    std::size_t size = 0;
    bool is_plain = true;
    for (; next_ < spans_.size(); ++next_) {
      const std::size_t most = spans_[next_].end - spans_[next_].begin + 1;
      if (!batch.has_room(most) || (size > 0 && size + most > jsonl::max_window_bytes)) break;
      char* const out = write_compact(window + size, spans_[next_], is_plain);
      *out = '\n';
      const std::size_t length = static_cast<std::size_t>(out + 1 - window) - size;
      if (batch.tracks_origins()) batch.set_line(count_lines_to(spans_[next_]));
      batch.commit_record(length);
      size += length;
    }
    if (next_ == first) return false;

    if (is_plain && kernel_ == Kernel::vector && size <= jsonl::max_window_bytes) {
      const auto lines = jsonl::find_valid_lines({window, size});
      if (lines && lines->size() == next_ - first) continue;
    }
    require_valid(std::span(spans_).subspan(first, next_ - first));
  }
  return true;
}

// Clears `is_plain` if the result could be valid where the value as written is not.
char* Values::write_compact(char* out, Span span, bool& is_plain) const {
  char* const start = out;
  const char* const text = text_.data();
  bool has_gap = false;
  for (std::size_t at = span.begin; at < span.end;) {
    const std::size_t limit =
        std::min<std::size_t>(Block::bytes - at % Block::bytes, span.end - at);
    const std::uint64_t spaces = spaces_[at / Block::bytes] >> (at % Block::bytes);
    const std::size_t kept = std::min<std::size_t>(std::countr_zero(spaces), limit);
    if (kept > 0) {
      if (has_gap && out != start && !stands_alone[static_cast<unsigned char>(out[-1])] &&
          !stands_alone[static_cast<unsigned char>(text[at])]) {
        is_plain = false;
      }
      std::memcpy(out, text + at, Block::bytes);
      out += kept;
    }
    has_gap = kept < limit;
    at += kept + (has_gap ? std::countr_one(spaces >> kept) : 0);
  }
  if (out == start) is_plain = false;
  return out;
}

void Values::require_valid(std::span<const Span> spans) const {
  for (const Span span : spans) {
    const std::string_view value = text_.view().substr(span.begin, span.end - span.begin);
    if (jsonl::find_syntax_fault(value) || !is_utf8(value)) require_value(position_of(span), value);
  }
}

Position Values::position_of(Span span) const {
  const Run& run = *--std::ranges::upper_bound(runs_, span.begin, {}, &Run::offset);
  const Run& from = counted_.offset > run.offset && counted_.offset <= span.begin ? counted_ : run;
  return from.start.after(text_.view().substr(from.offset, span.begin - from.offset));
}

// The line of the value itself, below any white space that its span starts with.
std::uint64_t Values::count_lines_to(Span span) {
  const std::string_view value = text_.view().substr(span.begin, span.end - span.begin);
  counted_ = {span.begin, position_of(span)};
  return counted_.start.after(value.substr(0, value.find_first_not_of(" \t\r\n"))).line;
}

}  // namespace sluice::parse::json
