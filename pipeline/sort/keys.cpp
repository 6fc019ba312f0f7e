#include "pipeline/sort/keys.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/json_text.h"
#include "parse/values/number.h"
#include "parse/values/text.h"

namespace sluice::pipeline {
namespace {

using namespace parse::values;

constexpr char missing_byte = '\xff';
constexpr std::size_t max_fixed_bytes = 16;  // Of a date, and of all but a number's digits.

std::vector<std::string> paths_of(const KeySpec& spec) {
  std::vector<std::string> paths;
  paths.reserve(spec.fields.size());
  for (const SortField& field : spec.fields) paths.push_back(field.path);
  return paths;
}

// Seven bits to a byte, the highest first.
char* write_bits(char* out, std::uint64_t value, int bytes) {
  while (bytes-- > 0) *out++ = static_cast<char>(1 + (value >> 7 * bytes & 0x7f));
  return out;
}

// May change the padding too.
void invert(char* begin, const char* end) {
  for (; begin < end; begin += sizeof(parse::InlineBytes)) {
    const parse::InlineBytes bytes = ~parse::load_inline(begin);
    std::memcpy(begin, &bytes, sizeof bytes);
  }
}

// UTF-8 compares as its characters do, and has no byte above F4.
char* write_text(char* out, std::string_view json, std::string& scratch) {
  if (json.front() != '"') return parse::write_padded(out, json);
  const std::string_view inside = json.substr(1, json.size() - 2);
  if (!parse::has_escape(inside)) return parse::write_padded(out, inside);
  unescape(json, scratch);
  for (const char byte : scratch) {
    if (byte == 0 || byte == 1) *out++ = 1;
    *out++ = byte == 0 || byte == 1 ? static_cast<char>(byte + 1) : byte;
  }
  return out;
}

// The sign and the magnitude, in one byte if that is ordinary, and then the digits in pairs.
char* write_number(char* out, const Number& number) {
  constexpr int zero_byte = 0x80;
  constexpr std::int64_t ordinary = 40;
  const Number::Significant digits = number.significant();
  if (digits.size() == 0) {
    *out = static_cast<char>(zero_byte);
    return out + 1;
  }
  char* const begin = out;
  const std::int64_t clamped = std::clamp(digits.magnitude, -ordinary, ordinary);
  *out++ = static_cast<char>(zero_byte + 1 + ordinary + clamped);
  if (std::abs(clamped) == ordinary)
    out = write_bits(out, static_cast<std::uint64_t>(digits.magnitude + (1LL << 34)), 5);
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    const int second = at + 1 < digits.size() ? digits[at + 1] - '0' : 0;
    *out++ = static_cast<char>(2 + 10 * (digits[at] - '0') + second);
  }
  if (number.is_negative) {
    // Inverted, this puts -1 after -1.005.
    *out++ = 1;
    invert(begin, out);
  }
  return out;
}

char* write_instant(char* out, Instant instant) {
  out = write_bits(out, static_cast<std::uint64_t>(instant.seconds + (1LL << 40)), 6);
  return instant.nanoseconds == 0 ? out : write_bits(out, instant.nanoseconds, 5);
}

// Writes nothing for text of nothing but spaces. Returns what is wrong with the value, if anything.
std::string_view write_typed(char*& out, std::string_view text, SortField::Kind kind,
                             DateOrder order) {
  if (without_spaces(text).empty()) return {};
  if (kind == SortField::Kind::date) {
    const ParsedInstant parsed = parse_instant(text, order);
    out = write_instant(out, parsed.instant);
    return parsed.fault;
  }
  const std::optional<Number> number = parse_number(text);
  if (!number) return why_no_number(text);
  out = write_number(out, *number);
  return {};
}

}  // namespace

void KeySpec::enlist(Census& census) const {
  for (const SortField& field : fields) census.add(field.option, field.path);
}

KeyMaker::KeyMaker(const KeySpec& spec, Census& census)
    : spec_(spec), finder_(paths_of(spec), census, 0) {}

std::string KeyMaker::append_key(std::string_view record, parse::PaddedBuffer& out) {
  values_ = finder_.find(record);
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const SortField& field = spec_.fields[index];
    const std::string_view json = values_[index];
    char* const begin = out.room_for(json.size() + max_fixed_bytes);
    char* end = begin;
    if (!is_missing(json)) {
      if (field.kind == SortField::Kind::text) {
        end = write_text(begin, json, scratch_);
      } else if (const std::string_view fault =
                     write_typed(end, text_of(json, scratch_), field.kind, spec_.date_order);
                 !fault.empty()) {
        return fmt::format("the record cannot be sorted by {}: {} {}",
                           parse::json_string(field.path), excerpt_of(json), fault);
      }
    }
    if (end == begin) {
      *end++ = missing_byte;
    } else {
      if (field.is_descending) invert(begin, end);
      *end++ = field.is_descending ? '\xff' : '\0';
    }
    out.end_at(end);
  }
  return {};
}

bool KeyMaker::lacks_a_value() const {
  return std::ranges::any_of(values_, is_missing);
}

std::string KeyMaker::describe() const {
  std::string text;
  for (std::size_t index = 0; index < values_.size(); ++index) {
    text += fmt::format("{}{}={}", index == 0 ? "" : ", ", spec_.fields[index].path,
                        values_[index].empty() ? "null" : excerpt_of(values_[index]));
  }
  return text;
}

std::string_view first_fields(std::string_view key, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < key.size(); ++end) {
    if (key[end] == '\0' || key[end] == '\xff') --count;
  }
  return key.substr(0, end);
}

}  // namespace sluice::pipeline
