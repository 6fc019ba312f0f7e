#pragma once

#include <gmock/gmock.h>

#include "tests/support/process.h"

namespace sluice::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

// Runs the program against a test lake that holds az://sales/orders/a.csv.
class AccessFixture : public testing::Test {
 protected:
  static constexpr const char* table = "id\n1\n";
  static constexpr const char* file_url = "az://sales/orders/a.csv";

  AccessFixture() { write_file(root / "sales/orders/a.csv", table); }

  // Also signs in with the account key.
  const Lake& start_lake(const Lines& options = {}) {
    variables = lake_.emplace(root, options).with_key();
    return *lake_;
  }

  Finished sluice(const Lines& arguments) const { return run_sluice(arguments, variables); }

  // The errors of a run that must end with `status`.
  std::string failure(const Lines& arguments, int status = 1) const {
    const Finished run = sluice(arguments);
    EXPECT_EQ(run.status, status) << run.errors;
    return run.errors;
  }

  // The output of a run that must succeed.
  std::string output(const Lines& arguments) const {
    const Finished run = sluice(arguments);
    EXPECT_EQ(run.status, 0) << run.errors;
    return run.output;
  }

  Scratch scratch;
  const fs::path root = scratch / "lake";
  Variables variables;

 private:
  std::optional<Lake> lake_;
};

}  // namespace sluice::test
