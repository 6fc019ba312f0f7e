#pragma once

#include <map>

#include "tests/support/export_fixture.h"

namespace sluice::test {

// Files by their relative paths. Long ones are a size and a hash, to keep failures readable.
using Tree = std::map<std::string, std::string>;

Tree tree_of(const fs::path& folder);
std::string noise(std::size_t size, unsigned seed = 1);

// Runs the program. The lake's containers are the folders in `lake_root`.
class TransferFixture : public ExportFixture {
 protected:
  // Adds --summary, and checks that its counts add up.
  Finished sluice(Lines words, const fs::path& input = "/dev/null");
  std::int64_t counted(const char* group, const char* name) const;

  // Written an hour ago, and so settled.
  void put(const std::string& name, std::string_view bytes) const;

  // Odd names, an empty file, a marker, and files that take several pieces at --memory 64MiB.
  Tree put_variety() const;

  const fs::path lake_root = scratch / "lake";
};

}  // namespace sluice::test
