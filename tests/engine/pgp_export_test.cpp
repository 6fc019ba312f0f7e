#include "tests/support/export_fixture.h"
#include "tests/support/packing.h"
#include "tests/support/refusal.h"
#include "tools/sample/compress.h"

namespace sluice::test {
namespace {

using testing::Each;
using testing::Field;
using testing::Not;

constexpr std::string_view seven = "id\n7\n";

class PgpExport : public ExportFixture {
 protected:
  PgpExport() {
    gpg.make_key("ours", "future-default");
    options.pgp_key_files = {save("ours.asc", gpg.run("", "--armor --export-secret-keys ours"))};
  }

  std::string save(const std::string& name, std::string_view bytes) const {
    write_file(scratch / name, bytes);
    return scratch / name;
  }

  std::string encrypted(std::string_view text, const std::string& flags = "") const {
    return gpg.run(text, "--encrypt --recipient ours " + flags);
  }

  // Encrypts packets as they are, without putting them in a literal packet first.
  std::string encrypted_packets(std::string_view packets) const {
    return encrypted(packets, "--no-literal --compress-algo none");
  }

  void expect_sevens(const Lines& files) {
    for (std::size_t index = 0; index < files.size(); ++index) {
      write_file(in / (std::to_string(index) + ".csv.gpg"), files[index]);
    }
    EXPECT_TRUE(run().all_delivered()) << only_problem();
    EXPECT_EQ(read_parts(out), Lines(files.size(), R"({"id":"7"})"));
  }

  // Checks that neither a folder nor standard output gets anything of the file.
  void expect_nothing(std::string_view stored, const std::string& cause) {
    write_file(in / "bad.csv.gpg", stored);
    run();
    EXPECT_THAT(only_problem(), HasSubstr(cause));
    EXPECT_THAT(read_parts(out), IsEmpty());
    EXPECT_EQ(read_file(out / "_sluice/rejects.jsonl"), "");

    Lines arguments{"export", in, "--pgp-key", options.pgp_key_files[0]};
    for (const std::string& file : options.pgp_signer_files)
      arguments.push_back("--pgp-verify=" + file);
    const Finished finished = run_sluice(arguments);
    EXPECT_EQ(finished.status, 1);
    EXPECT_EQ(finished.output, "");
    EXPECT_THAT(finished.errors,
                AllOf(HasSubstr(cause), Not(HasSubstr("too,wide")), Not(HasSubstr(".cpp"))));
  }

