#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/select/selection.h"
#include "tests/support/process.h"

namespace sluice::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Selects in this process from `in`, which to the test lake is az://data/in/.
class SelectFixture : public testing::Test {
 protected:
  // 2024-06-15T12:00:00Z, which is when each run starts.
  static constexpr std::int64_t now = 1'718'452'800;

  void add(const std::string& path, std::size_t size = 1, std::int64_t modified = now - 3600) const;
  void add_all(const Lines& paths) const;

  // From then on, sources are in the lake.
  Lake& start_lake(const Lines& options = {});

  // The relative paths that are visited, sorted unless the manner is in order. `source` follows
  // the path of `in`, unless it is a URL. It also checks that the counts add up.
  Lines select(const std::string& source, const Lines& flags = {});

  // The message of the UsageError that the selection throws.
  std::string refusal(const std::string& source, const Lines& flags = {});

  // The paths in the lake's requests of one kind since the last call for that kind, sorted.
  Lines requested(const std::string& operation);

  Scratch scratch;
  const fs::path in = scratch / "lake/data/in";
  engine::Selection::Manner manner;
  std::size_t memory_bytes = 32 << 20;
  Lines own_places;  // Relative to `in`.
  Variables variables;

  engine::Summary summary;
  std::string root;  // Of the last selection, from `in` on.

 private:
  std::optional<Lake> lake_;
  std::map<std::string, std::size_t> requests_seen_;
};

}  // namespace sluice::test
