#include <algorithm>
#include <chrono>
#include <span>

#include <fmt/core.h>

#include "parse/template/dates/format.h"
#include "parse/template/dates/tokens.h"
#include "parse/template/fault.h"
#include "parse/template/letters.h"
#include "parse/values/text.h"

namespace sluice::parse::templates {
namespace {

bool is_separator(char byte) {
  return std::string_view(" -/.,:").find(byte) != std::string_view::npos;
}

// Gathers the parts that a format names, and leaves their meaning to parse_instant.
class DateReader {
 public:
  DateReader(std::string_view text, std::string_view format) : text_(text), format_(format) {}

  values::Instant read() {
    for_each_token(format_, [this](const FormatToken& token) { take(token); });
    if (!rest_.empty()) mismatch();
    if (epoch_) return *epoch_;
    const values::ParsedInstant parsed = values::parse_instant(
        fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{}{}{}", year_, month_, day_, hour_,
                    minute_, second_, fraction_, half_, zone_),
        {});
    if (parsed.fault == values::not_a_date) mismatch();
    if (!parsed.fault.empty()) throw Fault(fmt::format("{} {}", excerpt(text_), parsed.fault));
    if (!day_of_year_) return parsed.instant;
    const int days = std::chrono::year(static_cast<int>(year_)).is_leap() ? 366 : 365;
    if (*day_of_year_ < 1 || *day_of_year_ > days) mismatch();
    return instant_after(parsed.instant, (*day_of_year_ - 1) * 86'400'000);
  }

 private:
  [[noreturn]] void mismatch() const {
    throw Fault(fmt::format("{} is not a date in the format {}", excerpt(text_), excerpt(format_)));
  }

  std::string_view take_run(std::size_t most, bool (*belongs)(char)) {
    const std::string_view start = rest_.substr(0, most);
    const std::string_view run(start.begin(), std::ranges::find_if_not(start, belongs));
    if (run.empty()) mismatch();
    rest_.remove_prefix(run.size());
    return run;
  }

  std::int64_t take_number(std::size_t fewest, std::size_t most) {
    const std::string_view digits = take_run(most, values::is_digit);
    if (digits.size() < fewest) mismatch();
    std::int64_t number = 0;
    for (const char digit : digits) number = 10 * number + (digit - '0');
    return number;
  }

  bool take_text(std::string_view text) {
    if (!values::equals_in_any_case(rest_.substr(0, text.size()), text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::int64_t take_name(std::span<const std::string_view> names, std::size_t brief) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (take_text(names[index]) || take_text(names[index].substr(0, brief))) {
        return static_cast<std::int64_t>(index);
      }
    }
    mismatch();
  }

  void take_epoch(bool is_seconds) {
    const std::int64_t sign = take_text("-") ? -1 : 1;
    std::int64_t milliseconds = take_number(1, 15) * (is_seconds ? 1000 : 1);
    if (is_seconds && take_text(".")) {
      std::int64_t scale = 1000;
      for (const char digit : take_run(9, values::is_digit))
        milliseconds += (digit - '0') * (scale /= 10);
    }
    epoch_ = instant_after({}, sign * milliseconds);
  }

  // As in moment.js, one separator does for another.
  void take_literal(std::string_view text) {
    if (take_text(text)) return;
    if (text.size() != 1 || !is_separator(text.front())) mismatch();
    take_run(1, is_separator);
  }

  void take(const FormatToken& token) {
    switch (token.letter) {
      case 'Y':
        year_ = token.count == 2 ? 1969 + (take_number(2, 2) + 31) % 100 : take_number(4, 4);
        break;
      case 'M':
        month_ = token.count > 2 ? take_name(values::month_names, 3) + 1 : take_number(1, 2);
        break;
      case 'D':
        (token.count > 2 ? day_of_year_.emplace() : day_) = take_number(1, token.count > 2 ? 3 : 2);
        break;
      case 'd':
        token.count > 1 ? take_name(values::weekday_names, std::min<std::size_t>(token.count, 3))
                        : take_number(1, 1);
        break;
      case 'H':
      case 'h':
        hour_ = take_number(1, 2);
        break;
      case 'm':
        minute_ = take_number(1, 2);
        break;
      case 's':
        second_ = take_number(1, 2);
        break;
      case 'S':
        fraction_ = take_run(9, values::is_digit);
        break;
      case 'A':
      case 'a':
        half_ = take_text("pm") ? "pm " : "am ";
        if (half_ == "am ") take_literal("am");
        break;
      case 'Z':
        zone_ = take_text("z") ? "" : take_run(6, [](char byte) {
          return values::is_digit(byte) || byte == '+' || byte == '-' || byte == ':';
        });
        break;
      case 'X':
      case 'x':
        take_epoch(token.letter == 'X');
        break;
      default:
        take_literal(token.text);
    }
    if (token.is_ordinal && !take_text("st") && !take_text("nd") && !take_text("rd")) {
      take_literal("th");
    }
  }

  std::string_view text_;
  std::string_view format_;
  std::string_view rest_ = trimmed(text_);
  std::int64_t year_ = 1970;
  std::int64_t month_ = 1;
  std::int64_t day_ = 1;
  std::int64_t hour_ = 0;
  std::int64_t minute_ = 0;
  std::int64_t second_ = 0;
  std::string_view fraction_ = "0";
  std::string_view half_;
  std::string_view zone_;
  std::optional<std::int64_t> day_of_year_;
  std::optional<values::Instant> epoch_;
};

}  // namespace

values::Instant parse_date(std::string_view text, std::string_view format) {
  return DateReader(text, format).read();
}

void check_input_format(std::string_view format) {
  check_format(format);
  for_each_token(format, [&](const FormatToken& token) {
    if (std::string_view("gGQwWeEk").find(token.letter) != std::string_view::npos) {
      throw Fault(
          fmt::format("a date cannot be read by the token {}; a zone comes after the input "
                      "format, which may be ''",
                      token.text));
    }
  });
}

}  // namespace sluice::parse::templates
