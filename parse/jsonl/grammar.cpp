#include "parse/jsonl/grammar.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>

namespace sluice::parse::jsonl {
namespace {

constexpr std::size_t unicode_escape_bytes = 6;

// A table, because some writers escape every character that is not ASCII.
constexpr auto hex_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(16);
  for (std::uint8_t value = 0; value < 16; ++value) {
    values[static_cast<unsigned char>("0123456789abcdef"[value])] = value;
    values[static_cast<unsigned char>("0123456789ABCDEF"[value])] = value;
  }
  return values;
}();

std::optional<unsigned> code_unit(std::string_view text) {
  if (text.size() < unicode_escape_bytes || !text.starts_with("\\u")) return std::nullopt;
  unsigned unit = 0;
  unsigned faults = 0;
  for (const char digit : text.substr(2, 4)) {
    const unsigned value = hex_values[static_cast<unsigned char>(digit)];
    unit = (unit << 4) | value;
    faults |= value;
  }
  return faults < 16 ? std::optional(unit) : std::nullopt;
}

class Validator {
 public:
  explicit Validator(std::string_view text) : text_(text) {}

  std::optional<SyntaxFault> run() {
    while (value() && close_containers() && depth_ > 0) {
      if (!take(',')) {
        fail(in_object() ? "expected , or }" : "expected , or ]");
        break;
      }
      if (in_object() && !key()) break;
    }
    return fault_;
  }

 private:
  // Opens containers until it has read a value that holds no other.
  bool value() {
    while (true) {
      const bool object = take('{');
      if (!object && !take('[')) break;
      if (depth_ == max_depth) return fail("nested more than 1024 deep");
      if (take(object ? '}' : ']')) return true;
      is_object_[depth_++] = object;
      if (object && !key()) return false;
    }
    if (take('"')) return rest_of_string();
    const std::size_t length = scalar_length(text_.substr(offset_));
    offset_ += length;
    return length > 0 || fail("expected a value");
  }

  bool close_containers() {
    while (depth_ > 0 && take(in_object() ? '}' : ']')) --depth_;
    skip_space();
    return depth_ > 0 || offset_ == text_.size() || fail("text follows the value");
  }

  bool key() {
    if (!take('"')) return fail("expected a key in double quotes");
    return rest_of_string() && (take(':') || fail("expected : after the key"));
  }

  bool rest_of_string() {
    while (offset_ < text_.size()) {
      const char byte = text_[offset_];
      if (static_cast<unsigned char>(byte) < 0x20) return fail("control character in a string");
      const std::size_t length = byte == '\\' ? escape_length(text_.substr(offset_)) : 1;
      if (length == 0) return fail("bad escape, or half of a surrogate pair");
      offset_ += length;
      if (byte == '"') return true;
    }
    return fail("a string is never closed");
  }

  bool take(char wanted) {
    skip_space();
    if (offset_ == text_.size() || text_[offset_] != wanted) return false;
    ++offset_;
    return true;
  }

  void skip_space() {
    while (offset_ < text_.size() && (text_[offset_] == ' ' || text_[offset_] == '\t' ||
                                      text_[offset_] == '\r' || text_[offset_] == '\n')) {
      ++offset_;
    }
  }

  bool in_object() const { return is_object_[depth_ - 1]; }

  bool fail(std::string_view what) {
    fault_ = SyntaxFault{offset_, what};
    return false;
  }

  std::string_view text_;
  std::size_t offset_ = 0;
  std::bitset<max_depth> is_object_;
  std::size_t depth_ = 0;
  std::optional<SyntaxFault> fault_;
};

}  // namespace

std::optional<SyntaxFault> find_syntax_fault(std::string_view text) {
  return Validator(text).run();
}

std::size_t any_escape_length(std::string_view text) {
  if (text.size() < 2) return 0;
  if (text[1] != 'u') {
    constexpr std::string_view simple = R"("n\/tbfr)";
    return std::find(simple.begin(), simple.end(), text[1]) != simple.end() ? 2 : 0;
  }
  const auto unit = code_unit(text);
  if (!unit || (*unit & 0xfc00) == 0xdc00) return 0;
  if ((*unit & 0xfc00) != 0xd800) return unicode_escape_bytes;
  const auto low = code_unit(text.substr(unicode_escape_bytes));
  return low && (*low & 0xfc00) == 0xdc00 ? 2 * unicode_escape_bytes : 0;
}

std::size_t scalar_length(std::string_view text) {
  for (const std::string_view literal : {"true", "false", "null"}) {
    if (text.starts_with(literal)) return literal.size();
  }
  std::size_t offset = 0;
  const auto take = [&](char first, char second) {
    const bool found = offset < text.size() && (text[offset] == first || text[offset] == second);
    offset += found ? 1 : 0;
    return found;
  };
  const auto take_digits = [&] {
    const std::size_t begin = offset;
    while (offset < text.size() && text[offset] >= '0' && text[offset] <= '9') ++offset;
    return offset > begin;
  };

  take('-', '-');
  if (!take('0', '0') && !take_digits()) return 0;
  if (take('.', '.') && !take_digits()) return 0;
  if (take('e', 'E')) {
    take('+', '-');
    if (!take_digits()) return 0;
  }
  return offset;
}

std::size_t value_length(std::string_view text) {
  if (!text.starts_with('"')) return scalar_length(text);
  std::size_t offset = 1;
  while (text[offset] != '"') offset += text[offset] == '\\' ? 2 : 1;
  return offset + 1;
}

}  // namespace sluice::parse::jsonl
