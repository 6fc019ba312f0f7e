#include "tests/transfer/transfer_fixture.h"

namespace sluice::test {
namespace {

using testing::Not;
using testing::SizeIs;

struct Route {
  const char* name;
  bool from_lake;
  bool to_lake;
  Lines lake_options{};
  bool has_only_dfs = false;
};

std::ostream& operator<<(std::ostream& stream, const Route& route) {
  return stream << route.name;
}

class EveryRoute : public TransferFixture, public testing::WithParamInterface<Route> {
 protected:
  void connect(const Lines& more = {}) {
    Lines flags = GetParam().lake_options;
    flags.insert(flags.end(), more.begin(), more.end());
    const Lake& lake = start_lake(flags);
    if (!GetParam().has_only_dfs) return;
    variables["AZURE_STORAGE_CONNECTION_STRING"] =
        "AccountName=devlake;AccountKey=" + lake["key"] + ";DfsEndpoint=" + lake["dfs_endpoint"];
  }

  Finished transfer(const std::string& command, const Lines& more = {}) {
    Lines words{command,
                GetParam().from_lake ? "az://data/in/" : in.native(),
                "-r",
                "--memory",
                "64MiB",
                "--to",
                GetParam().to_lake ? "az://fresh/there/" : there.native()};
    words.insert(words.end(), more.begin(), more.end());
    return sluice(words);
  }

