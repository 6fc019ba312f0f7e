#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_to.hpp>

#include "tests/support/export_fixture.h"
#include "tests/support/packing.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

namespace json = boost::json;

class Preview : public ExportFixture {
 protected:
  json::value preview(Lines arguments) {
    arguments.insert(arguments.begin(), {"preview", "--json"});
    const Finished finished = run_sluice(arguments, variables);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    return json::parse(finished.output);
  }
};

TEST_F(Preview, ShowsHowTheFileWasReadAndATable) {
  write_file(in / "a.csv.gz",
             sample::gzip(filtered("\xef\xbb\xbfStock\n\ntown;n\n東京;1\n\x1b[2J;22\n",
                                   "iconv -f utf-8 -t utf-16le")));
  const Finished finished = run_sluice({"preview", in / "a.csv.gz"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.output,
              AllOf(HasSubstr("layers     gzip\n"), HasSubstr("encoding   UTF-16LE\n"),
                    HasSubstr("header     line 3\n"),
                    HasSubstr("--type csv --encoding UTF-16LE --delimiter ';' --skip-rows 2\n"),
                    HasSubstr("\ntown     n\n-------  --\n東京     1\n\\x1b[2J  22\n")));
}

TEST_F(Preview, ItsFlagsGiveTheSameRecords) {
  for (const char* text :
       {"sep=|\na|b\n1|2\n", "Report\n\na\tb\n1\t2\n", "[{\"a\":1}]", "<r><a b='1'/></r>"}) {
    write_file(in / "file", text);
    const json::value shown = preview({in / "file"});
    Lines arguments = json::value_to<Lines>(shown.at("flags"));
    arguments.insert(arguments.begin(), {"export", in / "file"});
    EXPECT_EQ(run_sluice(arguments).output, json::serialize(shown.at("records").at(0)) + '\n')
        << text;
  }
}

TEST_F(Preview, OffersResourcePaths) {
  write_file(in / "a.json", R"({"data":{"items":[{"id":1},{"id":2}]}})");
  write_file(in / "a.xml", "<r><head/><rows><row a='1'/><row a='2'/></rows></r>");
  EXPECT_EQ(preview({in / "a.json"}).at("paths").at(0).at("path"), "data.items");
  EXPECT_EQ(preview({in / "a.xml"}).at("paths").at(0).at("path"), "/r/rows/row");
  EXPECT_EQ(preview({in / "a.json", "--resource-path", "data.items", "-n", "1"}).at("records"),
            json::parse(R"([{"id":1}])"));
}

TEST_F(Preview, ReadsLittleOfALargeFileInTheLake) {
  const std::string text = numbered_table(0, 400'000).csv;
  write_file(in / "sub/a.csv", text);
  write_file(in / "z/b.zip", zipped({{"one.csv", text}, {"two.csv", "a\n1\n"}}, "-0"));
  start_lake();
  for (const char* source : {"az://data/in/", "az://data/in/z/b.zip"}) {
    const json::value shown = preview({source});
    EXPECT_EQ(shown.at("records").as_array().size(), 10);
    EXPECT_LT(shown.at("bytes_read").as_int64(), 1 << 20);
  }
  EXPECT_EQ(preview({"az://data/in/z"}).at("members"), json::parse(R"(["one.csv","two.csv"])"));
}

TEST_F(Preview, AFileThatCannotBeReadSaysWhy) {
  write_file(in / "a.csv", "a,b;c\n1,2;3\n");
  const Finished finished = run_sluice({"preview", in / "a.csv"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors, AllOf(HasSubstr("a.csv"), HasSubstr("--delimiter")));
  EXPECT_EQ(run_sluice({"preview", in / "none.csv"}).status, 2);
  EXPECT_EQ(run_sluice({"preview", in, "--layout", in / "a.csv"}).status, 2);
}

}  // namespace
}  // namespace sluice::test
