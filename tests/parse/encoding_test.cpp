#include "parse/encoding.h"

#include <gmock/gmock.h>

#include "tests/support/packing.h"
#include "tests/support/reading.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

How in(const std::string& encoding, const std::string& name = "file.csv") {
  How how{name};
  how.options.encoding = encoding;
  return how;
}

std::string encoded(std::string_view text, const std::string& encoding) {
  return filtered(text, "iconv -f utf-8 -t " + encoding);
}

TEST(Encodings, AreDecodedHoweverTheBytesArrive) {
  for (const auto& [encoding, word] : {std::pair{"windows-1252", "€5 café"},
                                       {"utf-16le", "𝄞 Tromsø"},
                                       {"shift_jis", "東京"},
                                       {"gb18030", "北京𝄞"},
                                       {"macintosh", "naïve"},
                                       {"ibm037", "Zürich"}}) {
    const std::string stored = encoded(std::string("town,n\n") + word + ",1\n", encoding);
    How how = in(encoding);
    for (how.arrival_bytes = 0; how.arrival_bytes < 4; ++how.arrival_bytes) {
      how.chunk_bytes = 1 + how.arrival_bytes;
      EXPECT_THAT(read_text(stored, how).records,
                  ElementsAre(std::string(R"({"town":")") + word + R"(","n":"1"})"));
    }
  }
}

TEST(Encodings, LongTextIsWholeAtAnyChunkSize) {
  const Table table = numbered_table(0, 9000);
  How how = in("utf-16be");
  how.chunk_bytes = 1001;
  EXPECT_EQ(read_text(encoded(table.csv, "utf-16be"), how).records, table.records);
}

TEST(Encodings, AMarkIsHonouredWhateverWasAskedFor) {
  for (const char* encoding : {"utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"}) {
    const std::string stored = encoded("\xef\xbb\xbf[\"é\"]", encoding);
    EXPECT_THAT(read_text(stored, {"a.json"}).records, ElementsAre("\"é\"")) << encoding;
    EXPECT_THAT(read_text(sample::gzip(stored), in("windows-1252", "a")).records,
                ElementsAre("\"é\""));
  }
}

TEST(Encodings, BadBytesGiveTheirPositionAndPointToTheOption) {
  EXPECT_THAT(read_text("a,b\nx,caf\xe9\n").rejects[0].cause,
              AllOf(HasSubstr("byte 6 (0xE9)"), HasSubstr("--encoding")));
  EXPECT_THAT(refusal_of("a,b\nx,caf\xe9\n", in("ascii")),
              AllOf(HasSubstr("byte 10 (0xE9)"), HasSubstr("--encoding")));
  EXPECT_THAT(refusal_of("[\n\"caf\xe9\"]", {"a.json"}),
              AllOf(HasSubstr("line 2: byte 5 (0xE9)"), HasSubstr("--encoding")));
  const std::string wide = encoded("a,b\n1,2\n", "utf-16le");
  EXPECT_THAT(refusal_of(wide), HasSubstr("--encoding utf-16le"));
  EXPECT_THAT(refusal_of(wide + 'x', in("utf-16le")), HasSubstr("ends inside"));
}

TEST(Encodings, GoByTheirUsualNames) {
  EXPECT_EQ(parse::encoding_named("utf8"), "UTF-8");
  EXPECT_EQ(parse::encoding_named("CP1252"), "windows-1252");
  for (const char* name : {"iso88591", "shiftjis", "macroman", "ucs-2", "latin1"}) {
    EXPECT_TRUE(parse::encoding_named(name)) << name;
  }
  for (const char* name : {"", "klingon", "../utf-8"})
    EXPECT_FALSE(parse::encoding_named(name)) << name;
}

}  // namespace
}  // namespace sluice::test
