#include <gmock/gmock.h>

#include "parse/values/column_type.h"
#include "parse/values/number.h"
#include "parse/values/text.h"

namespace sluice::parse::values {
namespace {

using testing::HasSubstr;

// The JSON, or the fault.
std::string converted(std::string_view json, std::string_view type) {
  PaddedBuffer out;
  const std::string_view fault = convert(
      PaddedBuffer(json).view(), column_type_named(type, 6).value(), DateOrder::unknown, out);
  return std::string(fault.empty() ? out.view() : fault);
}

TEST(Numbers, CompareExactly) {
  const std::vector<std::string_view> rising{
      "-1e3", "-1.01", "-1",         "-.001", "0", "1e-30", "0.1", "0.10000000000000000001",
      "9",    "010",   "1e999999999"};
  for (std::size_t left = 0; left < rising.size(); ++left) {
    for (std::size_t right = 0; right < rising.size(); ++right) {
      EXPECT_EQ(compare(parse_number(rising[left]).value(), parse_number(rising[right]).value()),
                left <=> right);
    }
  }
  for (const char* text :
       {"", "-", ".", "1e", "1e+", "e1", "1 2", "1,5", "0x1", "NaN", "1e9999999999"})
    EXPECT_FALSE(parse_number(text)) << text;
}

TEST(Types, ValuesTakeTheirOneForm) {
  for (const auto& [json, type, result] : std::vector<std::array<std::string_view, 3>>{
           {R"(" +007 ")", "int", "7"},
           {"1.20e2", "int", "120"},
           {R"("-0")", "int", "0"},
           {"-9223372036854775808", "int", "-9223372036854775808"},
           {R"(" ")", "int", "null"},
           {"null", "date", "null"},
           {R"("12.5")", "decimal(4,2)", "12.50"},
           {"-12.34", "DECIMAL(4, 2)", "-12.34"},
           {"5e-2", "decimal(2,2)", "0.05"},
           {"1.500", "decimal(4,1)", "1.5"},
           {"0", "decimal(2,2)", "0.00"},
           {R"("+.5E+02")", "float", "0.5e2"},
           {R"("1.10")", "double", "1.10"},
           {R"("YES")", "bool", "true"},
           {"0", "bool", "false"},
           {"1.50", "text", R"("1.50")"},
           {R"({"a":"b"})", "text", R"("{\"a\":\"b\"}")"},
           {R"("")", "text", R"("")"},
           {R"("29 feb 2024")", "date", R"("2024-02-29")"},
           {R"("1969-12-31T00:00:00+02:00")", "date", R"("1969-12-31")"},
           {R"("2024-02-29T10:30:00Z")", "timestamp", R"("2024-02-29T10:30:00Z")"},
           {R"("1970-01-01 01:30:00.25+02:00")", "timestamp", R"("1969-12-31T23:30:00.250Z")"},
           {R"("2024-02-29T10:30:00.1234567")", "timestamp(9)",
            R"("2024-02-29T10:30:00.123456700Z")"}}) {
    EXPECT_EQ(converted(json, type), result) << json;
  }
}

TEST(Types, NothingIsRoundedOrNulled) {
  for (const auto& [json, type, fault] : std::vector<std::array<std::string, 3>>{
           {"1.5", "int", "not a whole number"},
           {"9223372036854775808", "int", "64 bits"},
           {"1e999999999", "int", "too large"},
           {"true", "int", "not a number"},
           {R"("N/A")", "float", "not a number"},
           {"1e400", "float", "range of a double"},
           {R"("1,5")", "decimal(4,2)", "has a comma"},
           {"123.45", "decimal(4,2)", "too large"},
           {"1.234", "decimal(4,2)", "more digits after the point"},
           {"2", "bool", "is not true"},
           {R"("2024-02-29T10:30:00Z")", "date", "time of day"},
           {R"("2024-02-29T10:30:00.1234567Z")", "timestamp", "timestamp(9)"},
           {R"("9999-01-01T00:00:00Z")", "timestamp(9)", "outside the years"},
           {R"("01/02/2024")", "date", "--date-order"}}) {
    EXPECT_THAT(converted(json, type), HasSubstr(fault)) << json;
  }
  for (const char* name :
       {"", "decimal", "decimal(2,3)", "decimal(39)", "decimal(4,2", "int(3)", "timestamp(4)"})
    EXPECT_FALSE(column_type_named(name, 6)) << name;
}

TEST(Text, EscapesAreUndone) {
  std::string scratch;
  EXPECT_EQ(text_of(R"("a\"\\\/\t\u00e9\ud83d\ude00\ud83d!")", scratch),
            "a\"\\/\té😀\xef\xbf\xbd!");
}

}  // namespace
}  // namespace sluice::parse::values
