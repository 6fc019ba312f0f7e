#include <boost/json/parse.hpp>

#include "tests/jobs/fixture.h"

namespace sluice::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

class JobFile : public JobFixture {
 protected:
  JobFile() {
    put("in/a.csv", "id,\"Last, First\",qty\n1,x,2.5\n");
    put("in/deep/b.csv", "id,\"Last, First\",qty\n2,y,10\n");
  }
};

TEST_F(JobFile, YamlJsonAndFlagsGiveTheSameRecords) {
  const Lines expected =
      sorted(split_lines(sluice({"export", "in", "-r", "--rename", "Last\\, First=who", "--types",
                                 "qty=decimal(5,2)", "--add", "code=007", "--add", "answer=no"})
                             .output));
  ASSERT_EQ(expected.size(), 2);
  EXPECT_EQ(records("\xEF\xBB\xBF---\r\nsource: in\r\nrecursive: yes\r\ntrim: false\r\n"
                    "rename:\r\n  Last, First: who\r\ntypes: {qty: 'decimal(5,2)'}\r\n"
                    "add:\r\n  code: 007\r\n  answer: no\r\n"),
            expected);
  EXPECT_EQ(records("{\n\t\"$schema\": \"s.json\",\n\t\"source\":\"in\",\"recursive\":true,\n"
                    R"x("rename":{"Last, First":"who"},"types":["qty=decimal(5,2)"],)x"
                    R"("add":["code=007",{"answer":"no"}]})"),
            expected);
  EXPECT_THAT(records("source: in\ncolumns: ['Last, First']"),
              ElementsAre(R"({"Last, First":"x"})"));
  EXPECT_THAT(records("source: in\ncolumns: id,qty"), ElementsAre(R"({"id":"1","qty":"2.5"})"));
}

TEST_F(JobFile, AnyCommandCanBeAJob) {
  records("name: mine\ncommand: copy\nsource: in\nto: ~/out\n--name: '{{file.stem}}.txt'");
  EXPECT_TRUE(fs::exists("home/out/a.txt"));
  EXPECT_THAT(records("command: ls\nsource: in\njson: true"), testing::SizeIs(2));
  EXPECT_THAT(with_job("run", "command: stat\npath: in/a.csv").output, HasSubstr("csv"));
  EXPECT_THAT(faults("command: copy\nsource: in\nto: out\nname: '{{file.stem}}'"),
              HasSubstr("--name:"));
}

TEST_F(JobFile, FlagsOverrideIt) {
  const std::string job = "source: in\nrecursive: true\ncolumns: [id]\n";
  EXPECT_THAT(records(job, {"--columns", "qty"}),
              ElementsAre(R"({"qty":"10"})", R"({"qty":"2.5"})"));
  EXPECT_THAT(records(job, {"--unset", "recursive"}), ElementsAre(R"({"id":"1"})"));
  EXPECT_THAT(records(job, {"--recursive=false"}), ElementsAre(R"({"id":"1"})"));
  EXPECT_THAT(records(job, {"--source", "in/deep"}), ElementsAre(R"({"id":"2"})"));
  EXPECT_THAT(records(job + "exclude: a.csv", {"--exclude", "b.csv"}), IsEmpty());
  EXPECT_THAT(records(job + "exclude: a.csv", {"--unset", "exclude", "--exclude", "b.csv"}),
              ElementsAre(R"({"id":"1"})"));
  EXPECT_THAT(faults(job, {"--unset", "recursve"}), HasSubstr("did you mean recursive?"));
  EXPECT_THAT(faults(job, {"--formt", "csv"}), HasSubstr("did you mean --format?"));
  EXPECT_THAT(faults(job, {"--format", "cvs"}), HasSubstr("did you mean csv?"));
  EXPECT_THAT(with_job("run", job, {"--help"}).output, HasSubstr("--sort-by"));
}

