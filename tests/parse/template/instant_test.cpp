#include "parse/values/instant.h"

#include <array>
#include <random>
#include <string>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "parse/calendar_text.h"

namespace sluice::parse::values {
namespace {

using testing::HasSubstr;

// The instant in UTC, or the fault.
std::string read(std::string_view text, DateOrder order = DateOrder::unknown) {
  const ParsedInstant parsed = parse_instant(text, order);
  if (!parsed.fault.empty()) return std::string(parsed.fault);
  const std::int64_t clock = (parsed.instant.seconds % 86'400 + 86'400) % 86'400;
  std::array<char, max_date_bytes + max_time_bytes + 1> bytes{};
  char* end = write_date(bytes.data(), (parsed.instant.seconds - clock) / 86'400);
  *end++ = ' ';
  return {bytes.data(), write_time_of_day(end, clock * 1'000'000'000 + parsed.instant.nanoseconds)};
}

TEST(Instant, ReadsADayHoweverItIsSpelled) {
  for (const char* text :
       {"2024-02-29", "2024/2/29", "2024.02.29", "20240229", "29.02.2024", "29/2/2024",
        "02/29/2024", "2-29-2024", "29 Feb 2024", "29-FEB-2024", "29feb2024", "29. February 2024",
        "Feb 29, 2024", "feb. 29 2024", "February 29th, 2024", "Thursday, 29th February 2024",
        "2024-Feb-29", "  2024-02-29\t", "2024-02-29Z"}) {
    EXPECT_EQ(read(text), "2024-02-29 00:00:00") << text;
    EXPECT_FALSE(parse_instant(text, DateOrder::unknown).has_time) << text;
  }
}

TEST(Instant, ReadsATimeHoweverItIsSpelled) {
  for (const char* text :
       {"2024-02-29T22:30:00Z", "2024-02-29 22:30:00", "2024-02-29t22:30z",
        "2024-02-29T22:30:00.000000000000", "2024-03-01T04:00:00+05:30", "2024-02-29 17:30:00-05",
        "2024-02-29 23:30:00 +0100 CET", "2024-02-29T23:30+01:00[Europe/Paris]", "20240229T223000Z",
        "20240229223000", "20240229_2230", "2/29/2024 10:30 PM", "2/29/2024, 10:30:00\u202fpm",
        "Feb 29, 2024 at 10:30 p.m. UTC", "Thu, 29 Feb 2024 22:30:00 GMT",
        "Thu Feb 29 22:30:00 2024", "Thu Feb 29 22:30:00 UTC 2024",
        "Thu Feb 29 2024 23:30:00 GMT+0100 (Central European Standard Time)",
        "29/Feb/2024:22:30:00 +0000"}) {
    EXPECT_EQ(read(text), "2024-02-29 22:30:00") << text;
  }
  EXPECT_EQ(read("2024-02-29 12:05 AM"), "2024-02-29 00:05:00");
  EXPECT_EQ(read("2024-02-29 12 PM"), "2024-02-29 12:00:00");
  EXPECT_EQ(read("2024-02-29 01:02:03,5"), "2024-02-29 01:02:03.500");
}

TEST(Instant, ReachesFromYearZeroToTheLastNanosecondOf9999) {
  EXPECT_EQ(read("0000-01-01"), "0000-01-01 00:00:00");
  EXPECT_EQ(read("9999-12-31T23:59:59.999999999Z"), "9999-12-31 23:59:59.999999999");
  EXPECT_EQ(parse_instant("1969-12-31T23:59:59.25Z", {}).instant, (Instant{-1, 250'000'000}));
}

TEST(Instant, TellsWhatTheTextHeld) {
  const ParsedInstant zoned = parse_instant("2024-02-29T10:30:00-03:30", {});
  EXPECT_TRUE(zoned.has_time && zoned.has_zone);
  EXPECT_EQ(zoned.offset_seconds, -12'600);
  EXPECT_FALSE(parse_instant("2024-02-29 10:30", {}).has_zone);
}

TEST(Instant, NeverGuessesTheOrderOfDayAndMonth) {
  EXPECT_THAT(read("01/02/2024"), HasSubstr("--date-order dmy or --date-order mdy"));
  EXPECT_THAT(read("01.02.2024"), HasSubstr("--date-order"));
  EXPECT_EQ(read("01/02/2024", DateOrder::day_first), "2024-02-01 00:00:00");
  EXPECT_EQ(read("01/02/2024", DateOrder::month_first), "2024-01-02 00:00:00");
  EXPECT_EQ(read("02/02/2024"), "2024-02-02 00:00:00");
  EXPECT_THAT(read("13/02/2024", DateOrder::month_first), HasSubstr("--date-order is mdy"));
  EXPECT_THAT(read("02/13/2024", DateOrder::day_first), HasSubstr("--date-order is dmy"));
  EXPECT_EQ(read("2024-01-02", DateOrder::day_first), "2024-01-02 00:00:00");
}

TEST(Instant, NamesWhatIsWrong) {
  for (const auto& [text, fault] : std::initializer_list<std::pair<const char*, const char*>>{
           {"2023-02-29", "not a day"},
           {"1900-02-29", "not a day"},
           {"0000-00-00", "not a day"},
           {"13/13/2024", "not a day"},
           {"2024-02-29T24:00:00", "time of day"},
           {"2024-02-29 23:59:60", "time of day"},
           {"2024-02-29 13:00 PM", "AM or PM"},
           {"29/02/24", "two digits"},
           {"29-Feb-24", "two digits"},
           {"2024-02-29T10:30:00.0000000001", "nanosecond"},
           {"2024-02-29T10:30:00+24:00", "offset outside"},
           {"2024-02-29 10:30 CST", "ambiguous"},
           {"Fri, 29 Feb 2024", "weekday"}}) {
    EXPECT_THAT(read(text), HasSubstr(fault)) << text;
  }
  for (const char* text : {"", " ", "2024", "2024-02", "1709202600", "2024-02/29", "2024-02-29T",
                           "2024-02-29 10", "2024-02-29-10:30", "2024-02-29x", "10:30", "May",
                           "2024-02-29T10:30:00.", "12024-02-29", "1.5", "10.0.0.1"}) {
    EXPECT_EQ(read(text), not_a_date) << text;
  }
}

// A space in front keeps a text off the fast path.
TEST(Instant, GivesTheSameOnAndOffTheFastPath) {
  std::mt19937 random(7);
  const std::array endings = {"", "Z", ".5", ".123456789Z", "+05:30", ".250-11:00"};
  std::size_t good = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}", random() % 10'000,
                                   random() % 14, random() % 33, random() % 25, random() % 61,
                                   random() % 61, endings.at(random() % endings.size()));
    if (round % 3 == 0) text[random() % text.size()] = static_cast<char>(random());
    if (round % 5 == 0) text.resize(random() % text.size());
    ASSERT_EQ(read(text), read(' ' + text)) << text;
    good += parse_instant(text, {}).fault.empty() ? 1 : 0;
  }
  EXPECT_GT(good, 5000);
}

}  // namespace
}  // namespace sluice::parse::values
