#include "parse/binary/value_text.h"

#include <cmath>
#include <random>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/parse/binary/checks.h"

namespace sluice::test {
namespace {

using namespace parse::binary;
using namespace std::string_literals;

std::string text_of(ValueType type, std::string_view stored) {
  parse::PaddedBuffer in;
  in.reserve(stored.size());
  in.append(stored);
  std::string out(max_json_bytes(stored.size()) + parse::padding, '\0');
  out.resize(static_cast<std::size_t>(write_stored_as(out.data(), type, in.view()) - out.data()));
  EXPECT_LE(out.size(), max_json_bytes(stored.size()));
  return out;
}

std::string text_of(ValueType type, std::int64_t value) {
  return text_of(type, little_endian(value));
}

TEST(ValueText, WritesIntegersOfEveryLength) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20'000; ++round) {
    const auto value = static_cast<std::int64_t>(random()) >> round % 64;
    ASSERT_EQ(text_of({Form::integer}, value), std::to_string(value));
  }
  for (std::int64_t power = 1; power < INT64_MAX / 10; power *= 10) {
    EXPECT_EQ(text_of({Form::integer}, power), std::to_string(power));
    EXPECT_EQ(text_of({Form::integer}, power - 1), std::to_string(power - 1));
  }
  EXPECT_EQ(text_of({Form::integer}, INT64_MIN), "-9223372036854775808");
  EXPECT_EQ(text_of({Form::unsigned_integer}, -1), "18446744073709551615");
  EXPECT_EQ(text_of({Form::unsigned_integer}, little_endian(-1)), "4294967295");
}

TEST(ValueText, WritesTheShortestDoubleThatReadsBack) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 30'000; ++round) {
    const auto digits = static_cast<double>(static_cast<std::int64_t>(random()) >> round % 64);
    const double value = digits / std::pow(10, random() % 12);
    std::string expected = fmt::format("{}", value);
    if (expected.find_first_of(".e") == std::string::npos) expected += ".0";
    ASSERT_EQ(text_of({Form::float64}, little_endian(value)), expected);
  }
  EXPECT_EQ(text_of({Form::float64}, little_endian(-0.0)), "-0.0");
  EXPECT_EQ(text_of({Form::float64}, little_endian(5e-324)), "5e-324");
  EXPECT_EQ(text_of({Form::float64}, little_endian(std::nan(""))), R"("NaN")");
  EXPECT_EQ(text_of({Form::float32}, little_endian(-HUGE_VALF)), R"("-Infinity")");
  EXPECT_EQ(text_of({Form::float32}, little_endian(1.1F)), "1.1");
}

TEST(ValueText, WritesHalfFloatsWithTheirOwnFewDigits) {
  const auto half = [](std::uint16_t bits) {
    return text_of({Form::float16}, little_endian(bits));
  };
  EXPECT_EQ(half(0x2e66), "0.1");
  EXPECT_EQ(half(0x3555), "0.3333");
  EXPECT_EQ(half(0xc000), "-2.0");
  EXPECT_EQ(half(0x7bff), "65500.0");
  EXPECT_EQ(half(0x0001), "6e-08");
  EXPECT_EQ(half(0x8000), "-0.0");
  EXPECT_EQ(half(0x7c00), R"("Infinity")");
}

TEST(ValueText, KeepsEveryDigitOfADecimal) {
  const auto decimal = [](std::int64_t value, int scale) {
    return text_of({Form::decimal, false, scale}, value);
  };
  EXPECT_EQ(decimal(1250, 2), "12.50");
  EXPECT_EQ(decimal(-5, 3), "-0.005");
  EXPECT_EQ(decimal(0, 9), "0.000000000");
  EXPECT_EQ(decimal(7, 0), "7");
  EXPECT_EQ(decimal(INT64_MIN, 18), "-9.223372036854775808");
  EXPECT_EQ(decimal(12, -3), "12e3");
  EXPECT_EQ(decimal(12, 101), "12e-101");
  EXPECT_EQ(decimal(1, 100), "0." + std::string(99, '0') + "1");

  const ValueType stored{Form::big_endian_decimal, false, 2};
  EXPECT_EQ(text_of(stored, ""), "0.00");
  EXPECT_EQ(text_of(stored, std::string(16, '\xff')), "-0.01");
  EXPECT_EQ(text_of(stored, "\0\x80"s + std::string(7, '\0')), "92233720368547758.08");
  EXPECT_EQ(text_of(stored, "\x80"s + std::string(15, '\0')),
            "-1701411834604692317316873037158841057.28");
  EXPECT_EQ(text_of(stored, std::string(1024, '\x7f')).size(), 2467);
  EXPECT_THROW(text_of(stored, std::string(1025, '\x7f')), Damage);
}

TEST(ValueText, WritesTimesInIso8601) {
  EXPECT_EQ(text_of({Form::date}, -1), R"("1969-12-31")");
  EXPECT_EQ(text_of({Form::timestamp, true, 3}, -1), R"("1969-12-31T23:59:59.999Z")");
  EXPECT_EQ(text_of({Form::timestamp, false, 6}, 1'500'000), R"("1970-01-01T00:00:01.500")");
  EXPECT_EQ(text_of({Form::timestamp, false, 9}, INT64_MIN), R"("1677-09-21T00:12:43.145224192")");
  EXPECT_EQ(text_of({Form::timestamp, true, 3}, INT64_MAX), R"("+292278994-08-17T07:12:55.807Z")");
  EXPECT_EQ(text_of({Form::time, true, 6}, 1), R"("00:00:00.000001Z")");
  EXPECT_EQ(text_of({Form::time, false, 3}, 86'400'000), R"("24:00:00")");
  EXPECT_EQ(text_of({Form::time, false, 3}, 86'400'001), "86400001");
  EXPECT_EQ(text_of({Form::time, false, 3}, -1), "-1");
  EXPECT_EQ(text_of({Form::interval}, little_endian(-1) + little_endian(0) + little_endian(2000)),
            R"("P4294967295M0DT2S")");
}

TEST(ValueText, UndoesTheOverflowInSparksDistantInt96) {
  constexpr std::int64_t day = 86'400'000'000;
  constexpr std::uint64_t micros = 9'089'380'393'200'000'000;
  const auto julian = static_cast<std::int64_t>(micros + 2'440'588 * std::uint64_t{day});
  const std::string stored =
      little_endian(julian % day * 1000) + little_endian(static_cast<std::int32_t>(julian / day));
  EXPECT_EQ(text_of({Form::int96}, stored), R"("+290000-12-30T23:00:00")");
}

TEST(ValueText, WritesBytesAsBase64) {
  EXPECT_EQ(text_of({Form::base64}, ""), R"("")");
  EXPECT_EQ(text_of({Form::base64}, "\xff\0ab"s), R"("/wBhYg==")");
  EXPECT_EQ(text_of({Form::text_or_base64}, "é\n"), R"("é\n")");
  EXPECT_EQ(text_of({Form::text_or_base64}, "\xff"), R"({"base64":"/w=="})");
}

}  // namespace
}  // namespace sluice::test
