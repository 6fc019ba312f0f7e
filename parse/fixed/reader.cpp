#include "parse/fixed/reader.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "parse/format_error.h"
#include "parse/lines.h"

namespace sluice::parse::fixed {
namespace {

constexpr std::size_t max_character_bytes = 4;
// Spaces, and the Ctrl-Z that old programs end a file with.
constexpr std::string_view filler = " \t\x1a\r\n";

constexpr bool starts_character(char byte) {
  return (byte & 0xc0) != 0x80;
}

// `text` must be followed by `padding`.
bool is_ascii(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at += sizeof(InlineBytes)) {
    const std::size_t plain = unmarked_prefix(load_inline(text.data() + at) >= 0x80);
    if (plain < sizeof(InlineBytes)) return at + plain >= text.size();
  }
  return true;
}

// The bytes that the first `count` characters take; more than there are if `text` has fewer.
std::size_t prefix_bytes(std::string_view text, std::size_t count) {
  if (is_ascii(text.substr(0, count + 1))) return count;
  std::size_t at = 0;
  for (; at < text.size() && (count > 0 || !starts_character(text[at])); ++at) {
    count -= starts_character(text[at]) ? 1 : 0;
  }
  return at + count;
}

std::string unknown_type(const Layout& layout, std::string_view code) {
  std::vector<std::string_view> known;
  known.reserve(layout.types.size());
  for (const auto& [name, type] : layout.types) known.push_back(name);
  return fmt::format("the record type '{}' is not in the layout, which has {}; add it there", code,
                     fmt::join(known, ", "));
}

std::size_t longest_record(const Layout& layout) {
  std::size_t longest = layout.type_field.end();
  for (const auto& [code, type] : layout.types) longest = std::max(longest, type.length);
  return longest;
}

class LineBreaker final : public ByteSource {
 public:
  LineBreaker(std::unique_ptr<Lookahead> input, std::shared_ptr<const Layout> layout)
      : input_(std::move(input)),
        layout_(std::move(layout)),
        sight_bytes_(max_character_bytes * longest_record(*layout_) + 1) {}

  Pulled read(std::span<char> into) override {
    std::size_t size = 0;
    while (size < into.size()) {
      const auto available = input_->peek(left_ > 0 ? left_ - 1 : sight_bytes_);
      if (!available) break;
      if (left_ == 0) {
        const std::string_view sight = available->substr(0, sight_bytes_);
        if (sight.size() < sight_bytes_ && sight.find_first_not_of(filler) == std::string::npos) {
          return {size, true};
        }
        left_ = record_bytes(sight) + 1;
      }
      const std::size_t count =
          available->copy(&into[size], std::min(into.size() - size, left_ - 1));
      input_->skip(count);
      size += count;
      left_ -= count;
      if (left_ == 1 && size < into.size()) {
        into[size++] = '\n';
        left_ = 0;
      }
    }
    return {size, false};
  }

  std::size_t retained_bytes() const override { return input_->retained_bytes(); }

 private:
  std::size_t record_bytes(std::string_view sight) {
    ++records_;
    std::size_t length = layout_->record_length.value_or(0);
    if (length == 0) {
      const std::size_t begin =
          std::min(prefix_bytes(sight, layout_->type_field.start), sight.size());
      const std::string_view code =
          trimmed(sight.substr(begin, prefix_bytes(sight, layout_->type_field.end()) - begin));
      const auto type = layout_->types.find(code);
      if (type == layout_->types.end()) fail(unknown_type(*layout_, code));
      length = type->second.length;
    }
    const std::size_t bytes = prefix_bytes(sight, length);
    if (bytes > sight.size() || find_line_break(sight.substr(0, bytes), 0) < bytes) {
      fail(
          fmt::format("it ends before its {} characters; check that the file is complete, the "
                      "layout's recordLength, and --encoding",
                      length));
    }
    return bytes;
  }

  [[noreturn]] void fail(std::string_view fault) const {
    throw FormatError(fmt::format("record {} of a file without line breaks: {}", records_, fault));
  }

  std::unique_ptr<Lookahead> input_;
  std::shared_ptr<const Layout> layout_;
  std::size_t sight_bytes_;
  std::size_t left_ = 0;  // Of the current record, and its line feed.
  std::uint64_t records_ = 0;
};

}  // namespace

