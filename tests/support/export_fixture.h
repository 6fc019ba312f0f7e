#pragma once

#include <boost/json/value.hpp>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/export.h"
#include "pipeline/budget.h"
#include "tests/support/process.h"

namespace sluice::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

// The records in a folder's parts of any format, on request in the order of their paths, which is
// slower. Reading also checks that each part is whole.
Lines read_records(const fs::path& folder, bool in_order);

// Exports in this process, from `in` to `out`, with `options`, `variables` and `adjust` as set.
// To the test lake, `in` is the directory az://data/in/.
class ExportFixture : public testing::Test {
 protected:
  ExportFixture();

  // Also checks that the summary's counts add up.
  engine::Summary run();

  // Sets options as the command line would: {"--sort-by", "a", "--group-empty"}.
  void set_flags(const Lines& words);

  // Makes each run start over, and cuts its input as finely as this.
  void use_small_pieces(std::size_t threads, std::size_t chunk_bytes,
                        std::size_t section_bytes = 1 << 30);

  // Adds a file of numbered rows to `in`, and their records to `expected`.
  void add_table(const std::string& name, std::size_t rows,
                 std::string (*wrap)(std::string_view) = nullptr);
  void add_tables(std::size_t files, std::size_t rows);

  // Serves `in`, and points the source and the credentials at it.
  Lake& start_lake(const Lines& lake_options = {});

  // Of every file in turn, so that their ids rise.
  Lines all_records() const;

  // Checks that `out` holds each expected record once, and each file's records in order.
  void expect_all_records() const;

  std::string only_problem() const;
  std::vector<boost::json::value> rejects() const;

  Scratch scratch;
  const fs::path in = scratch / "lake/data/in";
  const fs::path out = scratch / "out";
  engine::Options options;
  Variables variables;
  std::function<void(pipeline::Budget&)> adjust;
  std::vector<Lines> expected;
  std::vector<engine::Problem> problems;

 private:
  std::size_t next_id_ = 0;
  std::optional<Lake> lake_;
};

}  // namespace sluice::test
