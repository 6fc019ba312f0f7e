#include "engine/part_format.h"

#include "pipeline/output/csv_parts.h"
#include "pipeline/output/holding_writer.h"
#include "pipeline/parquet/format.h"
#include "pipeline/partitions.h"

namespace sluice::engine {
namespace {

using pipeline::Compression;
using pipeline::PartFormat;
using pipeline::PartWriter;

// Too little for more columns than a format allows, so a file with that many fails by itself.
constexpr std::size_t max_held_bytes = 512 << 10;

// Another format's writers, each behind one more.
class WrappedFormat final : public PartFormat {
 public:
  using Wrap = std::function<std::unique_ptr<PartWriter>(PartFormat&)>;

  WrappedFormat(std::unique_ptr<PartFormat> inner, Wrap wrap)
      : inner_(std::move(inner)), wrap_(std::move(wrap)) {}

  std::unique_ptr<PartWriter> make_writer() override { return wrap_(*inner_); }
  Caveats caveats() const override { return inner_->caveats(); }

 private:
  std::unique_ptr<PartFormat> inner_;
  Wrap wrap_;
};

std::unique_ptr<PartFormat> make_bare_format(const Plan& plan, const Options& options,
                                             const pipeline::Budget& budget,
                                             pipeline::StagingArea& staging) {
  if (plan.format == OutputFormat::parquet) {
    return pipeline::parquet::make_format(
        staging, {plan.compression, plan.shaping.types, plan.infers_types, options.part_bytes,
                  budget.writer_bytes});
  }
  const pipeline::TextPartSettings text{plan.compression, options.part_bytes};
  return plan.format == OutputFormat::csv
             ? make_csv_format(staging, text, {options.is_csv_verbatim, plan.shaping.columns})
             : make_line_format(staging, text);
}

}  // namespace

std::string part_extension(const Plan& plan) {
  if (plan.format == OutputFormat::parquet) return ".parquet";
  const std::string extension = plan.format == OutputFormat::csv ? ".csv" : ".jsonl";
  if (plan.compression == Compression::gzip) return extension + ".gz";
  return plan.compression == Compression::zstd ? extension + ".zst" : extension;
}

std::unique_ptr<PartFormat> make_part_format(const Plan& plan, const Options& options,
                                             const pipeline::Budget& budget,
                                             pipeline::StagingArea& staging,
                                             pipeline::SortContext& sorting,
                                             pipeline::Census& census) {
  std::unique_ptr<PartFormat> bare = make_bare_format(plan, options, budget, staging);
  if (!plan.partition_by.empty()) {
    const std::size_t first_field = census.size();
    for (const std::string& field : plan.partition_by)
      census.add(pipeline::partition_option, field);
    return std::make_unique<WrappedFormat>(std::move(bare), [&, first_field](PartFormat& inner) {
      return make_partition_writer(inner, sorting, plan.partition_by, census, first_field);
    });
  }
  if (part_extension(plan) == ".jsonl") return bare;
  const std::size_t held_bytes = std::min(max_held_bytes, budget.batch_bytes);
  return std::make_unique<WrappedFormat>(std::move(bare), [held_bytes](PartFormat& inner) {
    return make_holding_writer(inner.make_writer(), held_bytes);
  });
}

}  // namespace sluice::engine
