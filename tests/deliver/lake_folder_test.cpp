#include <gmock/gmock.h>

#include "engine/deliver/remote.h"
#include "tests/support/process.h"
#include "tests/support/refusal.h"

namespace sluice::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Parts = std::map<std::string, std::string>;

// Three blocks, no two alike.
const std::string& large() {
  static const std::string bytes = [] {
    std::string text;
    for (char letter = 'a'; text.size() < 9'000'000; ++letter) text.append(400'001, letter);
    return text;
  }();
  return bytes;
}

// The parameter is how the account is reached: hierarchical, flat, or dfs alone.
class LakeFolder : public testing::TestWithParam<std::string> {
 protected:
  LakeFolder() {
    std::signal(SIGPIPE, SIG_IGN);
    settings.url = "az://data/out dir";
    settings.memory_bytes = 4 << 20;
  }

  void start_lake(Lines options = {}) {
    if (GetParam() == "flat") options.emplace_back("--flat");
    lake.emplace(scratch / "lake", options);
    settings.access.http.ca_file = (*lake)["ca_file"];
    sign_in_with("AccountKey=" + (*lake)["key"]);
  }

  void sign_in_with(const std::string& credential) {
    variables = lake->trusting();
    variables["AZURE_STORAGE_CONNECTION_STRING"] =
        credential + ";DfsEndpoint=" + (*lake)["dfs_endpoint"] +
        (GetParam() == "dfs" ? "" : ";BlobEndpoint=" + (*lake)["blob_endpoint"]);
  }

  std::unique_ptr<engine::Folder> claim(const std::string& state = "state",
                                        bool takes_over = false) {
    auto folder = engine::open_lake_folder(settings, io::Environment(variables));
    folder->claim(scratch / state, takes_over);
    return folder;
  }

  void publish(engine::Folder& folder, const Parts& parts) {
    std::vector<engine::Folder::Move> moves;
    for (const auto& [name, bytes] : parts) {
      moves.push_back({staging / std::to_string(moves.size()), name});
      write_file(moves.back().staged, bytes);
    }
    folder.publish(moves);
  }

  // Every file in the folder but its owner's id.
  Parts in_view() const {
    Parts parts;
    for (const auto& entry : fs::recursive_directory_iterator(out)) {
      if (entry.is_regular_file()) parts[entry.path().lexically_relative(out)] = read_file(entry);
    }
    parts.erase("_sluice/owner");
    return parts;
  }

  static std::string failure_of(const std::function<void()>& action) {
    try {
      action();
    } catch (const io::StoreError& error) {
      return error.what();
    }
    return "no failure";
  }

  Scratch scratch;
  const fs::path out = scratch / "lake/data/out dir";
  const fs::path staging = scratch / "staging";
  std::optional<Lake> lake;
  engine::RemoteSettings settings;
  Variables variables;
};

TEST_P(LakeFolder, CreatesItsContainerAndPublishesListsAndRemovesParts) {
  start_lake({"--page-size", "2"});
  const auto folder = claim();
  EXPECT_EQ(folder->name(), "az://data/out dir/");
  EXPECT_EQ(folder->highest_part(), 0);
  Parts parts{{"part-00000001.csv", "one"},
              {"part-00000002.csv", ""},
              {"part-00000003.csv", large()},
              {"city=Tromsø %2F+/day=1/part-00000007.csv", "seven"},
              {"city=Oslo/day=1/part-00000005.csv", "five"}};
  publish(*folder, parts);
  EXPECT_TRUE(in_view() == parts);
  EXPECT_TRUE(fs::is_empty(staging));

  const Parts others{
      {"notes.txt", "a"}, {"old/part-00000009.csv", "b"}, {"city=Oslo/notes.txt", "c"}};
  for (const auto& [name, bytes] : others) write_file(out / name, bytes);
  EXPECT_EQ(folder->highest_part(), 7);
  folder->remove_parts();
  EXPECT_EQ(in_view(), others);
  EXPECT_FALSE(fs::exists(out / "city=Tromsø %2F+"));
}

TEST_P(LakeFolder, ASmallPartCostsOneRequestWhereBlobAnswers) {
  start_lake();
  const auto folder = claim();
  const std::size_t before = lake->requests("fault", "null").size();
  publish(*folder, {{"part-00000001.csv", "one"}});
  EXPECT_EQ(lake->requests("fault", "null").size() - before, GetParam() == "dfs" ? 4 : 1);
}

TEST_P(LakeFolder, BlocksGoUpTogether) {
  start_lake({"--latency-ms", "150"});
  publish(*claim(), {{"part-00000001.csv", large()}, {"part-00000002.csv", large()}});
  int most = 0;
  for (const auto& request :
       lake->requests("operation", GetParam() == "dfs" ? "append" : "put_block")) {
    most = std::max(most, std::stoi(request.at("in_flight")));
  }
  EXPECT_GT(most, 3);
}

TEST_P(LakeFolder, FaultsAndLostRepliesChangeNothing) {
  start_lake({"--faults", "0.25", "--fault-kinds", "reset,timeout,corrupt"});
  Parts parts;
  for (int number = 1; number <= 150; ++number) {
    parts["k=" + std::to_string(number % 3) + '/' + engine::part_name(number, ".csv")] =
        number % 75 == 0 ? large() : std::to_string(number);
  }
  const auto folder = claim();
  publish(*folder, parts);
  EXPECT_TRUE(in_view() == parts);
  for (const char* kind : {"reset", "timeout", "corrupt"}) {
    EXPECT_THAT(lake->requests("fault", kind), Not(IsEmpty())) << kind;
  }
  folder->remove_parts();
  EXPECT_THAT(in_view(), IsEmpty());
}

TEST_P(LakeFolder, PublishingAgainIsHarmlessAndAStrangersPartIsLeftAlone) {
  start_lake();
  const Parts parts{{"part-00000001.csv", "one"}, {"part-00000002.csv", large()}};
  publish(*claim(), parts);
  publish(*claim(), parts);
  EXPECT_TRUE(fs::is_empty(staging));
  for (Parts::value_type part : parts) {
    part.second.back() = '!';
    EXPECT_THAT(failure_of([&] { publish(*claim(), {part}); }),
                HasSubstr(part.first + " is there already"));
    EXPECT_FALSE(fs::is_empty(staging));
  }
  EXPECT_TRUE(in_view() == parts);
}

TEST_P(LakeFolder, BelongsToOneStateDirectoryOnceItHasParts) {
  start_lake();
  claim("first");
  publish(*claim("second"), {{"k=v/part-00000001.csv", "one"}});
  EXPECT_THAT(refusal_of([&] { claim("first"); }), HasSubstr("--state"));
  claim("second");
  claim("first", true);
  EXPECT_THAT(refusal_of([&] { claim("second"); }), HasSubstr("--state"));

  fs::remove_all(out / "_sluice");
  EXPECT_THAT(refusal_of([&] { claim("third"); }), HasSubstr("--state"));
  EXPECT_FALSE(fs::exists(out / "_sluice"));
}

TEST_P(LakeFolder, RefusalsNameWhatIsMissing) {
  start_lake({"--read-only", "data/*/part-00000002.csv"});
  sign_in_with("SharedAccessSignature=" + (*lake)["sas"]);
  EXPECT_THAT(failure_of([&] { claim(); }), HasSubstr("could not be created"));
  fs::create_directories(out);
  EXPECT_THAT(failure_of([&] { claim(); }), AllOf(HasSubstr("write (w)"), Not(HasSubstr("sig="))));
  sign_in_with("SharedAccessSignature=" + (*lake)["writing_sas"]);
  publish(*claim(), {{"part-00000001.csv", "one"}});

  sign_in_with("");
  variables.merge(lake->with_principal());
  EXPECT_THAT(failure_of([&] { publish(*claim(), {{"part-00000002.csv", "two"}}); }),
              HasSubstr("Storage Blob Data Contributor"));
}

INSTANTIATE_TEST_SUITE_P(Accounts, LakeFolder, testing::Values("hierarchical", "flat", "dfs"),
                         [](const auto& tested) { return tested.param; });

using HierarchicalFolder = LakeFolder;

TEST_P(HierarchicalFolder, TakesEveryFormOfLocation) {
  std::uint64_t number = 0;
  for (const auto& [account, url] : std::multimap<std::string, std::string>{
           {"devlake", "abfss://data@devlake.dfs.core.windows.net/out dir/"},
           {"devlake", "wasbs://data@devlake.blob.core.windows.net/out dir"},
           {"devlake", "https://devlake.dfs.core.usgovcloudapi.net/data/out%20dir"},
           {"onelake", "abfss://data@onelake.dfs.fabric.microsoft.com/out dir"}}) {
    start_lake({"--account", account});
    variables = lake->trusting();
    variables["HTTPS_PROXY"] = "http://127.0.0.1:" + (*lake)["proxy_port"];
    settings.url = url + '?' + (*lake)["writing_sas"];
    publish(*claim(), {{engine::part_name(++number, ".csv"), url}});
    EXPECT_EQ(read_file(out / engine::part_name(number, ".csv")), url);
  }
}

TEST_P(HierarchicalFolder, AStopGivesUpOnALakeThatIsGone) {
  std::atomic<bool> stopping = false;
  settings.stopping = &stopping;
  start_lake();
  const auto folder = claim();
  lake.reset();
  stopping = true;
  EXPECT_THROW(publish(*folder, {{"part-00000001.csv", "one"}}), io::Cancelled);
  EXPECT_FALSE(fs::is_empty(staging));
}

INSTANTIATE_TEST_SUITE_P(Accounts, HierarchicalFolder, testing::Values("hierarchical"),
                         [](const auto& tested) { return tested.param; });

}  // namespace
}  // namespace sluice::test
