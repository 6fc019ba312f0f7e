#include <random>

#include <boost/json/parse.hpp>
#include <gmock/gmock.h>

#include "parse/json_text.h"
#include "parse/jsonl/grammar.h"
#include "parse/jsonl/kernel.h"
#include "parse/simd/instruction_set.h"
#include "tests/support/reading.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

How lines() {
  return {"file.jsonl"};
}

bool is_valid(std::string_view line) {
  return !parse::jsonl::find_syntax_fault(line) && parse::is_utf8(line);
}

TEST(Jsonl, NumbersKeepTheirDigits) {
  const Lines records{R"({"id":9007199254740993})", R"({"id":18446744073709551617})",
                      "[1.10,1e999,-0]"};
  EXPECT_EQ(read_text(records[0] + '\n' + records[1] + '\n' + records[2], lines()).records,
            records);
}

TEST(Jsonl, SpaceAroundValuesAndBlankLinesGo) {
  const std::string text = "\xef\xbb\xbf{\"a\": 1}\r\n\r\n  \"text\"\t\n \n[1,\r2]\nnull";
  const Reading reading = read_text(text, lines());
  EXPECT_THAT(reading.records, ElementsAre(R"({"a": 1})", R"("text")", "[1, 2]", "null"));
  EXPECT_EQ(reading.blank_lines, 2);
  expect_same_at_every_chunk_size(text, lines());
}

TEST(Jsonl, EachKindOfFaultIsRejectedInPlace) {
  const Lines bad{"{",
                  R"({"a"})",
                  R"({"a":})",
                  R"({"a":1,})",
                  "[1,]",
                  "[,1]",
                  "[1 2]",
                  "{1:2}",
                  R"({"a":1])",
                  R"(["a":1])",
                  "{}{}",
                  "{},{}",
                  "[01]",
                  "[1.]",
                  "[-]",
                  "[.5]",
                  "[1e]",
                  "[+1]",
                  "[tru]",
                  "[nulll]",
                  "[NaN]",
                  R"(["\x"])",
                  R"(["\u12"])",
                  R"(["\ud800"])",
                  R"(["\udc00"])",
                  "[\"\t\"]",
                  "[\"\xff\"]",
                  R"(["open])",
                  "{'a':1}",
                  R"({"a":1,"b"})",
                  R"({"a"::1})",
                  R"({"a":"b":1})",
                  "[1.2.3]",
                  "[1-2]",
                  "[--1]",
                  "[-01]",
                  "[1e5e5]",
                  "[1e5.5]",
                  "[truefalse]",
                  "[1true]",
                  R"({"a":1}x)",
                  R"(x{"a":1})",
                  R"({,"a":1})",
                  R"({"a":1 "b":2})",
                  "[]]",
                  std::string(1025, '[') + std::string(1025, ']')};
  for_each_instruction_set([&] {
    for (const std::string& line : bad) {
      const Reading reading = read_text("{}\n" + line + "\n[]\n", lines());
      EXPECT_THAT(reading.records, ElementsAre("{}", "[]")) << line;
      EXPECT_THAT(reading.rejects, ElementsAre(testing::FieldsAre(2, HasSubstr("byte "), line)));
    }
  });
}

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string line(bool spaced) {
    space_ = spaced;
    return container(0);
  }

  // The same keys every time, with any string or scalar in each place.
  std::string row() {
    space_ = false;
    std::string text = R"({"a":)" + leaf();
    text += R"(,"a key that is longer than any vector is wide":[)" + leaf();
    text += ',' + leaf();
    return text + "]}";
  }

  // One or two small changes, which mostly leave the text almost valid.
  std::string damage(std::string text) {
    static const Lines bytes{"{", "}", "[", "]", ",", ":",  "\"", "\\",   " ",    "0",    "1", "-",
                             ".", "e", "+", "t", "u", "\t", "\r", "\x80", "\xc3", "true", ""};
    for (std::size_t count = 1 + below(2); count > 0 && !text.empty(); --count) {
      text.replace(below(text.size()), below(2), pick(bytes));
    }
    return text;
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }

 private:
  const std::string& pick(const Lines& choices) { return choices[below(choices.size())]; }

  std::string gap() { return std::string(!space_ ? 0 : below(40) == 0 ? 300 : below(2), ' '); }

  std::string string() {
    static const Lines pieces{"a",
                              "key",
                              "é",
                              "日本",
                              "😀",
                              R"(\")",
                              R"(\\)",
                              R"(\n)",
                              R"(\u00e9)",
                              R"(\ud83d\ude00)",
                              "{[,:]} ",
                              std::string(70, 'x'),
                              std::string(300, 'y')};
    std::string text = "\"";
    for (std::size_t count = below(3); count > 0; --count) text += pick(pieces);
    return text + '"';
  }

  std::string value(int depth) {
    return depth < 4 && below(5) == 0 ? container(depth + 1) : leaf();
  }

  std::string leaf() {
    static const Lines scalars{"0",
                               "-0",
                               "7",
                               "120",
                               "-35",
                               "0.5",
                               "-12.25",
                               "1e5",
                               "2E-3",
                               "0e+1",
                               "1.5e7",
                               "true",
                               "false",
                               "null",
                               std::string(80, '9'),
                               std::string(31, '8'),
                               std::string(15, '8') + ".5",
                               "3." + std::string(70, '1')};
    return below(2) == 0 ? string() : pick(scalars);
  }

  std::string container(int depth) {
    const bool object = below(3) > 0;
    std::string text = (object ? "{" : "[") + gap();
    for (std::size_t count = below(5); count > 0; --count) {
      if (object) text += string() + gap() + ':' + gap();
      text += value(depth) + gap();
      if (count > 1) text += ',' + gap();
    }
    return text + (object ? '}' : ']');
  }

  std::mt19937 random_;
  bool space_ = false;
};