  const fs::path there = lake_root / "fresh/there";
};

TEST_P(EveryRoute, CopiesEveryByteAndThenOnlyWhatIsNew) {
  const Tree files = put_variety();
  connect();
  const Finished first = transfer("copy");
  EXPECT_EQ(first.status, 0) << first.errors;
  EXPECT_EQ(tree_of(there), files);

  put("sub/new", "new");
  fs::remove(there / "a.txt");
  EXPECT_EQ(transfer("copy").status, 0);
  EXPECT_EQ(counted("files", "copied"), 2);
  EXPECT_EQ(counted("files", "already_copied"), 6);
  EXPECT_LT(counted("bytes", "read"), 100);
  EXPECT_EQ(tree_of(there), tree_of(in));
}

TEST_P(EveryRoute, MovesThroughFaultsAndLostReplies) {
  const Tree files = put_variety();
  connect({"--faults", "0.2", "--seed", "5"});
  const Finished moved = transfer("move");
  EXPECT_EQ(moved.status, 0) << moved.errors;
  EXPECT_EQ(tree_of(there), files);
  EXPECT_THAT(tree_of(in), IsEmpty());
  EXPECT_EQ(counted("sources", "deleted"), 7);
}

TEST_P(EveryRoute, ReplacesADifferentFileOnlyWhenAsked) {
  put("same", noise(600'000));
  put("other", noise(600'000) + "1");
  write_file(there / "same", noise(600'000));
  write_file(there / "other", noise(600'000) + "2");
  connect();
  const Finished refused = transfer("move");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, AllOf(HasSubstr("other is there already"), HasSubstr("--overwrite")));
  EXPECT_EQ(read_file(there / "other").back(), '2');
  EXPECT_TRUE(fs::exists(in / "other"));
  EXPECT_FALSE(fs::exists(in / "same"));

  EXPECT_EQ(transfer("move", {"--overwrite"}).status, 0);
  EXPECT_EQ(read_file(there / "other").back(), '1');
  EXPECT_THAT(tree_of(in), IsEmpty());
}

TEST_P(EveryRoute, ADryRunChangesNothing) {
  const Tree files = put_variety();
  connect();
  const Finished planned = transfer("move", {"--dry-run", "--backup-container", scratch / "done"});
  EXPECT_EQ(planned.status, 0) << planned.errors;
  EXPECT_THAT(split_lines(planned.output), SizeIs(21));
  EXPECT_THAT(planned.output, AllOf(HasSubstr("there/large.bin"), HasSubstr("delete    3.1 MiB")));
  EXPECT_THAT(planned.errors, HasSubstr("Would move 7 files (3.3 MiB)"));
  EXPECT_EQ(tree_of(in), files);
  EXPECT_FALSE(fs::exists(lake_root / "fresh") || fs::exists(scratch / "done"));
}

INSTANTIATE_TEST_SUITE_P(Copy, EveryRoute,
                         testing::Values(Route{"Local", false, false}, Route{"Down", true, false},
                                         Route{"Up", false, true}, Route{"Across", true, true},
                                         Route{"AcrossFlat", true, true, {"--flat"}},
                                         Route{
                                             "Relayed", true, true, {"--flat", "--no-server-copy"}},
                                         Route{"OnlyDfs", true, true, {}, true}),
                         testing::PrintToStringParamName());

class Copy : public TransferFixture {};

TEST_F(Copy, TheServiceDoesTheWorkWhereItCan) {
  const Tree files = put_variety();
  const Lake& lake = start_lake();
  EXPECT_EQ(sluice({"copy", "az://data/in", "-r", "--to", "az://two/"}).status, 0);
  EXPECT_EQ(counted("copies", "by_service"), 6);
  variables = lake.with_principal();
  EXPECT_EQ(sluice({"copy", "az://two/", "-r", "--to", "az://three/"}).status, 0);
  EXPECT_EQ(counted("copies", "by_service"), 6);
  EXPECT_EQ(sluice({"move", "az://three/", "-r", "--to", "az://four/x/", "--settle", "0"}).status,
            0);
  EXPECT_EQ(counted("copies", "renamed"), 7);
  EXPECT_THAT(lake.requests("operation", "read"), IsEmpty());
  EXPECT_EQ(tree_of(lake_root / "four/x"), files);
}

TEST_F(Copy, AWrongStoredMd5FailsTheFileOnEveryPath) {
  for (const char* kind : {"good", "bad"}) {
    put(std::string(kind) + "/small", "small");
    put(std::string(kind) + "/large", noise(2'500'000));
  }
  start_lake({"--flat", "--md5", "*/good/*", "--wrong-md5", "*/bad/*"});
  const Tree good = tree_of(in / "good");
  int round = 0;
  for (const Lines& way : {Lines{}, Lines{"--decompress"}}) {
    for (const bool to_lake : {false, true}) {
      const std::string name = "to" + std::to_string(++round);
      Lines words{"copy",
                  "az://data/in/",
                  "-r",
                  "--memory",
                  "64MiB",
                  "--to",
                  to_lake ? "az://" + name : (lake_root / name).native()};
      words.insert(words.end(), way.begin(), way.end());
      EXPECT_THAT(sluice(words).errors, HasSubstr("bad/large: the file's MD5 is"));
      EXPECT_EQ(counted("files", "failed"), 2);
      EXPECT_EQ(counted("copies", "md5_checked"), 2);
      EXPECT_EQ(tree_of(lake_root / name / "good"), good);
      EXPECT_THAT(tree_of(lake_root / name / "bad"), IsEmpty());
    }
  }
  EXPECT_THAT(run_sluice({"stat", "az://to2/good/large", "--json"}, variables).output,
              HasSubstr("==\""));
}

TEST_F(Copy, ACustomersKeyIsNeededToReadWhatItWrote) {
  const Tree files = put_variety();
  const Lake& lake = start_lake();
  variables["KEY"] = lake["encryption_key"];
  EXPECT_EQ(sluice({"copy", "az://data/in/", "-r", "--memory", "64MiB", "--to", "az://safe/",
                    "--to-encryption-key-env", "KEY"})
                .status,
            0);
  EXPECT_THAT(sluice({"copy", "az://safe/a.txt", "--to", out}).errors,
              HasSubstr("--encryption-key"));
  EXPECT_EQ(sluice({"move", "az://safe/", "-r", "--settle", "0", "--encryption-key-env", "KEY",
                    "--backup-container", "done", "--to", out})
                .status,
            0);
  EXPECT_EQ(tree_of(out), files);
  EXPECT_EQ(sluice({"copy", "az://done/a.txt", "--to", scratch / "other"}).status, 1);
}

TEST_F(Copy, OneFileMayBeGivenANewName) {
  put("a.csv", "a");
  start_lake();
  EXPECT_EQ(sluice({"copy", "az://data/in/a.csv", "--to", out / "b.csv"}).status, 0);
  EXPECT_EQ(sluice({"copy", in / "a.csv", "--to", out / "folder"}).status, 0);
  EXPECT_EQ(sluice({"copy", in / "a.csv", "--to", out / "v1.2/"}).status, 0);
  EXPECT_EQ(sluice({"copy", "-", "--to", out / "piped"}, in / "a.csv").status, 0);
  EXPECT_EQ(tree_of(out),
            (Tree{{"b.csv", "a"}, {"folder/a.csv", "a"}, {"piped", "a"}, {"v1.2/a.csv", "a"}}));
  EXPECT_EQ(sluice({"copy", "-", "--to", "az://data/piped.csv"}, in / "a.csv").status, 0);
  EXPECT_EQ(read_file(lake_root / "data/piped.csv"), "a");
  EXPECT_EQ(sluice({"copy", "-", "--to", out}, in / "a.csv").status, 2);
}

TEST_F(Copy, NamesComeFromFlatteningOrATemplate) {
  put("x/a.csv", "1");
  put("y/b.csv", "2");
  sluice({"copy", in / "*/*.csv", "--flatten", "--to", out / "flat"});
  sluice({"copy", in, "-r", "--name", "{{settings.by}}/{{uppercase file.stem}}.txt", "--set",
          "by=me", "--to", out});
  sluice({"copy", in, "-r", "--name", "size={{file.size}}/", "--to", out});
  EXPECT_EQ(tree_of(out), (Tree{{"flat/a.csv", "1"},
                                {"flat/b.csv", "2"},
                                {"me/A.txt", "1"},
                                {"me/B.txt", "2"},
                                {"size=1/x/a.csv", "1"},
                                {"size=1/y/b.csv", "2"}}));
}

TEST_F(Copy, TwoSourcesNeverShareAFlattenedName) {
  put("x/a", "equal");
  put("y/a", "equal");
  const Lines move{"move", in, "-r", "--flatten", "--sequential", "--to", out};
  EXPECT_THAT(sluice(move).errors, HasSubstr("y/a: another file has the destination"));
  EXPECT_EQ(sluice(move).status, 1);
  EXPECT_EQ(tree_of(in), (Tree{{"y/a", "equal"}}));
  EXPECT_EQ(sluice({"move", in, "-r", "--flatten", "--overwrite", "--to", out}).status, 2);
}

TEST_F(Copy, SequentialGoesInTheOrderOfThePaths) {
  const Lines names{"a", "b/1", "b/2", "c", "d/e/f", "z"};
  for (const std::string& name : names) put(name, name);
  const Lake& lake = start_lake({"--latency-ms", "2"});
  sluice({"copy", in, "-r", "--sequential", "--to", "az://too/"});
  Lines written;
  for (const Lake::Request& request : lake.requests("operation", "put_blob")) {
    written.push_back(request.at("path").substr(4));
    EXPECT_EQ(request.at("in_flight"), "1");
  }
  EXPECT_EQ(written, names);
}

TEST_F(Copy, NothingIsWrittenOutsideTheDestination) {
  put("link/a", "a");
  put("b", "b");
  fs::create_directories(scratch / "elsewhere");
  fs::create_directories(out);
  fs::create_directory_symlink(scratch / "elsewhere", out / "link");
  fs::create_symlink(in / "b", out / "b");
  EXPECT_THAT(sluice({"move", in, "-r", "--to", out}).errors, HasSubstr("a symbolic link"));
  EXPECT_EQ(counted("files", "failed"), 2);
  EXPECT_THAT(sluice({"copy", in, "--name", "../elsewhere/", "--to", out}).errors,
              HasSubstr("could lead outside"));
  EXPECT_THAT(tree_of(scratch / "elsewhere"), IsEmpty());
  EXPECT_THAT(tree_of(in), SizeIs(2));
}

TEST_F(Copy, TheSourceIsNeverItsOwnDestination) {
  put("a", "1");
  put("in/a", "2");
  EXPECT_EQ(sluice({"move", in, "-r", "--to", in}).status, 2);
  EXPECT_EQ(sluice({"move", in / "a", "--to", in}).status, 1);
  fs::create_directories(out);
  fs::create_hard_link(in / "a", out / "a");
  EXPECT_THAT(sluice({"move", in / "a", "--to", out}).errors, HasSubstr("this very file"));

  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(sluice({"copy", in, "-r", "--to", in / "copy"}).status, 0);
  EXPECT_THAT(tree_of(in), SizeIs(4));
  EXPECT_THAT(sluice({"move", in, "-r", "--overwrite", "--to", in.parent_path()}).errors,
              HasSubstr("would lie in the source"));
  EXPECT_EQ(tree_of(in), (Tree{{"in/a", "2"}}));
}

TEST_F(Copy, ALocalCopyIsNoMoreOpenThanItsSourceAndAsOld) {
  put("secret", "s");
  fs::permissions(in / "secret", fs::perms::owner_read | fs::perms::owner_write);
  sluice({"copy", in, "--to", out});
  sluice({"copy", in, "--merge", "merged", "--to", out});
  for (const char* name : {"secret", "merged"})
    EXPECT_EQ(fs::status(out / name).permissions(), fs::status(in / "secret").permissions());
  EXPECT_LT(
      std::chrono::abs(fs::last_write_time(out / "secret") - fs::last_write_time(in / "secret")),
      std::chrono::seconds(1));
}

TEST_F(Copy, AFileThatCannotBeReadFailsAlone) {
  put("cold", "1");
  put("denied", "2");
  put("fine", "3");
  start_lake({"--flat", "--archived", "*/cold", "--denied", "*/denied"});
  const Finished moved = sluice({"move", "az://data/in/", "--to", "az://too/"});
  EXPECT_THAT(moved.errors,
              AllOf(HasSubstr("rehydrate"), HasSubstr("lacks"), Not(HasSubstr("sig="))));
  EXPECT_EQ(tree_of(lake_root / "too"), (Tree{{"fine", "3"}}));
  EXPECT_THAT(tree_of(in), SizeIs(2));
}

TEST_F(Copy, AMoveFromAListCanBeRunAgain) {
  put("a", "1");
  put("b.csv", "id\n1\n");
  write_file(scratch / "list", "a\n");
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(sluice({"move", in, "--files-from", scratch / "list", "--to", out}).status, 0);
  write_file(scratch / "list", "b.csv\n");
  EXPECT_EQ(sluice({"export", in, "--files-from", scratch / "list", "--delete-source", "--to", out})
                .status,
            0);
  write_file(scratch / "list", "b.csv\nnever.csv\n");
  sluice({"export", in, "--files-from", scratch / "list", "--delete-source", "--to", out});
  EXPECT_EQ(counted("files", "already_exported"), 1);
  EXPECT_EQ(counted("files", "failed"), 1);
}

TEST_F(Copy, AMistakenCommandCreatesNothing) {
  put("a", "1");
  EXPECT_THAT(sluice({"copy", in, out}).errors, HasSubstr("put --to before"));
  EXPECT_EQ(sluice({"copy", in}).status, 2);
  for (const char* mistyped :
       {"az:/sales/in/", "acme.blob.core.windows.net/sales/", "x/?sv=1&sig=secret"})
    EXPECT_EQ(sluice({"move", in, "--dry-run", "--to", mistyped}).status, 2) << mistyped;
  for (const char* pattern : {".csv", "*.csv;*.txt", "*.csv *.txt"})
    EXPECT_EQ(sluice({"move", in, "--exclude", pattern, "--to", out}).status, 2) << pattern;
  EXPECT_EQ(sluice({"move", in, "--backup-container", out, "--to", out}).status, 2);
  EXPECT_EQ(sluice({"move", in, "--to", "null"}).status, 2);
  EXPECT_EQ(sluice({"move", in / "a", in / "b", "--to", out}).status, 2);
  EXPECT_EQ(sluice({"copy", in, "--to", in / "a/below"}).status, 2);
  EXPECT_EQ(sluice({"copy", in / "absent/", "--to", out}).status, 0);
  EXPECT_FALSE(fs::exists(out));
}

}  // namespace
}  // namespace sluice::test
