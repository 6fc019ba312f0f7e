#pragma once

#include "tests/support/export_fixture.h"

namespace sluice::test {

using testing::ElementsAre;
using testing::Not;

// Runs `sluice lookup`. The files to look up are in `in`, which is `base` in a template.
class LookupFixture : public ExportFixture {
 protected:
  // With these lines on standard input.
  Finished look_up(const Lines& records, Lines words);
  // Adds --summary, and checks that its counts add up.
  Finished look_up_in(const std::string& source, Lines words, const fs::path& input = "/dev/null");
  std::int64_t counted(const char* group, const char* name) const;

  // A record for each, with that as its `id`.
  static Lines with_ids(const Lines& ids);

  Lake& use_lake(const Lines& lake_options = {});

  std::string base = in.native() + '/';
};

// For what holds of a local folder and of both kinds of account.
class EveryStore : public LookupFixture, public testing::WithParamInterface<std::string> {
 protected:
  EveryStore() {
    if (GetParam() != "local") use_lake(GetParam() == "flat" ? Lines{"--flat"} : Lines{});
  }
};

inline auto every_store() {
  return testing::Values("local", "hierarchical", "flat");
}

inline std::string store_name(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace sluice::test