  Gpg gpg;
};

TEST_F(PgpExport, BinaryArmouredAndInAnyOrderWithOtherLayers) {
  const std::string armoured = encrypted(seven, "--armor");
  expect_sevens(
      {encrypted(seven), armoured,
       "\xef\xbb\xbf\r\n" + filtered(armoured, "sed 's/$/\r/'") + "\n\n",
       encrypted(seven, "--compress-algo bzip2"), encrypted(seven, "-z 0 --cipher-algo 3DES"),
       encrypted(seven, "--cipher-algo CAST5"), encrypted(sample::gzip(seven)),
       sample::gzip(encrypted(seven)), encrypted(encrypted(seven)),
       encrypted(zipped({{"a.csv", std::string(seven)}})), zipped({{"a.pgp", armoured}})});
}

TEST_F(PgpExport, MessagesThatWereJoinedAreAllRead) {
  expect_sevens(
      {encrypted("id\n") + encrypted("7\n"), encrypted("id\n", "-a") + encrypted("7\n", "-a")});
}

TEST_F(PgpExport, ALargeMessageFromTheLake) {
  const Table table = numbered_table(0, 200'000);
  write_file(in / "a.csv.gpg", encrypted(table.csv));
  write_file(in / "b.csv.asc", encrypted(table.csv, "--armor -z 0"));
  start_lake({"--faults", "0.1"});
  adjust = [](pipeline::Budget& budget) { budget.range_bytes = 100'000; };
  EXPECT_TRUE(run().all_delivered()) << only_problem();
  Lines twice = table.records;
  twice.insert(twice.end(), table.records.begin(), table.records.end());
  EXPECT_TRUE(sorted(read_parts(out)) == sorted(twice));
}

TEST_F(PgpExport, SeveralKeysWithPassphrasesOfTheirOwn) {
  gpg.make_key("rsa", "rsa2048", "first words");
  gpg.make_key("curve", "future-default", "second");
  options.pgp_key_files.push_back(
      save("rsa.gpg", gpg.run("", "--export-secret-keys rsa", "first words")));
  options.pgp_key_files.push_back(
      save("curve.asc", gpg.run("", "-a --export-secret-subkeys curve", "second")));
  EXPECT_THAT(refusal_of([&] { run(); }),
              AllOf(HasSubstr("rsa.gpg"), HasSubstr("--pgp-passphrase-file")));
  options.pgp_passphrase_files = {save("first", "first words\r\n"), save("third", "shared")};
  EXPECT_THAT(refusal_of([&] { run(); }),
              AllOf(HasSubstr("curve.asc"), Not(HasSubstr("first words"))));
  variables["SLUICE_PGP_PASSPHRASE"] = "second";
  expect_sevens({gpg.run(seven, "-e -r rsa"), gpg.run(seven, "-e -r curve"),
                 encrypted(seven, "-r rsa"), gpg.run(seven, "--symmetric", "shared")});
}

TEST_F(PgpExport, AMissingKeyOrPassphraseIsNamed) {
  gpg.make_key("other", "future-default");
  expect_nothing(gpg.run(seven, "-e -r other"), "give its secret key with --pgp-key");
  expect_nothing(gpg.run(seven, "--symmetric", "shared"), "SLUICE_PGP_PASSPHRASE");
  variables["SLUICE_PGP_PASSPHRASE"] = "wrong";
  run();
  EXPECT_THAT(only_problem(), HasSubstr("another passphrase"));
  options.pgp_key_files = {save("public.asc", gpg.run("", "-a --export ours"))};
  EXPECT_THAT(refusal_of([&] { run(); }), HasSubstr("no secret key"));
  options.pgp_key_files = {save("text", "not a key")};
  EXPECT_THAT(refusal_of([&] { run(); }), HasSubstr("not an OpenPGP key"));
}

TEST_F(PgpExport, AMessageThatIsNotProvenWholeDeliversNothing) {
  const std::string text = numbered_table(0, 60'000).csv.insert(5000, "\na row,that,is,too,wide\n");
  expect_nothing(encrypted(text, "--rfc2440 --cipher-algo CAST5"), "no integrity check");
  const std::string sound = encrypted(text, "-z 0");
  for (const std::size_t at : {sound.size() / 2 + 100, sound.size() - 3}) {
    std::string altered = sound;
    altered[at] ^= 1;
    expect_nothing(altered, "fails its integrity check");
  }
  std::string compressed = encrypted(text);
  compressed.back() ^= 1;
  expect_nothing(compressed, "fails its integrity check");
  expect_nothing(sound.substr(0, sound.size() - 22), "cut short");
  expect_nothing(sound + "8\n", "not OpenPGP");
  expect_nothing(gpg.run(text, "--sign"), "--pgp-verify");
}

TEST_F(PgpExport, EveryTruncationFails) {
  std::size_t files = 0;
  for (const std::string& stored : {encrypted(seven), encrypted(seven, "--armor")}) {
    for (std::size_t size = 27; size + 1 < stored.size(); ++size) {
      write_file(in / std::to_string(files++), stored.substr(0, size));
    }
  }
  EXPECT_EQ(run().files.failed, files);
  EXPECT_THAT(problems, Each(Field(&engine::Problem::cause, HasSubstr("cut short"))));
}

TEST_F(PgpExport, SignaturesMayStandInAnyOrder) {
  gpg.make_key("partner", "rsa2048");
  const std::string signature = gpg.run(seven, "--detach-sign -u partner");
  const std::string literal = gpg.run(seven, "--store -z 0");
  // A one-pass packet has 15 bytes, and the signature comes last.
  const std::string one_pass = gpg.run(seven, "--sign -u partner -z 0").substr(0, 15);
  const std::string zlib = sample::gzip(literal);
  const std::string deflated = '\1' + zlib.substr(10, zlib.size() - 18);
  const std::string compressed = std::string{'\xc8', static_cast<char>(deflated.size())} + deflated;
  const Lines files{encrypted(seven, "--sign -u partner"), encrypted_packets(signature + literal),
                    encrypted_packets(one_pass + compressed + signature)};
  expect_sevens(files);

  options.fresh = true;
  options.pgp_signer_files = {save("partner.asc", gpg.run("", "-a --export partner"))};
  expect_sevens({files[0], files[1], gpg.run(seven, "--sign -u partner"),
                 gpg.run(seven, "--clearsign -u partner")});
  write_file(in / "last.gpg", files[2]);
  options.fresh = false;
  EXPECT_EQ(run().records.delivered, 0);
  EXPECT_THAT(only_problem(), HasSubstr("sign before compressing"));
}

TEST_F(PgpExport, VerifyingTakesOnlyTheSendersGoodSignature) {
  gpg.make_key("partner", "future-default");
  options.pgp_signer_files = {save("partner.gpg", gpg.run("", "--export partner"))};
  expect_nothing(encrypted(seven), "is not signed");
  expect_nothing(encrypted(seven, "--sign -u ours"), "signed by another key");
  expect_nothing(encrypted("a,b;c\n1,2;3\n" + std::string(200'000, '\n')), "is not signed");
  expect_nothing(seven, "not an OpenPGP message");
  expect_nothing(encrypted_packets(gpg.run("id\n8\n", "--detach-sign -u partner") +
                                   gpg.run(seven, "--store -z 0")),
                 "signature that is wrong");
}

}  // namespace
}  // namespace sluice::test
