#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <gmock/gmock.h>

#include "tests/support/reading.h"

namespace sluice::test {

namespace json = boost::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

inline const std::string isa =
    "ISA*00*          *00*          *ZZ*SHOP           *ZZ*DEPOT          *250102*0304*^*00501*"
    "000000009*0*T*>~";
inline const std::string gs = "GS*PO*SHOP*DEPOT*20250102*0304*9*X*005010~";
inline const std::string order = "ST*850*0001~BEG*00*SA*P77**20250102~SE*3*0001~";
inline const std::string trailers = "GE*1*9~IEA*1*000000009~";
inline const std::string x12_file = isa + gs + order + trailers;

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// One message around `body`, whose segments are counted by their terminators unless given.
inline std::string x12_with(const std::string& body, const std::string& type = "850",
                            std::ptrdiff_t segments = -1) {
  const auto count = 2 + (segments < 0 ? std::ranges::count(body, '~') : segments);
  return isa + gs + "ST*" + type + "*0001~" + body + "SE*" + std::to_string(count) + "*0001~" +
         trailers;
}

inline std::string edifact_with(const std::string& body, const std::string& syntax = "UNOA:3",
                                const std::string& type = "ORDERS", std::ptrdiff_t segments = -1) {
  const auto count = 2 + (segments < 0 ? std::ranges::count(body, '\'') : segments);
  return "UNB+" + syntax + "+SHOP:14+DEPOT:14+250102:0304+R1'UNH+1+" + type + ":D:96A:UN'" + body +
         "UNT+" + std::to_string(count) + "+1'UNZ+1+R1'";
}

inline std::string wrapped(std::string_view text, std::size_t width, std::string_view line_end) {
  std::string lines;
  for (std::size_t at = 0; at < text.size(); at += width) {
    lines.append(text.substr(at, width)).append(line_end);
  }
  return lines;
}

inline How strictly() {
  How how;
  how.options.type = parse::FileType::x12;
  how.batch_bytes = 64 << 10;
  return how;
}

inline How leniently() {
  How how = strictly();
  how.options.edi.lenient = true;
  return how;
}

inline How with_definition(std::string_view text, How how = strictly()) {
  how.options.edi.definitions.push_back(parse::edi::parse_definition(text));
  return how;
}

inline How with_shipped(std::string_view name, How how = strictly()) {
  return with_definition(parse::edi::shipped_definition(name).value(), std::move(how));
}

// The JSON at `pointer` in the only record of a file that has no rejects.
inline std::string part_of(std::string_view text, std::string_view pointer,
                           const How& how = strictly()) {
  const Reading reading = read_text(text, how);
  if (reading.records.size() != 1 || !reading.rejects.empty()) {
    return "not one record: " + testing::PrintToString(reading);
  }
  const json::value record = json::parse(reading.records[0], {}, {.max_depth = 200});
  // Parsing would hide a key that is repeated, but not the length that it takes.
  EXPECT_EQ(json::serialize(record).size(), reading.records[0].size()) << reading.records[0];
  return json::serialize(record.at_pointer(pointer));
}

// The only reject of a file, with its line.
inline std::string reject_of(std::string_view text, const How& how = strictly()) {
  const Reading reading = read_text(text, how);
  if (reading.rejects.size() != 1) return "not one reject: " + testing::PrintToString(reading);
  return "line " + std::to_string(reading.rejects[0].line) + ", " + reading.rejects[0].cause;
}

}  // namespace sluice::test
