#pragma once

#include <gtest/gtest.h>

#include "tests/support/files.h"

namespace sluice::test {

// For tests of the public sample files, which are kept beside the checkout and not in it.
class Corpus : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(root)) GTEST_SKIP() << "the sample files are not at " << root;
  }

  // The samples in one folder, such as "xml" or "xml/invalid", by name.
  std::vector<fs::path> samples(const fs::path& folder) const {
    std::vector<fs::path> paths;
    for (const auto& entry : fs::directory_iterator(root / folder)) {
      const std::string& path = entry.path().native();
      if (entry.is_regular_file() && !path.ends_with(".expected.json") &&
          !path.ends_with(".options.json")) {
        paths.push_back(entry.path());
      }
    }
    std::sort(paths.begin(), paths.end());
    return paths;
  }

  const fs::path root = source_root().parent_path() / "shared/corpus";
};

}  // namespace sluice::test
