#include "parse/values/column_type.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include "parse/calendar_text.h"
#include "parse/json_members.h"
#include "parse/json_text.h"
#include "parse/values/number.h"
#include "parse/values/text.h"

namespace sluice::parse::values {
namespace {

using Kind = ColumnType::Kind;
using Fault = std::string_view;

constexpr std::int32_t max_precision = 38;
constexpr std::int64_t day_seconds = 86'400;

// The first name of each kind is the one that messages use.
constexpr std::array<std::pair<std::string_view, Kind>, 18> kind_names{{
    {"text", Kind::text},
    {"string", Kind::text},
    {"varchar", Kind::text},
    {"int", Kind::integer},
    {"integer", Kind::integer},
    {"bigint", Kind::integer},
    {"long", Kind::integer},
    {"int64", Kind::integer},
    {"float", Kind::floating},
    {"double", Kind::floating},
    {"number", Kind::floating},
    {"decimal", Kind::decimal},
    {"numeric", Kind::decimal},
    {"bool", Kind::boolean},
    {"boolean", Kind::boolean},
    {"date", Kind::date},
    {"timestamp", Kind::timestamp},
    {"datetime", Kind::timestamp},
}};

char* copy(char* out, std::string_view text) {
  for (const char byte : text) *out++ = byte;
  return out;
}

// Plain digits, as most numbers are, need no more than a copy.
bool is_in_form(std::string_view text, std::size_t whole_digits, std::size_t scale) {
  const auto digits_at = [](const char* at) { return unmarked_prefix(load_inline(at) - '0' > 9); };
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::size_t point = digits_at(text.data());
  if (point == 0 || point > whole_digits || text.front() == '0') return false;
  if (scale == 0) return point == text.size();
  return point + 1 + scale == text.size() && text[point] == '.' &&
         digits_at(&text[point + 1]) == scale;
}

// Writes exactly `scale` digits after the point. Nothing is ever rounded.
Fault write_fixed(std::string_view text, std::int64_t whole_digits, std::int64_t scale,
                  char*& out) {
  const std::optional<Number> number = parse_number(text);
  if (!number) return why_no_number(text);
  const Number::Significant digits = number->significant();
  const auto count = static_cast<std::int64_t>(digits.size());
  if (digits.magnitude > whole_digits) return "is too large for the type";
  if (count - digits.magnitude > scale) {
    return scale == 0 ? "is not a whole number; try decimal(18,2) or float"
                      : "has more digits after the point than the type; raise its scale";
  }
  if (number->is_negative && count > 0) *out++ = '-';
  if (digits.magnitude <= 0) *out++ = '0';
  for (std::int64_t at = std::min<std::int64_t>(digits.magnitude, 0); at < digits.magnitude + scale;
       ++at) {
    if (at == digits.magnitude) *out++ = '.';
    *out++ = at >= 0 && at < count ? digits[static_cast<std::size_t>(at)] : '0';
  }
  return {};
}

Fault write_integer(std::string_view text, char*& out) {
  const char* const begin = out;
  const Fault fault = write_fixed(text, max_precision, 0, out);
  std::int64_t value = 0;
  if (fault.empty() && std::from_chars(begin, out, value).ec != std::errc())
    return "does not fit 64 bits; try decimal(38,0) or text";
  return fault;
}

Fault write_floating(std::string_view text, char*& out) {
  constexpr std::int64_t safe_magnitude = 300;
  const std::optional<Number> number = parse_number(text);
  if (!number) return why_no_number(text);
  const char* const begin = out;
  if (number->is_negative) *out++ = '-';
  out = copy(out, number->whole.empty() ? "0" : number->whole);
  if (!number->fraction.empty()) out = copy(copy(out, "."), number->fraction);
  if (number->exponent != 0) out = fmt::format_to(out, "e{}", number->exponent);
  double value = 0;
  if (std::abs(number->significant().magnitude) > safe_magnitude &&
      std::from_chars(begin, out, value).ec != std::errc()) {
    return "is out of the range of a double";
  }
  return {};
}

Fault write_boolean(std::string_view text, char*& out) {
  constexpr std::array<std::string_view, 10> words{"true", "false", "1", "0", "yes",
                                                   "no",   "t",     "f", "y", "n"};
  text = without_spaces(text);
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (!equals_in_any_case(text, words[index])) continue;
    out = copy(out, words[index % 2]);
    return {};
  }
  return "is not true, false, yes, no, 1 or 0";
}

Fault write_time(std::string_view text, const ColumnType& type, DateOrder order, char*& out) {
  const ParsedInstant parsed = parse_instant(text, order);
  if (!parsed.fault.empty()) return parsed.fault;
  const bool is_date = type.kind == Kind::date;
  const std::int64_t seconds = parsed.instant.seconds + (is_date ? parsed.offset_seconds : 0);
  const std::int64_t days = (seconds - (seconds < 0 ? day_seconds - 1 : 0)) / day_seconds;
  const auto nanoseconds =
      static_cast<std::uint64_t>(seconds - days * day_seconds) * 1'000'000'000 +
      parsed.instant.nanoseconds;
  if (is_date && nanoseconds != 0) return "has a time of day; try timestamp";
  if (!is_date && type.scale % 9 != 0 && nanoseconds % (type.scale == 3 ? 1'000'000 : 1'000) != 0)
    return "is more exact than the type; try timestamp(9)";
  // Nanoseconds since 1970 are stored in 64 bits.
  if (!is_date && type.scale == 9 && std::abs(seconds) >= 9'223'372'036)
    return "is outside the years 1678 to 2261, which timestamp(9) covers; try timestamp";

  *out++ = '"';
  const char* const date = out;
  out = write_date(out, days);
  if (!is_digit(*date)) return "is outside the years 0000 to 9999";
  if (!is_date) out = copy(write_time_of_day(copy(out, "T"), nanoseconds), "Z");
  *out++ = '"';
  return {};
}

// 2024-02-29T10:30:00Z
bool is_in_form(std::string_view text) {
  return text.size() == 20 && text[4] == '-' && text[7] == '-' && text[10] == 'T' &&
         text[13] == ':' && text[16] == ':' && text[17] < '6' && text.back() == 'Z' &&
         text.substr(11, 2) != "24" && parse_instant(text, DateOrder::unknown).fault.empty();
}

// The JSON of a value that is written as its type would write it; otherwise nothing.
std::string_view as_it_stands(std::string_view json, const ColumnType& type) {
  constexpr std::size_t safe_integer_digits = 18;
  const std::string_view text = json.front() == '"' ? json.substr(1, json.size() - 2) : json;
  if (type.kind == Kind::integer) return is_in_form(text, safe_integer_digits, 0) ? text : "";
  if (type.kind == Kind::timestamp) return type.scale < 9 && is_in_form(text) ? json : "";
  const auto scale = static_cast<std::size_t>(type.scale);
  return type.kind == Kind::decimal &&
                 is_in_form(text, static_cast<std::size_t>(type.precision) - scale, scale)
             ? text
             : "";
}

[[gnu::noinline]] Fault rewrite(std::string_view json, const ColumnType& type, DateOrder order,
                                PaddedBuffer& out) {
  if (type.kind == Kind::text) {
    out.append(json.front() == '"' || json.front() == 'n' ? json : json_string(json));
    return {};
  }
  std::string scratch;
  const std::string_view text = text_of(json, scratch);
  if (json.front() == 'n' || without_spaces(text).empty()) {
    out.append("null");
    return {};
  }

  char* end = out.room_for(text.size() + max_precision + max_date_bytes + max_time_bytes);
  Fault fault;
  switch (type.kind) {
    case Kind::integer:
      fault = write_integer(text, end);
      break;
    case Kind::floating:
      fault = write_floating(text, end);
      break;
    case Kind::decimal:
      fault = write_fixed(text, type.precision - type.scale, type.scale, end);
      break;
    case Kind::boolean:
      fault = write_boolean(text, end);
      break;
    default:
      fault = write_time(text, type, order, end);
  }
  out.end_at(end);
  return fault;
}

}  // namespace

std::optional<ColumnType> column_type_named(std::string_view name, std::int32_t timestamp_scale) {
  std::string plain = boost::algorithm::to_lower_copy(std::string(name));
  std::erase(plain, ' ');
  const std::string_view word = std::string_view(plain).substr(0, plain.find('('));
  const auto* const named =
      std::ranges::find(kind_names, word, &decltype(kind_names)::value_type::first);
  if (named == kind_names.end()) return std::nullopt;

  std::array<std::int32_t, 2> numbers{};
  std::size_t count = 0;
  const char* at = plain.data() + word.size();
  for (; count < numbers.size() && *at == (count == 0 ? '(' : ','); ++count) {
    const auto read = std::from_chars(at + 1, plain.data() + plain.size(), numbers[count]);
    if (read.ec != std::errc()) return std::nullopt;
    at = read.ptr;
  }
  if (std::string_view(at) != (count == 0 ? "" : ")")) return std::nullopt;

  const auto [first, second] = numbers;
  const Kind kind = named->second;
  if (kind == Kind::decimal) {
    if (first < 1 || first > max_precision || second < 0 || second > first) return std::nullopt;
    return ColumnType{kind, first, second};
  }
  if (kind == Kind::timestamp && count == 1 && (first == 3 || first == 6 || first == 9))
    return ColumnType{kind, 0, first};
  if (count > 0) return std::nullopt;
  return ColumnType{kind, 0, kind == Kind::timestamp ? timestamp_scale : 0};
}

std::string name_of(const ColumnType& type) {
  const std::string_view word =
      std::ranges::find(kind_names, type.kind, &decltype(kind_names)::value_type::second)->first;
  if (type.kind == Kind::decimal) return fmt::format("{}({},{})", word, type.precision, type.scale);
  if (type.kind == Kind::timestamp && type.scale > 0)
    return fmt::format("{}({})", word, type.scale);
  return std::string(word);
}

std::string_view convert(std::string_view json, const ColumnType& type, DateOrder order,
                         PaddedBuffer& out) {
  const std::string_view ready = as_it_stands(json, type);
  if (ready.empty()) return rewrite(json, type, order, out);
  append_padded(out, ready);
  return {};
}

}  // namespace sluice::parse::values
