#pragma once

#include <functional>
#include <set>

#include "pipeline/output/staged_parts.h"
#include "pipeline/parquet/allowance.h"
#include "pipeline/parquet/metadata.h"
#include "pipeline/parquet/shredder.h"

namespace sluice::pipeline::parquet {

// Shares one writer's row groups out among files.
class Parts {
 public:
  struct Mark {
    StagedParts::Mark staged;
    std::size_t ended = 0;
    RowGroups open;
  };

  struct Sealed {
    std::vector<Part> parts;
    std::set<std::uint64_t> schemas;  // Their hashes.
  };

  Parts(StagingArea& area, const Settings& settings);

  // Starts a new part if the open one cannot take `layout`, and ends it if it is then full.
  // Returns the size of the row group.
  std::uint64_t add_group(const Shredder& rows, const SharedLayout& layout);

  // How much more the open part should take.
  std::uint64_t room() const;

  Mark mark() const { return {staged_.mark(), ended_.size(), open_}; }
  void roll_back_to(const Mark& mark);

  // Gives `widest` to every part that can take it.
  Sealed seal(const SharedLayout& widest);

  std::uint64_t bytes_written() const { return staged_.total_bytes(); }
  std::size_t retained_bytes() const { return memory_of(open_) + remembered_bytes_; }

 private:
  struct Ended {
    std::uint64_t data_bytes = 0;
    std::uint64_t bytes = 0;
    std::uint64_t schema = 0;
    RowGroups groups;  // For padding it later, while there is memory to spare.
  };

  static std::size_t memory_of(const RowGroups& groups);
  bool can_take(const RowGroups& groups, const Layout& layout, std::size_t more_groups) const;
  void end_part(const SharedLayout& layout);
  void forget(Ended& part);

  const Settings& settings_;
  Allowance allowance_;
  StagedParts staged_;
  RowGroups open_;
  std::vector<Ended> ended_;
  std::size_t first_remembered_ = 0;
  std::size_t remembered_bytes_ = 0;
};

}  // namespace sluice::pipeline::parquet
