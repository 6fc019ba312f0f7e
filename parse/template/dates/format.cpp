#include "parse/template/dates/format.h"

#include <chrono>
#include <cstdlib>

#include <fmt/format.h>

#include "parse/calendar_text.h"
#include "parse/template/dates/tokens.h"
#include "parse/template/fault.h"

namespace sluice::parse::templates {
namespace {

namespace chrono = std::chrono;

class DateWriter {
 public:
  DateWriter(values::Instant instant, std::int32_t offset, std::string& out)
      : instant_(instant), offset_(offset), out_(out) {}

  void write(const FormatToken& token) const {
    const std::size_t count = token.count;
    if (token.letter == 'M' && count > 2) {
      write_name(values::month_names[static_cast<unsigned>(date_.month()) - 1], count);
    } else if (token.letter == 'd' && count > 1) {
      write_name(values::weekday_names[weekday_.c_encoding()], count);
    } else if (token.letter == 'A' || token.letter == 'a') {
      out_ +=
          std::string_view(token.letter == 'A' ? "AMPM" : "ampm").substr(clock_ / 43'200 * 2, 2);
    } else if (token.letter == 'S') {
      write_number(instant_.nanoseconds, 9);
      out_.resize(out_.size() - 9 + count);
    } else if (token.letter == 'Z') {
      out_ += offset_ < 0 ? '-' : '+';
      write_number(std::abs(offset_) / 3600, 2);
      if (count == 1) out_ += ':';
      write_number(std::abs(offset_) / 60 % 60, 2);
    } else if (token.letter == 'Y' || token.letter == 'g' || token.letter == 'G') {
      write_number(count == 2 ? number_for(token) % 100 : number_for(token), count == 2 ? 2 : 4);
    } else if (token.letter == '\0' || token.letter == 'y' || token.letter == 'z') {
      out_ += token.text;
    } else {
      const std::size_t start = out_.size();
      write_number(number_for(token), count > 2 ? 2 * count - 5 : count);
      if (token.is_ordinal) out_ += ordinal_suffix(std::string_view(out_).substr(start));
    }
  }

 private:
  static std::int64_t days_into_year(chrono::sys_days day) {
    return (day - chrono::sys_days(chrono::year_month_day(day).year() / 1 / 1)).count();
  }

  // A week is in the year of its Thursday by ISO 8601, and of its Saturday in the United States.
  chrono::sys_days deciding_day(bool is_iso) const {
    const auto ahead = is_iso ? 4 - static_cast<int>(weekday_.iso_encoding())
                              : 6 - static_cast<int>(weekday_.c_encoding());
    return day_ + chrono::days(ahead);
  }

  std::int64_t number_for(const FormatToken& token) const {
    switch (token.letter) {
      case 'Y':
        return static_cast<int>(date_.year());
      case 'g':
      case 'G':
        return static_cast<int>(chrono::year_month_day(deciding_day(token.letter == 'G')).year());
      case 'Q':
        return (static_cast<unsigned>(date_.month()) + 2) / 3;
      case 'M':
        return static_cast<unsigned>(date_.month());
      case 'w':
      case 'W':
        return days_into_year(deciding_day(token.letter == 'W')) / 7 + 1;
      case 'D':
        return token.count > 2 ? days_into_year(day_) + 1 : static_cast<unsigned>(date_.day());
      case 'd':
      case 'e':
        return weekday_.c_encoding();
      case 'E':
        return weekday_.iso_encoding();
      case 'H':
        return clock_ / 3600;
      case 'h':
        return (clock_ / 3600 + 11) % 12 + 1;
      case 'k':
        return (clock_ / 3600 + 23) % 24 + 1;
      case 'm':
        return clock_ / 60 % 60;
      case 's':
        return clock_ % 60;
      case 'X':
        return instant_.seconds;
      default:
        return instant_.seconds * 1000 + instant_.nanoseconds / 1'000'000;
    }
  }

  void write_number(std::int64_t number, std::size_t width) const {
    const fmt::format_int digits(number);
    if (number >= 0 && digits.size() < width) out_.append(width - digits.size(), '0');
    out_.append(digits.data(), digits.size());
  }

  void write_name(std::string_view name, std::size_t count) const {
    out_ += static_cast<char>(name.front() ^ 0x20);
    out_ += name.substr(1, count == 4 ? name.size() : count - 1);
  }

  values::Instant instant_;
  std::int32_t offset_;
  std::string& out_;
  chrono::sys_seconds local_{chrono::seconds(instant_.seconds + offset_)};
  chrono::sys_days day_ = chrono::floor<chrono::days>(local_);
  chrono::year_month_day date_{day_};
  chrono::weekday weekday_{day_};
  std::int64_t clock_ = (local_ - day_).count();
};

}  // namespace

std::string format_date(values::Instant instant, std::int32_t offset, std::string_view format) {
  std::string text;
  const DateWriter writer(instant, offset, text);
  for_each_token(format, [&](const FormatToken& token) { writer.write(token); });
  return text;
}

std::string_view iso_text(values::Instant instant, std::optional<std::int32_t> offset,
                          Arena& arena) {
  if (offset) return arena.keep(format_date(instant, *offset, "YYYY-MM-DDTHH:mm:ss.SSSZ"));
  // This is how a variable reads, and it may be added to every record.
  const chrono::seconds seconds(instant.seconds);
  const chrono::days days = chrono::floor<chrono::days>(seconds);
  const chrono::milliseconds fraction(instant.nanoseconds / 1'000'000);
  const chrono::nanoseconds clock = seconds - days + fraction;
  char* const start = arena.allocate(max_date_bytes + max_time_bytes);
  char* out = write_date(start, days.count());
  *out++ = 'T';
  out = write_time_of_day(out, static_cast<std::uint64_t>(clock.count()));
  if (fraction.count() == 0) out = std::copy_n(".000", 4, out);
  *out++ = 'Z';
  return {start, out};
}

values::Instant instant_after(values::Instant instant, std::int64_t milliseconds) {
  constexpr chrono::sys_seconds first = chrono::sys_days(chrono::year(0) / 1 / 1);
  constexpr chrono::sys_seconds end = chrono::sys_days(chrono::year(10'000) / 1 / 1);
  const chrono::nanoseconds fraction(instant.nanoseconds + milliseconds % 1000 * 1'000'000);
  const auto carried = chrono::floor<chrono::seconds>(fraction);
  const chrono::sys_seconds time(chrono::seconds(instant.seconds + milliseconds / 1000) + carried);
  if (time < first || time >= end) throw Fault("the date is outside the years 0000 to 9999");
  return {time.time_since_epoch().count(),
          static_cast<std::uint32_t>((fraction - carried).count())};
}

void check_format(std::string_view format) {
  for_each_token(format, [&](const FormatToken& token) {
    if (token.letter == 'y' || token.letter == 'z') {
      throw Fault(
          fmt::format("{} is not a token; a date is YYYY-MM-DD, an offset is Z, and plain "
                      "letters go in brackets, as in [year=]YYYY",
                      token.text));
    }
  });
}

}  // namespace sluice::parse::templates