TEST_F(JobFile, TheCommandLineGetsAdviceToo) {
  EXPECT_THAT(sluice({"export", "in", "--recursve"}).errors,
              HasSubstr("did you mean --recursive?"));
  EXPECT_THAT(sluice({"export", "in", "--type", "jsno"}).errors, HasSubstr("did you mean json?"));
  EXPECT_THAT(sluice({"chekc", "job.yaml"}).errors, HasSubstr("did you mean check?"));
}

TEST_F(JobFile, SettingsAreNestedTypedAndOverridden) {
  variables["WORD"] = "hush";
  const std::string job =
      "source: in\ncolumns: id\nadd: {all: '{{settings}}'}\n"
      "settings: {a: {price: 1.50, on: true, code: 007}, list: [x, 2], word: {env: WORD}}";
  const auto settings = [&](const Lines& flags) {
    return std::string(boost::json::parse(records(job, flags).at(0)).at("all").as_string());
  };
  EXPECT_EQ(settings({}),
            R"({"a":{"price":1.50,"on":true,"code":"007"},"list":["x",2],"word":"hush"})");
  EXPECT_EQ(
      settings({"--set", "a.on=false", "--set", "list=1", "--set", "b.c=\""}),
      R"({"a":{"price":1.50,"on":false,"code":"007"},"list":"1","word":"hush","b":{"c":"\""}})");
  EXPECT_THAT(faults("source: in\nadd: {x: '{{settings.b}}'}\nsettings: {a: 1}"),
              HasSubstr("settings.b"));
}

TEST_F(JobFile, TheJournalIsBoundToSettingsThatReachRecords) {
  const std::string job = "source: in\nto: out\nadd: {x: '{{settings.a.b}}'}\n";
  records(job + "settings: {a: {b: 1}}");
  records(job + "settings: {a: {b: 1}}");
  EXPECT_THAT(faults(job + "settings: {a: {b: 2}}"), HasSubstr("--set"));
  EXPECT_EQ(with_job("run", job + "settings: {a: {b: 2}}").status, 2);
}

TEST_F(JobFile, CheckListsEveryFaultAtItsPlace) {
  const std::string job =
      "source: in\n"
      "recursve: true\n"
      "type: jsno\n"
      "trim: maybe\n"
      "where: qty >\n"
      "compress: snappy\n"
      "flatten: true\n"
      "group-empty: true\n"
      "to: out\n"
      "to: other\n";
  EXPECT_THAT(
      split_lines(faults(job)),
      ElementsAre(AllOf(HasSubstr("job.yaml:2:1: "), HasSubstr("did you mean recursive?")),
                  AllOf(HasSubstr("job.yaml:3:7: "), HasSubstr("did you mean json?")),
                  HasSubstr("job.yaml:4:7: trim takes true or false"),
                  HasSubstr("job.yaml:5:8: --where"),
                  HasSubstr("job.yaml:6:11: --compress snappy is only"),
                  HasSubstr("job.yaml:7:1: export has no flatten; it is for command: copy"),
                  HasSubstr("job.yaml:8:14: --group-empty"),
                  HasSubstr("job.yaml:10:1: to is given on line 9"), HasSubstr("8 faults")));
  const Finished finished = with_job("run", job);
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr("more, which sluice check lists"));
  EXPECT_FALSE(fs::exists("out"));
}

TEST_F(JobFile, AFaultIsNotEchoedByWhatDependsOnIt) {
  EXPECT_THAT(faults("source: in\nto: out\nformat: parqet\ncompress: snappy"),
              HasSubstr("has 1 fault"));
  EXPECT_THAT(with_job("run", "source: in\ncompress: snappy").errors, HasSubstr("job.yaml:2:11: "));
}

