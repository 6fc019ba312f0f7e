#include <boost/json/parse.hpp>

#include "io/azure/container.h"
#include "tests/select/fixture.h"

namespace sluice::test {
namespace {

namespace json = boost::json;

io::Async<> put_empty_blob(io::azure::Container& container, std::string path) {
  io::azure::StorageRequest request = container.request_for("PUT", io::azure::Api::blob, path);
  request.headers.emplace_back("x-ms-blob-type", "BlockBlob");
  request.headers.emplace_back("x-ms-meta-hdi_isfolder", "true");
  const io::http::Response reply =
      co_await container.perform(io::http::Call::Role::query, std::move(request));
  EXPECT_TRUE(reply.ok()) << reply.body;
  container.session().client().cancel();
}

void put_placeholder(const Lake& lake, const std::string& name) {
  io::EventLoop loop;
  io::Access access;
  access.http.ca_file = lake["ca_file"];
  const io::Environment environment(lake.with_key());
  io::azure::Container container(
      loop,
      io::azure::resolve_account(io::azure::parse_location("az://data/"), access, environment),
      "data", access, environment);
  io::spawn(loop, put_empty_blob(container, "in/" + name));
  loop.run();
}

class Browse : public SelectFixture {
 protected:
  Finished run(const Lines& arguments) const { return run_sluice(arguments, variables); }

  // Each entry as its type and its path.
  Lines ls(Lines arguments) const {
    arguments.insert(arguments.begin(), {"ls", "--json"});
    const Finished finished = run(arguments);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    Lines entries;
    for (const std::string& line : split_lines(finished.output)) {
      const json::value entry = json::parse(line);
      entries.push_back(std::string(entry.at("type").as_string()) + ' ' +
                        entry.at("path").as_string().c_str());
    }
    return entries;
  }

