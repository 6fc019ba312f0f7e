#include "pipeline/parquet/writer.h"

#include <algorithm>

namespace sluice::pipeline::parquet {
namespace {

// Data may stop compressing so well at any time, and the part would then be far too large.
constexpr double most_staged_per_stored_byte = 16;
// In a smaller row group, headers and statistics would outweigh the values.
constexpr std::size_t least_staged_per_column = 512;
constexpr std::size_t survey_bytes = 32 << 10;

}  // namespace

Writer::Writer(StagingArea& area, const Settings& settings, RunSchema& run)
    : settings_(settings), allowance_(settings.writer_bytes), run_(run), parts_(area, settings) {}

void Writer::add(const Records& records) {
  if (!staged_) {
    staged_.emplace(settings_, run_.widen(schema_ ? schema_->fields : Field()));
    plan_group();
  }
  for (std::size_t index = 0; index < records.size(); ++index) {
    const std::string_view record = records[index];
    if (!has_room_for(record.size())) end_group();
    staged_->add(record);
  }
  // A record that is too large for the arena is not kept waiting.
  if (staged_->arena().size() > allowance_.staged_bytes) end_group();
}

bool Writer::has_room_for(std::size_t record_bytes) const {
  const std::size_t for_part =
      std::max(part_filling_bytes_, staged_->weight() * least_staged_per_column);
  // The cells of a record seldom take more than its keys and its values together.
  return staged_->arena().size() + 2 * record_bytes <= std::min(for_part, staged_->arena_limit()) &&
         staged_->rows() < allowance_.rows;
}

void Writer::end_group() {
  if (!staged_ || staged_->rows() == 0) return;
  adopt(run_.widen(staged_->fields()));
  const std::uint64_t stored = parts_.add_group(*staged_, schema_->layout);
  staged_per_stored_byte_ =
      std::clamp(static_cast<double>(staged_->arena().size()) / static_cast<double>(stored), 1.0,
                 most_staged_per_stored_byte);
  staged_->clear();
  plan_group();
}

void Writer::plan_group() {
  const auto room = static_cast<double>(std::min<std::uint64_t>(parts_.room(), allowance_.total));
  part_filling_bytes_ = static_cast<std::size_t>(room * staged_per_stored_byte_);
}

void Writer::adopt(Field fields) {
  if (schema_ && schema_->fields == fields) return;
  SharedLayout layout = std::make_shared<Layout>(lay_out(fields, settings_.types));
  if (schema_ && *schema_->layout == *layout) layout = schema_->layout;
  schema_ = std::make_shared<Schema>(Schema{std::move(fields), std::move(layout)});
}

void Writer::survey(const Records& records) {
  Shredder sample(settings_, *run_.fields());
  for (std::size_t index = 0; index < records.size(); ++index) {
    if (sample.arena().size() > survey_bytes) sample.clear();
    sample.add(records[index]);
  }
  run_.learn(sample.fields());
}

void Writer::settle() {
  if (schema_) run_.learn(schema_->fields);
  if (staged_ && staged_->rows() > 0) run_.learn(staged_->fields());
}

PartWriter::Undo Writer::mark() {
  end_group();
  return [this, parts = parts_.mark(), schema = schema_] {
    staged_.reset();
    schema_ = schema;
    parts_.roll_back_to(parts);
  };
}

std::vector<Part> Writer::seal() {
  // First, so that the last row group has the order of columns that the run will keep.
  settle();
  end_group();
  staged_.reset();
  if (!schema_) return {};
  adopt(run_.widen(schema_->fields));
  Parts::Sealed sealed = parts_.seal(schema_->layout);
  run_.note_sealed(sealed.schemas, schema_->fields);
  return std::move(sealed.parts);
}

std::size_t Writer::retained_bytes() const {
  return parts_.retained_bytes() + (staged_ ? staged_->retained_bytes() : 0);
}

}  // namespace sluice::pipeline::parquet
