#pragma once

#include <memory>
#include <optional>

#include "pipeline/parquet/parts.h"
#include "pipeline/parquet/run_schema.h"
#include "pipeline/parquet/shredder.h"

namespace sluice::pipeline::parquet {

// Stages records until they fill a row group, and decides the schema that it is written with.
class Writer final : public PartWriter {
 public:
  Writer(StagingArea& area, const Settings& settings, RunSchema& run);

  void add(const Records& records) override;
  void survey(const Records& records) override;
  void settle() override;
  Undo mark() override;
  std::vector<Part> seal() override;

  std::uint64_t bytes_written() const override { return parts_.bytes_written(); }
  std::size_t retained_bytes() const override;

 private:
  // Of the rows that have been written.
  struct Schema {
    Field fields;
    SharedLayout layout;
  };

  bool has_room_for(std::size_t record_bytes) const;
  void end_group();
  void plan_group();
  void adopt(Field fields);

  const Settings& settings_;
  Allowance allowance_;
  RunSchema& run_;
  Parts parts_;
  std::shared_ptr<const Schema> schema_;
  std::optional<Shredder> staged_;
  double staged_per_stored_byte_ = 1;
  std::size_t part_filling_bytes_ = 0;  // As staged.
};

}  // namespace sluice::pipeline::parquet
