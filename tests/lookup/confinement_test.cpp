#include <fmt/core.h>

#include "tests/lookup/fixture.h"

namespace sluice::test {
namespace {

class Confinement : public EveryStore {
 protected:
  Confinement() {
    for (const char* name : {"../secret.csv", "../in2/secret.csv", "../../other/secret.csv"})
      write_file((in / name).lexically_normal(), "n\nhidden\n");
    write_file(in / "sub/a.csv", "n\nopen\n");
  }
};
INSTANTIATE_TEST_SUITE_P(Lookup, Confinement, every_store(), store_name);

TEST_P(Confinement, NoValueLeadsOutside) {
  const Lines records = with_ids({"..",
                                  ".",
                                  "",
                                  "/",
                                  "...",
                                  ".. /secret.csv",
                                  "../secret.csv",
                                  "sub/../../secret.csv",
                                  "./../secret.csv",
                                  "../in2/",
                                  "../../other/secret.csv",
                                  "..\\secret.csv",
                                  "%2e%2e/secret.csv",
                                  "..%2fsecret.csv",
                                  "%2e%2e%5csecret.csv",
                                  "%252e%252e/secret.csv",
                                  (in.parent_path() / "secret.csv").native(),
                                  "/../secret.csv",
                                  "az://data/secret.csv",
                                  "az://other/secret.csv",
                                  "sub//a.csv",
                                  "sub/a.csv?x=1",
                                  "sub/a.csv#x",
                                  "sub/a.csv\n",
                                  std::string("sub/a.csv\0x", 11),
                                  "*",
                                  "**",
                                  "sub/*.csv",
                                  "sub/?.csv",
                                  "sub/[a].csv",
                                  "sub/{a,b}.csv",
                                  std::string(5000, 'a')});
  std::vector<Lines> commands;
  for (const std::string& text : {base + "{{id}}", base + "{{{id}}}"}) {
    for (const char* kind : {"--records", "--list", "--properties"})
      commands.push_back({kind, text});
    commands.push_back({"--files", text, "--files-to", out});
    if (GetParam() != "local") commands.push_back({"--request", "GET " + text});
  }
  for (const Lines& words : commands) {
    const Finished run = look_up(records, words);
    EXPECT_EQ(run.output, "") << words[0] << ' ' << words[1];
    EXPECT_EQ(counted("records", "rejected"), records.size()) << words[0] << ' ' << words[1];
  }
  EXPECT_FALSE(fs::exists(out));
}

TEST_P(Confinement, NoValueWidensAFileToItsDirectory) {
  for (const char* text : {"sub/{{id}}", "sub/{{default id ''}}", "sub/{{#if id}}{{id}}{{/if}}",
                           "{{dir}}/{{#if id}}{{id}}{{/if}}", "sub/{{id}}*"}) {
    const Finished run =
        look_up({R"({"dir":"sub"})", R"({"dir":"sub","id":""})", R"({"dir":"sub","id":null})"},
                {"--records", base + text, "--on-missing", "null"});
    EXPECT_EQ(run.output, "") << text;
    EXPECT_EQ(counted("lookups", "failed"), 3) << text;
  }
}

TEST_P(Confinement, PunctuationInAValueIsPartOfTheName) {
  const Lines names{"a*", "a?", "[a]", "{a,b}", "a b+c&d=#", "100%25", "Tromsø", "x/y"};
  write_file(in / "a-1.jsonl", "0");
  Lines wanted;
  for (const std::string& name : names) {
    write_file(in / (name + "-1.jsonl"), '"' + name + '"');
    wanted.push_back(fmt::format(R"({{"id":"{0}","lookup":["{0}"]}})", name));
  }
  for (const char* text : {"{{{id}}}-1.jsonl", "{{{id}}}-*.jsonl"})
    EXPECT_EQ(split_lines(look_up(with_ids(names), {"--records", base + text}).output), wanted);
}

TEST_P(Confinement, APathInDoubleBracesIsNotTakenForMissing) {
  const Finished run =
      look_up(with_ids({"sub/a.csv"}), {"--records", base + "{{id}}", "--on-missing", "null"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.errors, HasSubstr("write {{{x}}}"));
}

using FixedPart = LookupFixture;

TEST_F(FixedPart, HoldsTheAccountAndTheContainer) {
  const std::string endpoint = use_lake()["blob_endpoint"];
  for (const std::string& text :
       Lines{"{{{id}}}", "az://{{id}}/a.csv", "az://data{{id}}/a.csv", endpoint + "/{{id}}/a.csv",
             endpoint + "/data{{id}}", endpoint + "{{id}}/data/a.csv",
             endpoint + "/data/{{id}}?sig={{id}}", endpoint + "/data/a.csv?sig={{id}}"}) {
    EXPECT_EQ(look_up(with_ids({"a"}), {"--records", text}).status, 2) << text;
  }
  for (const Lines& words : std::vector<Lines>{
           {"--request", "GET az://{{id}}?restype=container"},
           {"--request", "GET az://data/a?{{id}}"},
           {"--request", "PUT az://data/a", "--header", "x-ms-rename-source: /data/{{id}}"}}) {
    EXPECT_EQ(look_up(with_ids({"a"}), words).status, 2) << words[1];
  }
}

TEST_F(FixedPart, MayComeFromSettingsAndEndInASas) {
  write_file(in / "a b/c?d.jsonl", "1");
  const Lake& lake = use_lake();
  variables = lake.trusting();
  const Finished run = look_up(
      with_ids({"c?d", "none"}),
      {"--records",
       lake["blob_endpoint"] + "/{{settings.c}}/in/a%20b/{{id}}.jsonl?" + lake["read_only_sas"],
       "--set", "c=data", "--on-missing", "null"});
  EXPECT_THAT(split_lines(run.output),
              ElementsAre(R"({"id":"c?d","lookup":[1]})", R"({"id":"none","lookup":null})"))
      << run.errors;
}

TEST_F(FixedPart, IsNotLeftByASymbolicLink) {
  write_file(scratch / "outside/secret.csv", "n\nhidden\n");
  write_file(in / "mixed/a.csv", "n\nopen\n");
  fs::create_symlink(scratch / "outside/secret.csv", in / "file.csv");
  fs::create_symlink(scratch / "outside/secret.csv", in / "mixed/b.csv");
  fs::create_directory_symlink(scratch / "outside", in / "folder");
  fs::create_symlink(in / "mixed/a.csv", in / "inside.csv");
  const Lines records =
      with_ids({"file.csv", "folder", "folder/secret.csv", "mixed", "inside.csv"});
  for (const Lines& words : std::vector<Lines>{{"--records", base + "{{{id}}}"},
                                               {"--list", base + "{{{id}}}"},
                                               {"--files", base + "{{{id}}}", "--files-to", out}}) {
    const Finished run = look_up(records, words);
    EXPECT_THAT(split_lines(run.output), ElementsAre(HasSubstr("inside.csv"))) << words[0];
    EXPECT_THAT(run.errors, HasSubstr("a symbolic link leads from there out of"));
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(out), {}), 1);
}

}  // namespace
}  // namespace sluice::test
