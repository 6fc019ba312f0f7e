#include "parse/values/instant.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>
#include <span>

#include "parse/values/text.h"

namespace sluice::parse::values {
namespace {

constexpr std::string_view no_such_day = "is not a day of the calendar; check its month and day";
constexpr std::string_view no_such_time = "has a time of day outside 00:00:00 to 23:59:59";
constexpr std::string_view no_such_hour = "has an hour that does not go with AM or PM";
constexpr std::string_view no_such_offset = "has a zone offset outside -23:59 to +23:59";
constexpr std::string_view wrong_weekday = "names a weekday on which that date does not fall";
constexpr std::string_view short_year =
    "has a year of two digits, whose century is unknown; write all four";
constexpr std::string_view too_precise = "is more precise than a nanosecond; keep it as text";
constexpr std::string_view named_zone =
    "names a zone other than UTC, and such names are ambiguous; write an offset such as -05:00";
constexpr std::string_view unknown_order =
    "may have its day or its month first; say which with --date-order dmy or --date-order mdy";
constexpr std::string_view not_day_first = "has its month first, but --date-order is dmy";
constexpr std::string_view not_month_first = "has its day first, but --date-order is mdy";

struct Parts {
  unsigned year = 0;
  unsigned month = 0;
  unsigned day = 0;
  unsigned hour = 0;
  unsigned minute = 0;
  unsigned second = 0;
  std::uint32_t nanoseconds = 0;
  std::int32_t offset_seconds = 0;
  bool has_time = false;
  bool has_zone = false;
};

ParsedInstant failure(std::string_view fault) {
  ParsedInstant parsed;
  parsed.fault = fault;
  return parsed;
}

std::chrono::year_month_day date_of(const Parts& parts) {
  return {std::chrono::year(static_cast<int>(parts.year)), std::chrono::month(parts.month),
          std::chrono::day(parts.day)};
}

ParsedInstant instant_of(const Parts& parts) {
  const std::chrono::year_month_day date = date_of(parts);
  if (!date.ok()) return failure(no_such_day);
  if (parts.hour > 23 || parts.minute > 59 || parts.second > 59) return failure(no_such_time);
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  const std::int64_t clock = parts.hour * 3600 + parts.minute * 60 + parts.second;
  return {{days * 86'400 + clock - parts.offset_seconds, parts.nanoseconds},
          parts.has_time,
          parts.has_zone,
          parts.offset_seconds,
          {}};
}

// Reads the digits after a point, up to the ninth.
std::uint32_t take_nanoseconds(std::string_view& text) {
  static constexpr std::array<std::uint32_t, 10> scales = {
      1'000'000'000, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1000, 100, 10, 1};
  std::uint32_t value = 0;
  std::size_t count = 0;
  for (; count < std::min<std::size_t>(text.size(), 9) && is_digit(text[count]); ++count) {
    value = 10 * value + static_cast<std::uint32_t>(text[count] - '0');
  }
  text.remove_prefix(count);
  return value * scales[count];
}

// Reads eight bytes such as 10:30:00 at once, as three numbers of two digits.
bool read_pairs(const char* text, char separator, unsigned& first, unsigned& second,
                unsigned& third) {
  constexpr std::uint64_t separators = 0x0000'0100'0001'0000;
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word ^= 0x3030'0030'3000'3030 | separators * static_cast<unsigned char>(separator);
  // Adding six carries out of the low half of a byte that is above nine.
  if (((word | (word + 0x0606'0006'0600'0606)) & 0xf0f0'fff0'f0ff'f0f0) != 0) return false;
  word = 10 * word + (word >> 8);
  first = word & 0xff;
  second = word >> 24 & 0xff;
  third = word >> 48 & 0xff;
  return true;
}

bool read_pair(const char* text, unsigned& value) {
  value = static_cast<unsigned>(10 * (text[0] - '0') + (text[1] - '0'));
  return is_digit(text[0]) && is_digit(text[1]);
}

// Takes only plain ISO 8601, and leaves all else to SpelledDate, which defines the result.
bool read_iso(std::string_view text, Parts& parts) {
  unsigned century = 0;
  if (text.size() < 10 || !read_pair(text.data(), century) ||
      !read_pairs(text.data() + 2, '-', parts.year, parts.month, parts.day)) {
    return false;
  }
  parts.year += 100 * century;
  if (text.size() == 10) return true;
  if (text.size() < 19 || (text[10] != 'T' && text[10] != ' ') ||
      !read_pairs(text.data() + 11, ':', parts.hour, parts.minute, parts.second)) {
    return false;
  }
  parts.has_time = true;
  text.remove_prefix(19);
  if (text.size() > 1 && text[0] == '.' && is_digit(text[1])) {
    text.remove_prefix(1);
    parts.nanoseconds = take_nanoseconds(text);
  }
  if (text.empty()) return true;
  parts.has_zone = true;
  if (text.size() == 1) return text[0] == 'Z';
  unsigned hours = 0;
  unsigned minutes = 0;
  if (text.size() != 6 || (text[0] != '+' && text[0] != '-') || text[3] != ':' ||
      !read_pair(text.data() + 1, hours) || !read_pair(text.data() + 4, minutes)) {
    return false;
  }
  parts.offset_seconds = static_cast<int>(hours * 3600 + minutes * 60) * (text[0] == '-' ? -1 : 1);
  return hours < 24 && minutes < 60;
}

// Reads any spelling. Each step returns whether the text has the layout that it expects, and a
// fault in the meaning is kept until the whole text has proved to be laid out like a date.
class SpelledDate {
 public:
  SpelledDate(std::string_view text, DateOrder order) : rest_(text), order_(order) {}

  ParsedInstant read() {
    take_spaces();
    const std::optional<unsigned> weekday = take_name(weekday_names);
    if (weekday) take_gap();
    if (!take_date() || !take_clock_and_zone()) return failure(not_a_date);
    take_spaces();
    if (!rest_.empty()) return failure(not_a_date);
    if (!fault_.empty()) return failure(fault_);
    if (weekday && date_of(parts_).ok() &&
        std::chrono::weekday(date_of(parts_)).c_encoding() != *weekday) {
      return failure(wrong_weekday);
    }
    return instant_of(parts_);
  }

 private:
  static char lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
  }
  static bool is_letter(char byte) { return lower(byte) >= 'a' && lower(byte) <= 'z'; }

  void note(std::string_view fault) {
    if (fault_.empty()) fault_ = fault;
  }

  std::size_t run_of(bool (*belongs)(char)) const {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest_, belongs) - rest_.begin());
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  // Locale libraries put no-break spaces before AM and PM.
  bool take_spaces() {
    const std::size_t before = rest_.size();
    while (take(" ") || take("\t") || take("\u00a0") || take("\u202f")) {
    }
    return rest_.size() != before;
  }

  // What may stand beside a name.
  void take_gap() {
    if (!take("-") && !take("/")) take(".");
    take(",");
    take_spaces();
  }

  bool take_letters(std::string_view letters) {
    if (!std::ranges::equal(rest_.substr(0, letters.size()), letters, {}, lower)) return false;
    rest_.remove_prefix(letters.size());
    return true;
  }

  bool take_word(std::string_view word) {
    return run_of(is_letter) == word.size() && take_letters(word);
  }

  // A name may be cut short after its third letter.
  std::optional<unsigned> take_name(std::span<const std::string_view> names) {
    const std::size_t letters = run_of(is_letter);
    for (unsigned index = 0; letters >= 3 && index < names.size(); ++index) {
      if (letters <= names[index].size() && take_letters(names[index].substr(0, letters))) {
        return index;
      }
    }
    return std::nullopt;
  }

  unsigned take_digits(std::size_t count) {
    unsigned value = 0;
    for (const char digit : rest_.substr(0, count)) value = 10 * value + (digit - '0');
    rest_.remove_prefix(count);
    return value;
  }

  bool take_number(std::size_t fewest, std::size_t most, unsigned& value) {
    const std::size_t digits = run_of(is_digit);
    if (digits < fewest || digits > most) return false;
    value = take_digits(digits);
    return true;
  }

  bool take_year() {
    if (take_number(4, 4, parts_.year)) return true;
    note(short_year);
    return take_number(2, 2, parts_.year);
  }

  bool take_month_name() {
    const std::optional<unsigned> index = take_name(month_names);
    if (!index) return false;
    parts_.month = *index + 1;
    take_gap();
    return true;
  }

  bool take_day_and_gap() {
    if (!take_number(1, 2, parts_.day)) return false;
    if (!take_word("st") && !take_word("nd") && !take_word("rd")) take_word("th");
    take_gap();
    return true;
  }

  // A number with the same separator on both sides.
  bool take_separated(unsigned& middle) {
    const std::string_view separator = rest_.substr(0, 1);
    return (take("-") || take("/") || take(".")) && take_number(1, 2, middle) && take(separator);
  }

  bool take_date() {
    const std::size_t digits = run_of(is_digit);
    if (digits == 0) return take_month_first();
    if (digits <= 2) return take_year_last();
    if (digits != 4 && digits != 8 && digits != 14) return false;
    parts_.year = take_digits(4);
    if (digits > 4) {
      parts_.month = take_digits(2);
      parts_.day = take_digits(2);
      return digits == 8 || take_clock();
    }
    const std::string_view after_year = rest_;
    take_gap();
    if (!take_month_name()) {
      rest_ = after_year;
      if (!take_separated(parts_.month)) return false;
    }
    return take_number(1, 2, parts_.day);
  }

  // Feb 29, 2024, and C's Feb 29 10:30:00 2024.
  bool take_month_first() {
    if (!take_month_name() || !take_day_and_gap()) return false;
    if (!rest_.substr(run_of(is_digit)).starts_with(':')) return take_year();
    if (!take_clock() || !take_zone()) return false;
    take_spaces();
    return take_year();
  }

  bool take_year_last() {
    const std::string_view start = rest_;
    if (take_day_and_gap() && take_month_name()) return take_year();
    rest_ = start;
    unsigned first = 0;
    unsigned second = 0;
    if (!take_number(1, 2, first) || !take_separated(second) || !take_year()) return false;
    const bool is_day_first = first > 12 || (second <= 12 && order_ != DateOrder::month_first);
    parts_.day = is_day_first ? first : second;
    parts_.month = is_day_first ? second : first;
    if (!date_of(parts_).ok() || first == second) return true;
    if (order_ == DateOrder::unknown && parts_.day <= 12) note(unknown_order);
    if (order_ == DateOrder::day_first && !is_day_first) note(not_day_first);
    if (order_ == DateOrder::month_first && is_day_first) note(not_month_first);
    return true;
  }

  bool take_clock_and_zone() {
    if (parts_.has_time) return parts_.has_zone || take_zone();
    // XML Schema lets a date have a zone. A negative offset is left out: it could be a time.
    if (rest_ == "Z" || rest_.starts_with('+')) return take_zone();
    if (take_word("t") || take("_") || take(":")) return take_clock() && take_zone();
    const bool has_comma = take(",");
    const bool has_space = take_spaces();
    if (rest_.empty()) return !has_comma;
    if (take_word("at")) take_spaces();
    return has_space && take_clock() && take_zone();
  }

  bool take_clock() {
    parts_.has_time = true;
    const std::size_t digits = run_of(is_digit);
    bool has_minutes = true;
    bool has_seconds = digits == 6;
    if (digits == 4 || digits == 6) {
      parts_.hour = take_digits(2);
      parts_.minute = take_digits(2);
      parts_.second = take_digits(digits - 4);
    } else {
      if (!take_number(1, 2, parts_.hour)) return false;
      has_minutes = take(":");
      if (has_minutes && !take_number(2, 2, parts_.minute)) return false;
      has_seconds = take(":");
      if (has_seconds && !take_number(2, 2, parts_.second)) return false;
    }
    if (has_seconds && (take(".") || take(","))) {
      if (run_of(is_digit) == 0) return false;
      parts_.nanoseconds = take_nanoseconds(rest_);
      rest_.remove_prefix(std::min(rest_.find_first_not_of('0'), rest_.size()));
      if (run_of(is_digit) != 0) note(too_precise);
      rest_.remove_prefix(run_of(is_digit));
    }
    return take_half_of_day() || has_minutes;
  }

  bool take_half_of_day() {
    take_spaces();
    const bool is_after_noon = take_word("pm") || take_letters("p.m.");
    if (!is_after_noon && !take_word("am") && !take_letters("a.m.")) return false;
    if (parts_.hour > 12 || (parts_.hour == 0 && is_after_noon)) note(no_such_hour);
    parts_.hour = parts_.hour % 12 + (is_after_noon ? 12 : 0);
    return true;
  }

  bool take_zone() {
    take_spaces();
    parts_.has_zone = take_word("z") || take_word("utc") || take_word("gmt") || take_word("ut");
    const bool is_west = take("-");
    if (is_west || take("+")) return take_offset(is_west);
    if (const std::size_t letters = run_of(is_letter); letters >= 2 && letters <= 5) {
      note(named_zone);
      rest_.remove_prefix(letters);
    }
    return true;
  }

  bool take_offset(bool is_west) {
    unsigned hours = 0;
    unsigned minutes = 0;
    unsigned seconds = 0;
    if (run_of(is_digit) == 4) {
      hours = take_digits(2);
      minutes = take_digits(2);
    } else if (!take_number(1, 2, hours) || (take(":") && !take_number(2, 2, minutes)) ||
               (take(":") && !take_number(2, 2, seconds))) {
      return false;
    }
    if (hours > 23 || minutes > 59 || seconds > 59) note(no_such_offset);
    parts_.has_zone = true;
    parts_.offset_seconds =
        static_cast<int>(hours * 3600 + minutes * 60 + seconds) * (is_west ? -1 : 1);

    // Go, Java and JavaScript add the zone's name, which says no more than its offset.
    take_spaces();
    const bool is_enclosed = (rest_.starts_with('[') && rest_.ends_with(']')) ||
                             (rest_.starts_with('(') && rest_.ends_with(')'));
    if (is_enclosed) rest_ = {};
    if (const std::size_t letters = run_of(is_letter); letters >= 3 && letters <= 5) {
      rest_.remove_prefix(letters);
    }
    return true;
  }

  std::string_view rest_;
  DateOrder order_;
  Parts parts_;
  std::string_view fault_;
};

[[gnu::noinline]] ParsedInstant read_spelled(std::string_view text, DateOrder order) {
  return SpelledDate(text, order).read();
}

}  // namespace

[[gnu::flatten]] ParsedInstant parse_instant(std::string_view text, DateOrder order) {
  Parts parts;
  return read_iso(text, parts) ? instant_of(parts) : read_spelled(text, order);
}

}  // namespace sluice::parse::values
