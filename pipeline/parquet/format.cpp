#include "pipeline/parquet/format.h"

#include "pipeline/parquet/writer.h"

namespace sluice::pipeline::parquet {
namespace {

class Format final : public PartFormat {
 public:
  Format(StagingArea& area, Settings settings) : area_(area), settings_(std::move(settings)) {}

  std::unique_ptr<PartWriter> make_writer() override {
    return std::make_unique<Writer>(area_, settings_, run_);
  }

  bool has_columns() const override { return true; }
  Caveats caveats() const override { return run_.caveats(); }

 private:
  StagingArea& area_;
  Settings settings_;
  RunSchema run_{Allowance(settings_.writer_bytes).columns};
};

}  // namespace

std::unique_ptr<PartFormat> make_format(StagingArea& area, Settings settings) {
  return std::make_unique<Format>(area, std::move(settings));
}

}  // namespace sluice::pipeline::parquet
