#include "engine/transfer/joiner.h"
#include "tests/support/packing.h"
#include "tests/transfer/transfer_fixture.h"

namespace sluice::test {
namespace {

using testing::SizeIs;

class Unpack : public TransferFixture {};

TEST_F(Unpack, LayersAndArchivesComeOffOnEveryRoute) {
  const std::string large = noise(1'500'000);
  const std::string workbook = zipped({{"xl/workbook.xml", "x"}});
  put("a.csv.gz", filtered("a", "gzip"));
  put("sub/large.bin.xz", filtered(large, "xz -0"));
  put("b.zip", zipped({{"x/1.txt", "1"}, {"2.txt.bz2", filtered("2", "bzip2")}, {"large", large}}));
  put("c.tgz", filtered(tarred({{"3.txt", "3"}, {"empty", ""}}), "gzip"));
  put("book.xlsx", workbook);
  put("plain", "plain");
  const fs::path wanted = scratch / "wanted";
  for (const auto& [name, bytes] : Members{{"a.csv", "a"},
                                           {"sub/large.bin", large},
                                           {"b/x/1.txt", "1"},
                                           {"b/2.txt", "2"},
                                           {"b/large", large},
                                           {"c/3.txt", "3"},
                                           {"c/empty", ""},
                                           {"book.xlsx", workbook},
                                           {"plain", "plain"}}) {
    write_file(wanted / name, bytes);
  }
  start_lake({"--faults", "0.1"});
  int round = 0;
  for (const std::string& source : {in.native(), std::string("az://data/in/")}) {
    for (const bool to_lake : {false, true}) {
      const std::string name = "to" + std::to_string(++round);
      const Lines words{
          "copy",     source,  "-r",   "--decompress",
          "--memory", "64MiB", "--to", to_lake ? "az://" + name : (lake_root / name).native()};
      const Finished first = sluice(words);
      EXPECT_EQ(first.status, 0) << first.errors;
      EXPECT_EQ(tree_of(lake_root / name), tree_of(wanted));
      sluice(words);
      EXPECT_EQ(counted("files", "already_copied"), 6);
    }
  }
}

TEST_F(Unpack, DecryptsWithOrWithoutDecompressing) {
  const Gpg gpg;
  gpg.make_key("ours", "future-default");
  write_file(scratch / "key", gpg.run("", "--export-secret-keys ours"));
  const std::string packed = filtered("secret", "gzip");
  put("a.csv.gz.pgp", gpg.run(packed, "--encrypt --recipient ours"));
  sluice({"copy", in, "--pgp-key", scratch / "key", "--to", out});
  sluice({"copy", in, "--pgp-key", scratch / "key", "--decompress", "--to", out});
  EXPECT_EQ(tree_of(out), (Tree{{"a.csv.gz", packed}, {"a.csv", "secret"}}));

  std::string altered = gpg.run(noise(2'000'000), "--encrypt --recipient ours -z 0");
  altered[1'500'000] ^= 1;
  put("altered.pgp", altered);
  EXPECT_EQ(sluice({"move", in / "altered.pgp", "--pgp-key", scratch / "key", "--to", out}).status,
            1);
  EXPECT_THAT(tree_of(out), SizeIs(2));
  EXPECT_THAT(tree_of(in), SizeIs(2));
}

TEST_F(Unpack, ADamagedFileLeavesNothingAndStays) {
  std::string packed = filtered(noise(2'000'000), "gzip -1");
  packed[packed.size() - 6] ^= 1;
  put("a.gz", packed);
  std::string archive = filtered(tarred({{"first", "1"}, {"second", noise(2'000'000)}}), "gzip -1");
  archive[archive.size() - 6] ^= 1;
  put("b.tgz", archive);
  EXPECT_THAT(sluice({"move", in, "--decompress", "--to", out}).errors, HasSubstr("a.gz: "));
  EXPECT_THAT(tree_of(out), IsEmpty());
  EXPECT_THAT(tree_of(in), SizeIs(2));
}

TEST_F(Unpack, AnArchiveWithLinksIsNotDeleted) {
  write_file(scratch / "members/file", "1");
  fs::create_symlink("file", scratch / "members/link");
  const std::string enter = "cd " + (scratch / "members").native();
  put("a.tar", filtered("", enter + " && tar c file link"));
  put("b.zip", filtered("", enter + " && zip -qy ../b.zip file link && cat ../b.zip"));
  EXPECT_THAT(sluice({"move", in, "--decompress", "--to", out}).errors, HasSubstr("holds links"));
  EXPECT_EQ(tree_of(out), (Tree{{"a/file", "1"}, {"b/file", "1"}}));
  EXPECT_THAT(tree_of(in), SizeIs(2));
}

TEST_F(Unpack, NoMemberLeadsOutsideOrOverAnother) {
  put("up.tar", tarred({{"bad", "1"}, {"good", "2"}}, "-P --transform s,bad,../../escaped,"));
  put("root.tar",
      tarred({{"bad", "1"}}, "-P --transform s,bad," + (scratch / "escaped").native() + ","));
  put("twice.tar", tarred({{"a", "1"}, {"b", "2"}}, "--transform s,b,a,"));
  const Finished moved = sluice({"move", in, "--decompress", "--to", out});
  EXPECT_THAT(moved.errors, AllOf(HasSubstr("could lead outside"), HasSubstr("another file has")));
  EXPECT_FALSE(fs::exists(scratch / "escaped"));
  EXPECT_EQ(tree_of(out), (Tree{{"up/good", "2"}, {"twice/a", "1"}}));
  EXPECT_THAT(tree_of(in), SizeIs(3));
}

class Merge : public TransferFixture {};

TEST_F(Merge, JoinsInTheOrderOfThePathsWithOneHeader) {
  std::string whole = "id\n";
  for (int number = 100; number < 400; ++number) {
    const std::string rows =
        std::string(number % 50 == 0 ? 400'000 : 1, 'x') + std::to_string(number);
    put("d" + std::to_string(number / 100) + '/' + std::to_string(number) + ".csv",
        "id\n" + rows + '\n');
    whole += rows + '\n';
  }
  start_lake({"--faults", "0.05"});
  sluice({"copy", in, "-r", "--merge", "all.csv", "--to", out});
  EXPECT_TRUE(read_file(out / "all.csv") == whole);
  EXPECT_EQ(counted("copies", "headers_left_out"), 299);

  Lines words{"copy",     "az://data/in/", "-r",   "--merge",  "all.csv",
              "--memory", "64MiB",         "--to", "az://too/"};
  EXPECT_EQ(sluice(words).status, 0);
  words[0] = "move";
  EXPECT_EQ(sluice(words).status, 0);
  EXPECT_EQ(counted("files", "already_copied"), 300);
  EXPECT_TRUE(read_file(lake_root / "too/all.csv") == whole);
  EXPECT_THAT(tree_of(in), IsEmpty());
}

TEST_F(Merge, IsWholeOrAbsent) {
  put("1.csv", "a,b\n1,2\n");
  put("2.csv", "b,a\n2,1\n");
  EXPECT_THAT(sluice({"move", in, "--merge", "all.csv", "--to", out}).errors,
              HasSubstr("2.csv: its first line is not that of the first file"));
  EXPECT_THAT(tree_of(out), IsEmpty());
  EXPECT_THAT(tree_of(in), SizeIs(2));
  EXPECT_EQ(sluice({"copy", in, "--merge", "all.parquet", "--to", out}).status, 2);
  EXPECT_THAT(sluice({"move", in, "--merge", "all.gz", "--to", out}).errors,
              HasSubstr("is not gzip"));
  put("0.csv", "Orders,\n\na,b\n1,2\n");
  EXPECT_THAT(sluice({"move", in, "--merge", "all.csv", "--to", out}).errors, HasSubstr("a title"));
  put("0.gz", filtered("x", "gzip"));
  EXPECT_THAT(sluice({"move", in, "--merge", "all.txt", "--to", out}).errors,
              HasSubstr("add --decompress"));
  write_file(in / "young", "1");
  EXPECT_THAT(sluice({"move", in, "--merge", "all", "--to", out}).errors,
              HasSubstr("too recently"));
  EXPECT_THAT(tree_of(out), IsEmpty());
}

TEST(Joiner, GivesTheSameBytesHoweverTheyArrive) {
  const std::string wide = std::string(600, 'h') + "\r\n";
  struct Case {
    const char* name;
    bool has_header;
    Lines files;
    std::string joined;
  };
  for (const auto& [name, has_header, files, joined] : std::vector<Case>{
           {"a.CSV",
            true,
            {"h\r\n1", "", "\xef\xbb\xbfh\n2\n", "h", "\nh\r\n3\r\n"},
            "h\r\n1\r\n2\n3\r\n"},
           {"a.csv", true, {"\xef\xbb\xbf\"a\nb\"", "\"a\nb\"\n1\n"}, "\xef\xbb\xbf\"a\nb\"\n1\n"},
           {"a.csv", true, {wide + "1\r\n", wide + "2\r\n"}, wide + "1\r\n2\r\n"},
           {"a.csv", false, {"1", "1\n", "2"}, "1\n1\n2"},
           {"a.jsonl", true, {"{}", "{}\n", "{}\n"}, "{}\n{}\n{}\n"},
           {"a.bin", true, {"h\n1", "h\n2"}, "h\n1h\n2"}}) {
    for (std::size_t step = 1; step < 12; ++step) {
      engine::Joiner joiner(name, has_header);
      std::string result;
      for (const std::string_view file : files) {
        for (std::size_t at = 0; at == 0 || at < file.size(); at += step)
          result += joiner.take(file.substr(at, step), at == 0, at + step >= file.size());
      }
      EXPECT_EQ(result, joined) << "in steps of " << step;
    }
  }
}

}  // namespace
}  // namespace sluice::test