TEST(JsonlProperty, ScalarAgreesWithAnotherParser) {
  Generator generator(1);
  std::size_t valid = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string line = generator.damage(generator.line(round % 2 == 0));
    boost::json::error_code error;
    boost::json::parse(line, error);
    // Sluice has no limit on exponents, since it never converts a number.
    if (error == boost::json::error::exponent_overflow) continue;
    ASSERT_EQ(is_valid(line), !error) << line;
    valid += error ? 0 : 1;
  }
  EXPECT_GT(valid, 2000);
  EXPECT_LT(valid, 18'000);
}

TEST(JsonlProperty, KernelAcceptsPlainValidLinesAndNoInvalidOne) {
  for_each_instruction_set([] {
    if (parse::instruction_set() == parse::InstructionSet::baseline) return;
    Generator generator(2);
    for (int round = 0; round < 20'000; ++round) {
      const bool spaced = round % 2 == 0;
      const std::string before =
          round % 3 == 0 ? "" : generator.line(spaced) + (spaced ? "\r\n" : "\n");
      const std::string after = round % 5 == 0 ? generator.line(spaced) + '\n' : "";
      const auto accepts = [&](const std::string& line) {
        const parse::PaddedBuffer window(
            std::string(before).append(line).append("\n").append(after));
        return parse::jsonl::find_valid_lines(window.view()).has_value();
      };
      const std::string line = generator.line(spaced);
      ASSERT_TRUE(accepts(line)) << before << line << '\n' << after;
      const std::string damaged = generator.damage(line);
      if (damaged.empty() || damaged == "\r" || is_valid(damaged)) continue;
      ASSERT_FALSE(accepts(damaged)) << before << damaged << '\n' << after;
    }
  });
}

// The kernel remembers the shape of the last lines it accepted, and has a short cut for that shape.
TEST(JsonlProperty, KernelAcceptsNoInvalidLineAmongLinesOfOneShape) {
  for_each_instruction_set([] {
    if (parse::instruction_set() == parse::InstructionSet::baseline) return;
    Generator generator(5);
    for (int round = 0; round < 10'000; ++round) {
      Lines rows(1 + generator.below(9));
      for (std::string& row : rows) row = generator.row();
      const auto accepts = [&] {
        parse::PaddedBuffer window;
        std::vector<std::uint16_t> ends;
        for (const std::string& row : rows) {
          window.append(row + '\n');
          ends.push_back(static_cast<std::uint16_t>(window.size() - 1));
        }
        const auto found = parse::jsonl::find_valid_lines(window.view());
        EXPECT_TRUE(!found || std::ranges::equal(*found, ends));
        return found.has_value();
      };
      ASSERT_TRUE(accepts()) << testing::PrintToString(rows);
      std::string& victim = rows[generator.below(rows.size())];
      victim = generator.damage(victim);
      ASSERT_TRUE(is_valid(victim) || !accepts()) << victim;
    }
  });
}

TEST(JsonlProperty, VectorEqualsScalarAtEveryChunkSize) {
  for_each_instruction_set([] {
    Generator generator(3);
    for (int round = 0; round < 12; ++round) {
      std::string text;
      while (text.size() < 300) {
        const std::string line = generator.line(false);
        if (line.size() > 200) continue;
        text += (generator.below(4) == 0 ? generator.damage(line) : line) +
                (round % 2 == 0 ? "\n" : "\r\n");
      }
      expect_same_at_every_chunk_size(text, lines());
    }
  });
}

TEST(JsonlProperty, VectorEqualsScalarOnLongFiles) {
  Generator generator(4);
  std::string text = "[\"" + std::string(70'000, 'x') + "\"]\n";
  for (int round = 0; round < 5000; ++round) {
    const std::string line = generator.line(round > 4000);
    text += (round % 500 == 0 ? generator.damage(line) : line) + (round % 700 == 0 ? "\n\n" : "\n");
  }
  How how = lines();
  how.options.kernel = parse::Kernel::scalar;
  const Reading reference = read_text(text, how);
  for_each_instruction_set([&] { EXPECT_TRUE(read_text(text, lines()) == reference); });
}

}  // namespace
}  // namespace sluice::test