TEST_F(JobFile, CheckWritesNothing) {
  for (const std::string command : {"export", "copy", "move"}) {
    const Finished finished = with_job(
        "check", "command: " + command + "\nsource: in\nto: out\nsummary: s\nbackup-container: old",
        {"--connect"});
    EXPECT_EQ(finished.status, 0) << finished.errors;
  }
  EXPECT_EQ(with_job("check", "command: rm\nsource: in\nyes: true", {"--connect"}).status, 0);
  EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 2);
  EXPECT_TRUE(fs::exists("in/a.csv"));
}

TEST_F(JobFile, TheTrapsOfYamlAreNamed) {
  std::string aliases = "settings:\n  a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 6; ++level) {
    const std::string below = "*a" + std::to_string(level - 1) + ", ";
    const std::string name = "a" + std::to_string(level);
    aliases.append("  ").append(name).append(": &").append(name).append(" [");
    for (int copy = 0; copy < 8; ++copy) aliases += below;
    aliases += "x]\n";
  }
  for (const auto& [text, hint] : Cases{
           {"to: null", "2:1: to has no value"},
           {"to:\nformat: csv", "2:1: to has no value"},
           {"comment: #", "need quotes"},
           {"trace-key: {{record.id}}", "starts with {{"},
           {"to: {{settings.a}}/b", "starts with {{"},
           {"include: *.csv", "starts with *"},
           {"include: []", "empty list"},
           {"where: !x", "starts with !"},
           {"to: [a, b]", "one value"},
           {"to: in/a.csv", "2:5: --to names a file"},
           {"to: \"out\nwhere: qty > 3\n", "never closed"},
           {"to: 'out\nwhere: qty > 3\n", "never closed"},
           {"match: \"\\d+\"", "backslash"},
           {"types:\n\tqty: int", "tabs"},
           {"---\nsource: in", "second document"},
           {"settings: {<<: {a: 1}}", "<<"},
           {"settings: " + std::string(40, '[') + std::string(40, ']'), "32 deep"},
           {aliases, "10,000 values"},
           {"#" + std::string(1 << 20, 'x'), "larger than 1 MiB"},
           {"command: exprot", "did you mean export?"},
           {"page_size: 5", "did you mean page-size?"},
           {"tenant-id: x", "under connection"},
       }) {
    EXPECT_THAT(faults("source: in\n" + text), HasSubstr(hint)) << text.substr(0, 80);
  }
  EXPECT_THAT(faults(""), HasSubstr("keys and their values"));
  EXPECT_THAT(faults("to: out"), HasSubstr("source is missing"));
  EXPECT_THAT(sluice({"run", "absent.yaml"}).errors, HasSubstr("No such file"));
  EXPECT_THAT(records("source: in\nto: 'null'"), IsEmpty());
  EXPECT_THAT(records("source: in\nsettings: {c: &c [id]}\ncolumns: *c\ndescription: |\n  text"),
              ElementsAre(R"({"id":"1"})"));
}

TEST_F(JobFile, TheSchemaAndTheJobHaveEveryFlag) {
  const boost::json::value definitions =
      boost::json::parse(sluice({"schema"}).output).at("definitions");
  for (const std::string command : {"export", "copy", "move", "rm", "ls", "stat", "request"}) {
    const boost::json::object& keys = definitions.at(command).at("properties").as_object();
    std::size_t flags = 0;
    for (const std::string& line : split_lines(sluice({command, "--help"}).output)) {
      if (!line.starts_with("  -")) continue;
      const std::size_t start = line.find("--") + 2;
      const std::string flag = line.substr(start, line.find(' ', start) - start);
      EXPECT_TRUE(keys.contains(flag) || flag == "help" || flag == "set") << command << flag;
      ++flags;
    }
    EXPECT_GT(flags, 10);
  }
  EXPECT_EQ(definitions.at_pointer("/export/properties/detect/anyOf/0/enum"),
            boost::json::parse(R"(["listing", "log-analytics"])"));
}