// A line that is sliced by characters.
class Reader::Line {
 public:
  void assign(std::string_view text) {
    text_ = text;
    offsets_.clear();
    if (is_ascii(text)) return;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (starts_character(text[at])) offsets_.push_back(static_cast<std::uint32_t>(at));
    }
    offsets_.push_back(static_cast<std::uint32_t>(text.size()));
  }

  std::string_view text() const { return text_; }
  bool may_be_bad_utf8() const { return !offsets_.empty(); }
  std::size_t characters() const { return offsets_.empty() ? text_.size() : offsets_.size() - 1; }

  // Without the spaces around it.
  std::string_view value(Slice slice) const {
    const char* begin = text_.data() + offset(slice.start);
    const char* end = text_.data() + offset(slice.end());
    for (std::size_t spaces = sizeof(InlineBytes); spaces == sizeof(InlineBytes) && begin < end;) {
      spaces = unmarked_prefix(load_inline(begin) != ' ');
      begin = std::min(begin + spaces, end);
    }
    while (end - begin >= 4 && std::memcmp(end - 4, "    ", 4) == 0) end -= 4;
    while (end > begin && end[-1] == ' ') --end;
    return {begin, end};
  }

 private:
  std::size_t offset(std::size_t character) const {
    const std::size_t index = std::min(character, characters());
    return offsets_.empty() ? index : offsets_[index];
  }

  std::string_view text_;
  std::vector<std::uint32_t> offsets_;  // Empty if each character is a byte.
};

Reader::Reader(std::shared_ptr<const Layout> layout) : layout_(std::move(layout)) {
  for (const auto& [code, type] : layout_->types) {
    std::size_t characters = 0;
    for (const Slice& field : type.fields) characters += field.length;
    max_json_bytes_ = std::max(max_json_bytes_, type.shape.capacity_for(characters));
  }
}

std::size_t Reader::read(std::string_view text, bool at_end, Batch& batch) const {
  Line line;
  std::size_t begin = 0;
  while (begin < text.size() && batch.has_room(max_json_bytes_)) {
    const std::size_t end = find_line_break(text, begin);
    const bool may_go_on = end == text.size() || (end + 1 == text.size() && text[end] == '\r');
    if (may_go_on && !at_end) break;
    line.assign(text.substr(begin, end - begin));
    read_line(line, batch);
    batch.count_lines(1);
    begin = std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size());
  }
  return begin;
}

void Reader::read_line(const Line& line, Batch& batch) const {
  if (line.text().find_first_not_of(filler) == std::string_view::npos) {
    return batch.count_blank_lines();
  }
  if (auto fault = line.may_be_bad_utf8() ? utf8_fault(line.text()) : std::nullopt) {
    return batch.reject(std::move(*fault), line.text());
  }
  const std::string_view code = line.value(layout_->type_field);
  const auto found = layout_->types.find(code);
  if (found == layout_->types.end()) return batch.reject(unknown_type(*layout_, code), line.text());
  const RecordType& type = found->second;
  if (layout_->record_length && line.characters() > type.length) {
    return batch.reject(fmt::format("the line has {} characters, not {}; look for a value that is "
                                    "too long, or check the layout's recordLength",
                                    line.characters(), type.length),
                        line.text());
  }

  char* const begin = batch.text_tail();
  char* out = begin;
  for (std::size_t index = 0; index < type.fields.size(); ++index) {
    out = write_padded(out, type.shape.prefixes()[index]);
    out = write_escaped(out, line.value(type.fields[index]));
  }
  out = std::ranges::copy(table::RecordShape::suffix, out).out;
  batch.commit_record(static_cast<std::size_t>(out - begin));
}

std::optional<std::size_t> Reader::find_end(std::string_view text, ScanState& state) const {
  constexpr std::uint8_t after_return = 1;
  if (text.empty()) return std::nullopt;
  if (std::exchange(state.phase, 0) == after_return) return text.front() == '\n' ? 1 : 0;
  if (const auto end = guess_end(text)) return end;
  if (text.back() == '\n') return text.size();
  if (text.back() == '\r') state.phase = after_return;
  return std::nullopt;
}

std::optional<std::size_t> Reader::guess_end(std::string_view text) const {
  return after_line_break(text, 0);
}

std::size_t Reader::capacity_for(std::size_t /*record_bytes*/) const {
  return max_json_bytes_;
}

std::string_view Reader::endless_record_hint() const {
  return "set \"lineBreaks\": false in the layout if the file has none";
}

// A single line that holds more than a record.
bool is_unbroken(const Layout& layout, std::string_view sample) {
  if (layout.has_line_breaks) return !*layout.has_line_breaks;
  const std::size_t end = find_line_break(sample, 0);
  if (sample.find_first_not_of(filler, end) != std::string_view::npos ||
      prefix_bytes(sample, longest_record(layout)) >= sample.find_last_not_of(filler) + 1) {
    return false;
  }
  if (sample.find("\xc2\x85") != std::string_view::npos) {
    throw FormatError(
        "the lines end in NL, as on a mainframe; add ,swaplfnl to the name of the --encoding, or "
        "set \"lineBreaks\": false in the layout");
  }
  if (!layout.record_length && layout.type_field.length == 0) {
    throw FormatError(
        "the file is one line that goes on past the last field, so it may be one record or "
        "several; "
        "give the layout a \"recordLength\", or set its \"lineBreaks\" to true or false");
  }
  return true;
}

std::unique_ptr<ByteSource> break_into_lines(std::unique_ptr<Lookahead> input,
                                             std::shared_ptr<const Layout> layout) {
  return std::make_unique<LineBreaker>(std::move(input), std::move(layout));
}

}  // namespace sluice::parse::fixed
