#include "tests/select/fixture.h"

namespace sluice::test {
namespace {

class Globs : public SelectFixture {
 protected:
  Globs() {
    add_all({"a.csv", "b.json", "2023/01/c.csv", "2024/01/d.csv", "2024/01/deep/e.csv",
             "2024/02/f.json", "tmp/g.csv"});
  }
};

TEST_F(Globs, ReachIntoDirectoriesAndGoFurtherOnlyIfRecursive) {
  for (int pass = 0; pass < 3; ++pass) {
    if (pass > 0) start_lake(pass == 1 ? Lines{} : Lines{"--flat"});
    EXPECT_THAT(select("*.csv"), ElementsAre("a.csv"));
    EXPECT_THAT(select("20*/*/*.csv"), ElementsAre("2023/01/c.csv", "2024/01/d.csv"));
    EXPECT_THAT(select("2024/**/*.csv"), ElementsAre("01/d.csv", "01/deep/e.csv"));
    EXPECT_EQ(root, "2024/");
    EXPECT_THAT(select("202[!3]/0[1-2]/"), ElementsAre("2024/01/d.csv", "2024/02/f.json"));
    EXPECT_THAT(select("{tmp,2023/01,b.json,none}"),
                ElementsAre("2023/01/c.csv", "b.json", "tmp/g.csv"));
    EXPECT_THAT(select("{*.csv,a.*,a.csv}"), ElementsAre("a.csv"));
    EXPECT_THAT(select("2024/*"), IsEmpty());
    EXPECT_EQ(summary.directories.passed_over, 2);
    EXPECT_FALSE(summary.source_is_empty);
    EXPECT_THAT(select("2024/*1", {"-r"}), ElementsAre("01/d.csv", "01/deep/e.csv"));
    for (const char* nothing : {"*.xml", "none/*.csv", "*/none/*", "{x,y}.csv"}) {
      EXPECT_THAT(select(nothing), IsEmpty());
      EXPECT_TRUE(summary.source_is_empty && summary.all_delivered()) << nothing;
    }
  }
}

TEST_F(Globs, WhatCannotMatchIsNeverListed) {
  start_lake();
  select("2024/*/*.csv");
  EXPECT_THAT(requested("list"), ElementsAre("in/2024", "in/2024/01", "in/2024/02"));
  select("20*/01/deep/*");
  EXPECT_THAT(requested("list"), ElementsAre("in", "in/2023/01/deep", "in/2024/01/deep"));
  EXPECT_THAT(select("20*/01/d.csv"), ElementsAre("2024/01/d.csv"));
  EXPECT_THAT(requested("list"), ElementsAre("in", "in/2023/01/d.csv"));
  EXPECT_THAT(select("", {"-r", "--include", "2024/01/*.csv"}), ElementsAre("2024/01/d.csv"));
  EXPECT_THAT(requested("list"), ElementsAre("in/2024/01"));
  select("", {"-r", "--exclude", "01", "--exclude", "tmp/*", "--exclude", "2023/**"});
  EXPECT_THAT(requested("list"), ElementsAre("in", "in/2024", "in/2024/02"));
}

TEST_F(Globs, ANameThatExistsAsWrittenWins) {
  add_all({"r[1].csv", "r1.csv", "r2.csv", "[ab]/x.csv", "a/y.csv", "s*.csv", "st.csv"});
  EXPECT_THAT(select("s*.csv"), ElementsAre("s*.csv"));
  EXPECT_THAT(select("s\\*.*"), ElementsAre("s*.csv"));
  for (int pass = 0; pass < 3; ++pass) {
    if (pass > 0) start_lake(pass == 1 ? Lines{} : Lines{"--flat"});
    EXPECT_THAT(select("r[1].csv"), ElementsAre("r[1].csv"));
    EXPECT_THAT(select("r[2].csv"), ElementsAre("r2.csv"));
    EXPECT_THAT(select("[ab]/*.csv"), ElementsAre("x.csv"));
    EXPECT_THAT(select("s[*].csv"), ElementsAre("s*.csv"));
  }
}

TEST_F(Globs, AWebUrlEscapesByPercentEncoding) {
  add_all({"a b/s*.csv", "a b/st.csv", "100%/x.csv"});
  const std::string url = start_lake()["blob_endpoint"] + "/data/in/";
  EXPECT_THAT(select(url + "a%20b/s*.csv"), ElementsAre("s*.csv", "st.csv"));
  EXPECT_THAT(select(url + "a%20*/s%2A.csv"), ElementsAre("a b/s*.csv"));
  EXPECT_THAT(select(url + "{{settings.d}}/*", {"--set", "d=100%"}), ElementsAre("x.csv"));
}

TEST_F(Globs, AStarMatchesAnyLocalName) {
  add_all({"odd/\xff.csv", "odd/line\nbreak.csv", "odd/\xc3\xa9.csv"});
  EXPECT_EQ(select("odd/*.csv").size(), 3);
  EXPECT_THAT(select("odd/?.csv"), ElementsAre("\xc3\xa9.csv"));
}

TEST_F(Globs, MarkersAreTakenOnlyByName) {
  add_all({"t/_delta_log/0.json", "t/_SUCCESS", "t/_temporary/p.json", "t/q.json"});
  manner.passes_over_markers = true;
  EXPECT_THAT(select("t/**"), ElementsAre("q.json"));
  EXPECT_EQ(summary.files.markers, 1);
  EXPECT_THAT(select("*/_delta_log/*.json"), ElementsAre("t/_delta_log/0.json"));
}

TEST_F(Globs, MistakesAreRefused) {
  EXPECT_THAT(refusal("**.csv"), HasSubstr("stand alone"));
  EXPECT_THAT(refusal("*/../x"), HasSubstr(".."));
  EXPECT_THAT(refusal("[z-a]"), HasSubstr("backwards"));
  EXPECT_THAT(refusal("{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}"),
              HasSubstr("10,000"));
  start_lake();
  EXPECT_THAT(refusal("?.csv"), HasSubstr("'?'"));
  EXPECT_THAT(refusal("*/a:b"), HasSubstr("':'"));
  EXPECT_THAT(refusal("*\\a"), HasSubstr("separate directories"));
  EXPECT_THAT(refusal("az://da*/in/"), HasSubstr("container cannot have a wildcard"));
}

TEST_F(Globs, ATemplatesValueStaysAName) {
  add("{tmp,2023}/h.csv");
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) start_lake();
    EXPECT_THAT(select("{{settings.d}}/", {"--set", "d=2024/01"}), ElementsAre("d.csv"));
    EXPECT_THAT(select("{{settings.d}}/*", {"--set", "d=*"}), IsEmpty());
    EXPECT_THAT(select("{{settings.d}}/*", {"--set", "d={tmp,2023}"}), ElementsAre("h.csv"));
    EXPECT_THAT(refusal("tmp/{{settings.d}}/", {"--set", "d=.."}),
                HasSubstr("leave its directory"));
    for (const char* nothing : {"d=", "d=/", "d=."})
      EXPECT_THAT(refusal("{{settings.d}}/", {"--set", nothing}), HasSubstr("the source"))
          << nothing;
    EXPECT_THAT(refusal("{{settings.d}}/"), HasSubstr("--set d=VALUE"));
  }
  EXPECT_THAT(select("az://{{settings.c}}/in/tmp/", {"--set", "c=data"}), ElementsAre("g.csv"));
  for (const char* elsewhere : {"c=data/in", "c=data@other"})
    EXPECT_THAT(refusal("az://{{settings.c}}/tmp/", {"--set", elsewhere}),
                HasSubstr("not the name"));
  EXPECT_THAT(refusal("{{settings.d}}", {"--set", "d=x?sig=1"}), HasSubstr("'?'"));
}

}  // namespace
}  // namespace sluice::test
