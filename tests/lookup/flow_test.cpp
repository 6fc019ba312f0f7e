#include <fcntl.h>
#include <sys/stat.h>

#include <random>
#include <thread>

#include <boost/algorithm/string/join.hpp>

#include "engine/lookup/lookup.h"
#include "io/local/file.h"
#include "tests/lookup/fixture.h"
#include "tests/support/packing.h"

namespace sluice::test {
namespace {

class Flow : public LookupFixture {
 protected:
  // Targets of very different sizes, a third of them directories, asked for at random.
  void make_work(std::size_t targets, std::size_t lookups, std::size_t most_rows) {
    std::mt19937 random(7);
    Lines results;
    for (std::size_t target = 0; target < targets; ++target) {
      Lines records;
      for (std::size_t file = 0; file < (target % 3 == 0 ? 3 : 1); ++file) {
        const Table table =
            numbered_table(target + file, 1 + random() % (random() % 8 == 0 ? most_rows : 5));
        const fs::path path = in / std::to_string(target);
        write_file(target % 3 == 0 ? path / (std::to_string(file) + ".csv") : path, table.csv);
        records.insert(records.end(), table.records.begin(), table.records.end());
      }
      results.push_back(boost::join(records, ","));
    }
    std::string text;
    for (std::size_t number = 0; number < lookups; ++number) {
      const std::size_t target = random() % targets;
      const std::string start =
          R"({"n":)" + std::to_string(number) + R"(,"id":)" + std::to_string(target);
      text += start + "}\n";
      wanted.push_back(start + R"(,"lookup":[)" + results[target] + "]}");
    }
    write_file(keys, text);
  }

  // Starts a lookup whose standard input is `feed`.
  Process& start_stream(Lines words, const std::string& target = "{{id}}.jsonl") {
    mkfifo((scratch / "pipe").c_str(), 0600);
    feed = io::File(scratch / "pipe", O_RDWR);
    words.insert(words.begin(), {"lookup", "-", "--records", base + target});
    return process.emplace(sluice_command(words), variables, scratch / "pipe");
  }