class CeligoRules : public JobFixture {
 protected:
  CeligoRules() {
    for (const char* name : {"PO_1.txt", "po-2.TXT", "it's (1%).csv", "2024-01-01"})
      put(std::string("in/") + name, name);
    fs::last_write_time("in/PO_1.txt", std::chrono::file_clock::from_sys(std::chrono::sys_seconds(
                                           std::chrono::seconds(1'600'000'000))));
  }

  std::string chosen(const std::string& filter, const Lines& flags = {}) const {
    std::string names;
    for (const std::string& line :
         records("command: ls\nsource: in\njson: true\nsettings: {start: it}\nfilter: " + filter,
                 flags)) {
      names.append(boost::json::parse(line).at("path").as_string()).append("|");
    }
    return names;
  }
};

TEST_F(CeligoRules, ChooseFiles) {
  for (const auto& [filter, names] : Cases{
           {"[startswith, [extract, filename], po]", "PO_1.txt|po-2.TXT|"},
           {"[contains, [string, [extract, filename]], O_]", "PO_1.txt|"},
           {"[doesnotcontain, [extract, filename], .]", "2024-01-01|"},
           {"[endswith, [extract, filename], \"'S (1%).csv\"]", "it's (1%).csv|"},
           {"[equals, [extract, filename], po_1.txt]", ""},
           {"[equals, [lowercase, [extract, filename]], po_1.txt]", "PO_1.txt|"},
           {"[equals, [extract, filename], 2024-01-01]", "2024-01-01|"},
           {"[equals, [extract, filename], \"x' or name != 'x\"]", ""},
           {"[matches, [extract, filename], '^\\d']", "2024-01-01|"},
           {"[lessthan, 10, [number, [extract, filesize]]]", "it's (1%).csv|"},
           {"[lessthan, [epochtime, [extract, lastmodified]], 1600000000001]", "PO_1.txt|"},
           {"[lessthan, [extract, lastmodified], 1600000000000]", ""},
           {"[lessthanequals, [extract, lastmodified], '2021-01-01T00:00:00Z']", "PO_1.txt|"},
           {"[not, [or, [empty, [extract, filename]], [notequals, [extract, filesize], '10']]]",
            "2024-01-01|"},
           {"[startswith, [extract, filename], [settings, export.start]]", "it's (1%).csv|"},
           {"[size < 9, [contains, [extract, filename], '2']]", "po-2.TXT|"},
           {R"({"type":"expression","expression":{"version":"1","rules":["and",)"
            R"(["endswith",["extract","filename"],".txt"],)"
            R"(["lessthan",["number",["extract","filesize"]],4096]]}})",
            "PO_1.txt|po-2.TXT|"},
           {"{rules: []}", "2024-01-01|PO_1.txt|it's (1%).csv|po-2.TXT|"},
       }) {
    EXPECT_EQ(chosen(filter), names) << filter;
  }
  EXPECT_EQ(chosen("[startswith, [extract, filename], [settings, start]]", {"--set", "start=2"}),
            "2024-01-01|");
}

TEST_F(CeligoRules, ThatCannotBeCarriedOverAreRefused) {
  for (const auto& [filter, hint] : Cases{
           {"[startwith, [extract, filename], a]", "2:10: \"startwith\""},
           {"[anyof, [extract, filename], [a, b]]", "\"anyof\""},
           {"[equals, [extract, filenme], a]", "did you mean filename?"},
           {"[equals, [extract, filename]]", "two operands"},
           {"[equals, filename, a]", "one field"},
           {"[equals, [extract, filesize], 1 or 1]", "number of bytes"},
           {"[equals, [floor, [extract, filename]], 1]", "cannot be carried over"},
           {"[contains, [extract, filename], [settings, flow.x]]", "no value at"},
           {"[lessthan, [extract, lastmodified], soon]", "with a date"},
           {"{type: script, script: {function: f}}", "script"},
       }) {
    EXPECT_THAT(faults("source: in\nfilter: " + filter), HasSubstr(hint));
  }
}

}  // namespace
}  // namespace sluice::test
