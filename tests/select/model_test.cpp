#include <fnmatch.h>

#include <algorithm>
#include <random>
#include <set>
#include <span>

#include <boost/algorithm/string.hpp>

#include "tests/select/fixture.h"

// Holds the pruned, concurrent selection to a model that tries each file against each pattern.
namespace sluice::test {
namespace {

using Names = std::span<const std::string>;

Lines names_in(const std::string& path) {
  Lines names;
  boost::split(names, path, boost::is_any_of("/"));
  std::erase(names, "");
  return names;
}

bool matches(Names pattern, Names path) {
  if (pattern.empty()) return path.empty();
  if (pattern[0] == "**") {
    if (pattern.size() == 1) return !path.empty();
    return matches(pattern.subspan(1), path) ||
           (!path.empty() && matches(pattern, path.subspan(1)));
  }
  return !path.empty() && fnmatch(pattern[0].c_str(), path[0].c_str(), 0) == 0 &&
         matches(pattern.subspan(1), path.subspan(1));
}

bool matches(const std::string& pattern, const std::string& path) {
  return matches(names_in(pattern), names_in(path));
}

bool source_names(const std::string& glob, bool is_recursive, const std::string& path) {
  if (!glob.ends_with('/') && matches(glob, path)) return true;
  if (is_recursive) return matches(glob + "/**", path);
  const bool names_directory =
      glob.ends_with('/') || names_in(glob).back().find_first_of("*[") == std::string::npos;
  return names_directory && matches(glob + "/*", path);
}

bool includes(const std::string& glob, const std::string& path) {
  if (glob.ends_with('/')) return matches(glob + "**", path);
  return matches(glob.find('/') == std::string::npos ? "**/" + glob : glob, path);
}

bool excludes(std::string glob, const std::string& path) {
  if (names_in(glob).size() == 1) glob.insert(0, "**/");
  return (!glob.ends_with('/') && matches(glob, path)) || matches(glob + "/**", path);
}

class Model : public SelectFixture {
 protected:
  Model() {
    // Names that sort differently with a slash after them.
    const Lines names{"a", "a.b", "a-b", "ab", "b", "B", "c1"};
    const std::function<void(const std::string&, int)> fill = [&](const std::string& directory,
                                                                  int depth) {
      for (const std::string& name : names) {
        const std::size_t kind = pick(depth == 0 ? 3 : 5);
        if (kind == 0 || (kind < 3 && depth == 3)) {
          add(directory + name, sizes_[directory + name] = pick(4));
        } else if (kind < 3) {
          fill(directory + name + '/', depth + 1);
        }
      }
    };
    fill("", 0);
  }

  void check(int rounds) {
    int with_files = 0;
    for (int round = 0; round < rounds && !HasFailure(); ++round) with_files += check_one() ? 1 : 0;
    EXPECT_GT(with_files, rounds / 3);
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }

  std::string any_glob() {
    const Lines parts{"a", "a.b", "ab", "b", "c1", "*", "*", "**", "a*", "*b", "[a-b]", "[!a]*"};
    std::string glob = parts[pick(parts.size())];
    for (std::size_t more = pick(3); more > 0; --more) glob += '/' + parts[pick(parts.size())];
    return pick(5) == 0 && !glob.ends_with("**") ? glob + '/' : glob;
  }

  bool check_one() {
    const bool is_recursive = pick(2) == 0;
    const std::size_t min_size = pick(2);
    const Lines sources = pick(3) == 0 ? Lines{} : Lines{any_glob(), any_glob()};
    Lines included(pick(2) * (1 + pick(2)));
    Lines excluded(pick(2) * (1 + pick(2)));
    Lines flags{"--min-size", std::to_string(min_size)};
    if (is_recursive) flags.emplace_back("-r");
    for (std::string& glob : included) flags.insert(flags.end(), {"--include", glob = any_glob()});
    for (std::string& glob : excluded) flags.insert(flags.end(), {"--exclude", glob = any_glob()});
    const std::string source = sources.empty() ? "" : '{' + boost::join(sources, ",") + '}';

    Lines expected;
    for (const auto& file : sizes_) {
      const std::string& path = file.first;
      const bool is_named = sources.empty() ? is_recursive || matches("*", path)
                                            : std::ranges::any_of(sources, [&](const auto& glob) {
                                                return source_names(glob, is_recursive, path);
                                              });
      if (is_named && file.second >= min_size &&
          (included.empty() ||
           std::ranges::any_of(included, [&](const auto& glob) { return includes(glob, path); })) &&
          std::ranges::none_of(excluded, [&](const auto& glob) { return excludes(glob, path); })) {
        expected.push_back(path);
      }
    }
    manner.in_order = pick(2) == 0;
    memory_bytes = pick(3) == 0 ? 10'000 : 8 << 20;
    EXPECT_EQ(select(source, flags), expected) << source << ' ' << boost::join(flags, " ");
    EXPECT_TRUE(summary.all_delivered()) << source << ' ' << boost::join(flags, " ");
    return !expected.empty();
  }

  std::mt19937 random_{5};
  std::map<std::string, std::size_t> sizes_;
};

TEST_F(Model, OnDisk) {
  check(600);
}

TEST_F(Model, OnALakeWithSmallAndEmptyPages) {
  start_lake({"--page-size", "3", "--faults", "0.1", "--fault-kinds", "empty-page"});
  check(80);
}

TEST_F(Model, OnAFlatAccount) {
  start_lake({"--flat", "--page-size", "2"});
  check(80);
}

TEST_F(Model, ADirectoryTooLargeToSortStillGivesEachFileOnce) {
  const Lines all = select("", {"-r"});
  manner = {.in_order = true, .max_sorted_entries = 2};
  memory_bytes = 10'000;
  EXPECT_EQ(sorted(select("", {"-r"})), all);
  start_lake({"--page-size", "2"});
  memory_bytes = 8 << 20;
  EXPECT_EQ(sorted(select("", {"-r"})), all);
}

}  // namespace
}  // namespace sluice::test
