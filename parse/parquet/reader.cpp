#include "parse/parquet/reader.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "parse/parquet/codec.h"
#include "parse/parquet/row_cutter.h"

namespace sluice::parse::parquet {
namespace {

using binary::Damage;

constexpr std::size_t max_ahead_bytes = 16 << 20;
constexpr std::size_t enough_rows = 128;
constexpr std::size_t usual_page_bytes = 1 << 20;

void check_chunk(const Chunk& chunk, const Leaf& leaf, std::uint64_t rows, std::uint64_t data_end) {
  const auto refuse = [&](std::string_view cause) {
    throw FormatError(fmt::format("column '{}': {}", leaf.path, cause));
  };
  if (chunk.is_encrypted) {
    refuse(
        "it uses Parquet's own encryption, which Sluice does not read; choose other --columns, or "
        "have the file written without it");
  }
  const bool is_inside = chunk.extent.offset > 0 && chunk.extent.end() <= data_end;
  if (!is_inside && chunk.names_a_file) {
    refuse("its data is in another file; move this summary out of the source, and read that one");
  }
  if (!can_decompress(chunk.codec)) {
    refuse(
        fmt::format("it is compressed with {}, which Sluice does not read; have the file "
                    "written with snappy or zstd",
                    codec_name(chunk.codec)));
  }
  if (!is_inside) {
    throw Damage(fmt::format("column '{}' lies outside the file", leaf.path));
  }
  if (leaf.max_repetition == 0 ? chunk.entries != rows : chunk.entries < rows) {
    throw Damage(
        fmt::format("column '{}' has {} values for {} rows", leaf.path, chunk.entries, rows));
  }
}

// Leaves in each row group only the chunks of the schema's leaves, in their order.
std::vector<RowGroup> choose_chunks(Footer& footer, const Schema& schema) {
  std::uint64_t rows = 0;
  for (RowGroup& group : footer.groups) {
    if (group.chunks.size() != schema.stored_leaves || group.chunks.empty()) {
      throw Damage("a row group does not have the columns of the schema");
    }
    std::vector<Chunk> chosen;
    chosen.reserve(schema.leaves.size());
    for (const Leaf& leaf : schema.leaves) {
      check_chunk(chosen.emplace_back(group.chunks[leaf.chunk]), leaf, group.rows, footer.offset);
    }
    group.chunks = std::move(chosen);
    rows += group.rows;
  }
  // Some writers leave the total at zero.
  if (rows < footer.rows) {
    throw Damage(fmt::format("it counts {} rows, and its row groups have {}", footer.rows, rows));
  }
  return std::move(footer.groups);
}

double guess_record_bytes(const Schema& schema, const std::vector<RowGroup>& groups) {
  double bytes = 3;
  for (std::size_t index = 0; !groups.empty() && index < schema.leaves.size(); ++index) {
    const Chunk& chunk = groups.front().chunks[index];
    const std::size_t around_value = schema.leaves[index].path.size() + 12;
    bytes += (static_cast<double>(chunk.uncompressed_bytes) +
              static_cast<double>(chunk.entries) * static_cast<double>(around_value)) /
             static_cast<double>(groups.front().rows);
  }
  return bytes;
}

// Of one page of each column. Apache's own libraries keep theirs small; others may write a whole
// chunk as one.
std::size_t guess_page_bytes(const std::vector<RowGroup>& groups, std::string_view writer,
                             const ReadLimits& limits) {
  const std::size_t page =
      writer.starts_with("parquet-") ? usual_page_bytes : limits.max_window_bytes;
  std::size_t most = 0;
  for (const RowGroup& group : groups) {
    std::size_t bytes = 0;
    for (const Chunk& chunk : group.chunks)
      bytes += std::min<std::uint64_t>(chunk.uncompressed_bytes, page);
    most = std::max(most, bytes);
  }
  return std::min(most, limits.max_window_bytes);
}

class File final : public PieceSource {
 public:
  File(RandomAccess& bytes, Footer footer, const ReadContext& context)
      : schema_(build_schema(footer, context.options.columns)),
        groups_(choose_chunks(footer, schema_)),
        writer_(std::move(footer.writer)),
        file_{bytes,
              {bytes, groups_, std::min(context.limits.max_window_bytes / 4, max_ahead_bytes)},
              context,
              footer.offset},
        gauge_(guess_record_bytes(schema_, groups_)),
        foreseen_bytes_(guess_page_bytes(groups_, writer_, context.limits)) {}

  std::unique_ptr<Piece> next(std::size_t json_bytes) override {
    if (!cutter_ || cutter_->ended()) {
      const bool last_spilled = cutter_ && cutter_->has_spilled();
      cutter_.reset();
      if (next_group_ == groups_.size()) return nullptr;
      file_.fetcher.begin_group();
      cutter_.emplace(file_, schema_, groups_[next_group_++], last_spilled);
    }
    // Each column of a piece takes time to set up, so wide rows get pieces that nearly fill a
    // batch.
    RowSlices rows = cutter_->cut(std::max(gauge_.input_for(json_bytes, json_bytes),
                                           gauge_.input_for(3 * json_bytes, enough_rows)));
    const std::uint64_t first_row = std::exchange(row_, row_ + rows.count);
    return assemble(std::move(rows), first_row, schema_, file_.read.limits, gauge_);
  }

  // Never less than was foreseen, since other files would take that room just before it is needed.
  std::size_t retained_bytes() const override {
    constexpr std::size_t bytes_per_leaf = 1024;
    return schema_.leaves.size() * (bytes_per_leaf + groups_.size() * sizeof(Chunk)) +
           std::max(foreseen_bytes_, file_.memory + file_.fetcher.retained_bytes());
  }

  void describe(Description& description) const override {
    std::uint64_t rows = 0;
    std::set<std::string> codecs;
    for (const RowGroup& group : groups_) {
      rows += group.rows;
      for (const Chunk& chunk : group.chunks) codecs.insert(codec_name(chunk.codec));
    }
    auto& facts = description.facts;
    facts.emplace_back("rows", std::to_string(rows));
    facts.emplace_back("row groups", std::to_string(groups_.size()));
    if (!codecs.empty()) facts.emplace_back("codec", fmt::to_string(fmt::join(codecs, ", ")));
    if (!writer_.empty() && is_utf8(writer_)) facts.emplace_back("written by", writer_);
  }

 private:
  Schema schema_;
  std::vector<RowGroup> groups_;
  std::string writer_;
  FileContext file_;
  binary::OutputGauge gauge_;
  std::size_t foreseen_bytes_;
  std::optional<RowCutter> cutter_;
  std::size_t next_group_ = 0;
  std::uint64_t row_ = 1;
};

}  // namespace

std::unique_ptr<PieceSource> open(RandomAccess& bytes, const ReadContext& context) {
  try {
    return std::make_unique<File>(bytes, read_footer(bytes, context.limits), context);
  } catch (const Damage& damage) {
    binary::fail_damaged("footer", damage.what());
  }
}

}  // namespace sluice::parse::parquet