  json::value stat(const std::string& path, int status = 0) const {
    const Finished finished = run({"stat", path, "--json"});
    EXPECT_EQ(finished.status, status) << finished.errors;
    return json::parse(finished.output);
  }
};

TEST_F(Browse, LsShowsFoldersSizesTimesAndTotalsInOrder) {
  add("a/x.csv", 1000);
  add("a.csv", 24, now);
  fs::create_directories(in / "empty");
  start_lake({"--page-size", "1"});
  for (const std::string& source : {in.native(), std::string("az://data/in")}) {
    EXPECT_THAT(ls({source}), ElementsAre("file a.csv", "directory a", "directory empty"));
    EXPECT_THAT(ls({source, "-r"}),
                ElementsAre("file a.csv", "directory a", "file a/x.csv", "directory empty"));
    EXPECT_THAT(ls({source, "-r", "--min-size", "25"}), ElementsAre("file a/x.csv"));
    EXPECT_THAT(ls({source + "/e*"}), ElementsAre("directory empty"));
    EXPECT_THAT(ls({source + "/a.csv"}), ElementsAre("file a.csv"));
    const Finished shown = run({"ls", source, "-r"});
    EXPECT_THAT(shown.output, HasSubstr(" 24  2024-06-15T12:00:00Z  a.csv\n"));
    EXPECT_THAT(shown.output, HasSubstr("Z  empty/\n"));
    EXPECT_EQ(shown.errors, "2 files (1.0 KiB) and 2 directories.\n");
  }
}

TEST_F(Browse, AFlatAccountsPlaceholderIsOneDirectory) {
  add_all({"d.csv", "d/x"});
  const Lake& lake = start_lake({"--flat", "--page-size", "1"});
  for (const char* name : {"d", "empty", "slashed/"}) put_placeholder(lake, name);
  EXPECT_THAT(ls({"az://data/in/", "-r"}), ElementsAre("file d.csv", "directory d", "file d/x",
                                                       "directory empty", "directory slashed"));
  EXPECT_EQ(stat("az://data/in/empty").at("child_count"), 0);
  EXPECT_EQ(stat("az://data/in/slashed/").at("child_count"), 0);
}

TEST_F(Browse, StatTellsWhatTheLakeKeeps) {
  write_file(in / "a.csv", "abc");
  start_lake({"--md5", "*.csv", "--leased", "*.csv"});
  const json::value file = stat("az://data/in/a.csv");
  EXPECT_EQ(file.at("md5"), "kAFQmDzST7DWlj99KOF/cg==");
  EXPECT_EQ(file.at("leased"), true);
  EXPECT_EQ(file.at("tier"), "Hot");
}

TEST_F(Browse, LsOfAnAccountListsContainersOrSaysWhyNot) {
  add_all({"a", "../../more/b"});
  const Lake& lake = start_lake({"--page-size", "1"});
  for (const Lines& source :
       {Lines{}, Lines{"az://"}, Lines{lake["blob_endpoint"] + "/?" + lake["sas"]}})
    EXPECT_THAT(ls(source), ElementsAre("container data", "container more"));
  EXPECT_EQ(run({"ls", "-r"}).status, 2);

  const Finished forbidden = run({"ls", lake["blob_endpoint"] + '?' + lake["read_only_sas"]});
  EXPECT_EQ(forbidden.status, 0);
  EXPECT_EQ(forbidden.output, "");
  EXPECT_THAT(forbidden.errors, HasSubstr("may not list containers"));
  EXPECT_EQ(run({"ls", lake["blob_endpoint"] + '?' + lake["expired_sas"]}).status, 1);
}

TEST_F(Browse, LsGoesOnPastADirectoryThatIsRefused) {
  add_all({"a/x", "b/y"});
  start_lake({"--denied", "data/in/a*"});
  const Finished finished = run({"ls", "az://data/in/", "-r"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.output, HasSubstr("b/y"));
  EXPECT_THAT(finished.errors, HasSubstr("az://data/in/a/"));
  EXPECT_THAT(run({"ls", "az://none/"}).errors, HasSubstr("'none' does not exist"));
}

TEST_F(Browse, NamesCannotSteerATerminal) {
  const std::string name = "\x1b[2J\n\xc2\x9b\x7f";
  add(name);
  for (const Lines& command : {Lines{"ls", in}, Lines{"ls", in, "--json"}, Lines{"stat", in}}) {
    const std::string output = run(command).output;
    EXPECT_EQ(output.find_first_of("\x1b\x9b\x7f"), std::string::npos) << output;
  }
  EXPECT_THAT(ls({in}), ElementsAre("file " + name));
}

TEST_F(Browse, AClosedPipeEndsLsQuietly) {
  for (int index = 0; index < 1500; ++index) add(std::string(200, 'x') + std::to_string(index));
  Process process(sluice_command({"ls", in}), {});
  EXPECT_FALSE(process.read_some().empty());
  process.close_output();
  EXPECT_EQ(process.wait(), 0);
  EXPECT_EQ(process.errors(), "");
}

TEST_F(Browse, StatTellsColumnsChildrenAndWhatIsMissing) {
  write_file(in / "a.jsonl", R"({"n":1,"x":null,"m":1}
{"n":1.5,"x":"a","m":[],"b":true})");
  write_file(in / "d/bad.parquet", "not Parquet");
  for (int pass = 0; pass < 3; ++pass) {
    if (pass > 0) start_lake(pass == 1 ? Lines{} : Lines{"--flat"});
    const std::string base = pass == 0 ? in.native() : "az://data/in";
    const json::value file = stat(base + "/a.jsonl");
    EXPECT_EQ(file.at("size"), fs::file_size(in / "a.jsonl"));
    EXPECT_EQ(file.at("column_count"), 4);
    EXPECT_EQ(file.at("columns"),
              json::parse(R"([{"name":"n","type":"number"},{"name":"x","type":"string"},
        {"name":"m","type":"mixed"},{"name":"b","type":"boolean"}])"));
    EXPECT_EQ(stat(base).at("children"),
              json::parse(R"([{"name":"a.jsonl","type":"file"},{"name":"d","type":"directory"}])"));
    const json::value bad = stat(base + "/d/bad.parquet");
    EXPECT_EQ(bad.at("size"), 11);
    EXPECT_TRUE(bad.at("columns").is_null() && bad.at("problem").is_string());
    for (const char* missing : {"/none.csv", "/none/", "/a.jsonl/", "/none[1].csv"})
      EXPECT_EQ(stat(base + missing, 1).at("exists"), false) << missing;
    EXPECT_EQ(run({"stat", base + "/*.csv"}).status, 2);
  }
  EXPECT_EQ(stat("az://data").at("type"), "container");
}

TEST_F(Browse, StatOfAnArchivedFileReadsNothing) {
  write_file(in / "a.csv", "a\n1\n");
  start_lake({"--archived", "*.csv"});
  const json::value file = stat("az://data/in/a.csv");
  EXPECT_EQ(file.at("tier"), "Archive");
  EXPECT_THAT(file.at("problem").as_string().c_str(), HasSubstr("rehydrate"));
  EXPECT_THAT(requested("read"), IsEmpty());
}

TEST_F(Browse, PreviewFindsItsFileByGlobAndTemplate) {
  write_file(in / "a/one.csv", "a\n1\n");
  write_file(in / "b/two.json", R"({"rows":[{"b":2}]})");
  start_lake();
  const Finished shown = run({"preview", "az://{{settings.c}}/in/*/*.json", "--set", "c=data",
                              "--set", "p=rows", "--resource-path", "{{settings.p}}", "--json"});
  EXPECT_EQ(json::parse(shown.output).at("records"), json::parse(R"([{"b":2}])"));
  EXPECT_THAT(run({"preview", "az://data/in/*.xml"}).errors, HasSubstr("no file to show"));
}

TEST_F(Browse, TheJournalIsBoundToTheRenderedResourcePath) {
  write_file(in / "a.json", R"({"a":[{"n":1}],"b":[{"n":2}]})");
  const auto status_with = [&](const Lines& more) {
    Lines command{"export", in, "--to", scratch / "out", "--resource-path"};
    command.insert(command.end(), more.begin(), more.end());
    return run(command).status;
  };
  EXPECT_EQ(status_with({"{{settings.p}}", "--set", "p=a"}), 0);
  EXPECT_THAT(read_parts(scratch / "out"), ElementsAre(R"({"n":1})"));
  EXPECT_EQ(status_with({"{{settings.p}}", "--set", "p=b"}), 2);
  EXPECT_EQ(status_with({"a", "--set", "p=a"}), 0);
}

}  // namespace
}  // namespace sluice::test
