#include <random>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/follow/setbacks.h"
#include "engine/state/version_index.h"

namespace sluice::engine {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

TEST(VersionIndex, AgreesWithASetOverManyMerges) {
  std::mt19937 random(7);
  VersionIndex index;
  std::set<std::pair<unsigned, unsigned>> model;
  const auto key = [](unsigned file, unsigned version) {
    return VersionIndex::key_of(std::to_string(file), std::to_string(version));
  };
  for (int round = 0; round < 30; ++round) {
    for (auto left = random() % (round % 3 == 0 ? 400 : 4); left > 0; --left) {
      const auto [file, version] = *model.emplace(random() % 1500, random() % 4).first;
      index.add(key(file, version), file % 2 == 0);
    }
    index.settle();
    for (unsigned file = 0; file < 1500; ++file) {
      const auto first = model.lower_bound({file, 0});
      const bool is_known = first != model.end() && first->first == file;
      const bool has_it = model.contains({file, 2});
      ASSERT_EQ(index.find(key(file, 2)), has_it     ? Exported::this_version
                                          : is_known ? Exported::another_version
                                                     : Exported::nothing);
      ASSERT_EQ(index.lets_source_go(key(file, 2)), !has_it || file % 2 == 0);
    }
  }
}

TEST(VersionIndex, FindsKeysThatAreNotEvenlySpread) {
  VersionIndex index;
  const auto high = [](std::uint64_t n) { return n % 2 == 0 ? n : UINT64_MAX - n; };
  for (std::uint64_t n = 0; n < 1000; n += 3) index.add({high(n), n}, true);
  index.settle();
  for (std::uint64_t n = 0; n < 1000; ++n)
    ASSERT_EQ(index.find({high(n), n}), n % 3 == 0 ? Exported::this_version : Exported::nothing);
}

TEST(ChangedPaths, IsWalkedLikeATree) {
  ChangedPaths changes;
  for (const char* path : {"in/a", "in/b/1", "in/b/2/3", "in/b.csv", "in/b0", "in/c/", "in2/x"})
    changes.add(path);
  std::vector<std::string> seen;
  io::ListPage page;
  do {
    page = changes.list("in/", page.continuation, 1);
    for (const io::FileEntry& file : page.files) seen.push_back(file.path);
    seen.insert(seen.end(), page.directories.begin(), page.directories.end());
  } while (!page.continuation.empty());
  EXPECT_THAT(seen, ElementsAre("in/a", "in/b.csv", "in/b/", "in/b0", "in/c/"));
  EXPECT_TRUE(changes.covers("in/c/"));
  EXPECT_TRUE(changes.covers("in/c/d/"));
  EXPECT_FALSE(changes.covers("in/b/"));
}

TEST(Backoff, DoublesUpToAQuarterOfAnHour) {
  Backoff backoff;
  const Backoff::Clock::time_point now = Backoff::Clock::now();
  EXPECT_TRUE(backoff.is_due(now));
  for (const auto wait : {5min, 10min, 15min, 15min}) {
    backoff.fail(now, 5min);
    EXPECT_FALSE(backoff.is_due(now + wait - 1s));
    EXPECT_TRUE(backoff.is_due(now + wait));
  }
}

}  // namespace
}  // namespace sluice::engine