  const fs::path keys = scratch / "keys.jsonl";
  Lines wanted;
  io::File feed;
  std::optional<Process> process;
};

TEST_F(Flow, OrderIsKeptUnderFaults) {
  make_work(150, 1000, 3000);
  use_lake({"--latency-ms", "2", "--faults", "0.05", "--seed", "3"});
  const Finished run = look_up_in(keys, {"--records", base + "{{id}}"});
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_TRUE(split_lines(run.output) == wanted);
  EXPECT_EQ(counted("lookups", "from_cache"), 850);
}

TEST_F(Flow, NothingDeadlocksWhenThereIsRoomForNoResult) {
  make_work(60, 200, 2000);
  use_lake();
  options.source = keys;
  options.access.http.ca_file = variables["SSL_CERT_FILE"];
  options.fresh = true;
  for (const std::size_t room : {1, 400'000}) {
    for (const std::string& root : {base, in.native() + '/'}) {
      options.threads = room == 1 ? 1 : 3;
      options.lookup.records = root + "{{id}}";
      const auto shrink = [room](pipeline::Budget& budget) {
        budget.download_bytes = room;
        budget.retained_bytes = 0;
        budget.range_bytes = 4096;
        budget.chunk_bytes = 512;
        budget.batch_bytes = 4096;
      };
      const engine::Summary summary =
          engine::make_lookup(options, io::Environment(variables), {.adjust_budget = shrink})
              ->run();
      EXPECT_TRUE(summary.all_delivered()) << summary.stopped_because;
      EXPECT_TRUE(read_parts(out) == wanted);
    }
  }
}

TEST_F(Flow, ASmallFileTakesOneRequestHoweverOftenItIsNamed) {
  Lines ids;
  for (int id = 0; id < 400; ++id) ids.push_back(std::to_string(id / 2 % 100));
  for (int id = 0; id < 100; ++id) write_file(in / (std::to_string(id) + ".jsonl"), "1");
  const Lake& lake = use_lake({"--latency-ms", "20"});
  EXPECT_EQ(look_up(with_ids(ids), {"--records", base + "{{id}}.jsonl"}).status, 0);
  const auto reads = lake.requests("operation", "read");
  EXPECT_EQ(reads.size(), 100);
  EXPECT_THAT(lake.requests("operation", "properties"), IsEmpty());
  EXPECT_TRUE(
      std::ranges::any_of(reads, [](const auto& read) { return read.at("in_flight") != "1"; }));
}

TEST_F(Flow, WildcardsShareOneListing) {
  Lines ids;
  for (int id = 0; id < 50; ++id)
    write_file(in / (ids.emplace_back(std::to_string(id)) + "-x.jsonl"), std::to_string(id));
  const Lake& lake = use_lake();
  const Finished run = look_up(with_ids(ids), {"--records", base + "{{id}}-*.jsonl"});
  EXPECT_EQ(split_lines(run.output).at(4), R"({"id":"4","lookup":[4]})");
  EXPECT_EQ(lake.requests("operation", "list").size(), 1);
}

TEST_F(Flow, EachLineIsAnsweredBeforeTheNextComes) {
  write_file(in / "a.jsonl", "1");
  Process& lookup = start_stream({"--cache-for", "1ms"});
  feed.write("\xef\xbb\xbf{\"id\":\"a\"}\r\n{\"id\"");
  EXPECT_EQ(lookup.read_some(), "{\"id\":\"a\",\"lookup\":[1]}\n");
  write_file(in / "a.jsonl", "2");
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  feed.write(":\"a\"}\n");
  EXPECT_EQ(lookup.read_some(), "{\"id\":\"a\",\"lookup\":[2]}\n");
  feed = {};
  EXPECT_EQ(lookup.wait(), 0) << lookup.errors();
}

TEST_F(Flow, AFileThatHasChangedSinceASharedListingIsListedAgain) {
  write_file(in / "a-1.jsonl", "1");
  write_file(in / "b-1.jsonl", "2");
  use_lake();
  Process& lookup = start_stream({}, "{{id}}-*.jsonl");
  feed.write("{\"id\":\"a\"}\n");
  EXPECT_EQ(lookup.read_some(), "{\"id\":\"a\",\"lookup\":[1]}\n");
  write_file(in / "b-1.jsonl", "33");
  feed.write("{\"id\":\"b\"}\n");
  feed = {};
  EXPECT_EQ(lookup.read_all(), "{\"id\":\"b\",\"lookup\":[33]}\n") << lookup.errors();
}

TEST_F(Flow, AnInterruptEndsARunThatWaitsForInputAndForTheLake) {
  write_file(in / "a.jsonl", std::string(1000, ' ') + "1");
  const Lake& lake = use_lake({"--faults", "1", "--fault-kinds", "stall"});
  Process& lookup = start_stream({});
  feed.write("{\"id\":\"a\"}\n");
  wait_until([&] { return !lake.requests("operation", "read").empty(); });
  lookup.signal(SIGINT);
  EXPECT_EQ(lookup.wait(), 1);
  EXPECT_THAT(lookup.errors(),
              AllOf(HasSubstr("Left 1 record unfinished"), HasSubstr("interrupted")));
}

TEST_F(Flow, ARunEndsWhenItsReaderLeavesOrTheContainerIsMissing) {
  make_work(20, 20'000, 100);
  Process lookup(sluice_command({"lookup", keys, "--records", base + "{{id}}"}), {});
  lookup.read_some();
  lookup.close_output();
  EXPECT_EQ(lookup.wait(), 1);

  use_lake();
  const Finished run =
      look_up_in(keys, {"--records", "az://nosuch/{{id}}", "--on-missing", "null"});
  EXPECT_EQ(run.output, "");
  EXPECT_THAT(run.errors, HasSubstr("stopped: the container 'nosuch' does not exist"));
}

TEST_F(Flow, AFolderKeepsItsRejectsAndItsJournal) {
  write_file(in / "a.jsonl", "1");
  write_file(scratch / "lake/data/keys/1.csv", "id\na\nnone\n");
  write_file(scratch / "lake/data/keys/2.json", R"([{"id":"a","n":2}])");
  use_lake();
  const Lines words{"--records", base + "{{id}}.jsonl", "--to", out};
  EXPECT_EQ(look_up_in("az://data/keys/", words).status, 1);
  EXPECT_THAT(read_parts(out),
              ElementsAre(R"({"id":"a","lookup":[1]})", R"({"id":"a","n":2,"lookup":[1]})"));
  EXPECT_THAT(read_file(out / "_sluice/rejects.jsonl"),
              AllOf(HasSubstr("keys/1.csv"), HasSubstr("there is no file at")));

  write_file(scratch / "lake/data/keys/3.jsonl", R"({"id":"a","n":3})");
  EXPECT_EQ(look_up_in("az://data/keys/", words).status, 0);
  EXPECT_EQ(read_parts(out).size(), 3);
  const Finished other = look_up_in("az://data/keys/", {"--list", words[1], "--to", out});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.errors, HasSubstr("records"));

  EXPECT_EQ(look_up_in("az://data/keys/", {words[0], words[1], "--to", "az://data/out/"}).status,
            1);
  EXPECT_EQ(read_parts(scratch / "lake/data/out"), read_parts(out));
}

TEST_F(Flow, AJobFileRunsALookup) {
  write_file(in / "a.jsonl", "1");
  write_file(keys, "{\"id\":\"a\"}\n");
  write_file(scratch / "job.yaml", "command: lookup\nsource: " + keys.native() +
                                       "\nsettings: {base: " + base +
                                       "}\nrecords: '{{settings.base}}{{id}}.jsonl'\ninto: x\n");
  const Finished run = run_sluice({"run", scratch / "job.yaml"});
  EXPECT_EQ(run.output, "{\"id\":\"a\",\"x\":[1]}\n") << run.errors;
}

#ifndef SLUICE_SANITIZED
TEST_F(Flow, MemoryHoldsWhenSmallFilesGiveLargeResultsToASlowReader) {
  write_file(in / "0.gz", filtered(numbered_table(0, 20'000).csv, "gzip"));
  std::string text;
  for (int id = 1; id <= 400; ++id) {
    fs::create_hard_link(in / "0.gz", in / (std::to_string(id) + ".gz"));
    text += R"({"id":)" + std::to_string(id) + "}\n";
  }
  write_file(keys, text);
  use_lake();
  Process lookup(
      sluice_command({"lookup", keys, "--records", base + "{{id}}.gz", "--memory", "96MiB"}),
      variables);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  std::size_t peak = 0;
  std::ptrdiff_t lines = 0;
  for (std::string_view piece; !(piece = lookup.read_some()).empty();) {
    peak = std::max(peak, lookup.peak_kibibytes());
    for (auto at = piece.find('\n'); at != piece.npos; at = piece.find('\n', at + 1)) ++lines;
  }
  EXPECT_EQ(lookup.wait(), 0) << lookup.errors();
  EXPECT_EQ(lines, 400);
  EXPECT_THAT(peak, AllOf(testing::Gt(0), testing::Lt(96 << 10)));
}
#endif

}  // namespace
}  // namespace sluice::test
