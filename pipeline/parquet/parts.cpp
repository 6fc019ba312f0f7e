#include "pipeline/parquet/parts.h"

#include <algorithm>

#include <xxhash.h>

#include "pipeline/parquet/ending.h"
#include "pipeline/parquet/row_group.h"

namespace sluice::pipeline::parquet {
namespace {

std::uint64_t schema_hash(const Layout& layout) {
  const std::string schema = schema_of(layout);
  return XXH3_64bits(schema.data(), schema.size());
}

std::size_t footer_bytes_of(const RowGroups& groups, const Layout& layout) {
  std::size_t bytes = 0;
  for (const auto& group : groups) bytes += footer_bytes_of_group(layout, group->bounds.size());
  return bytes;
}

}  // namespace

Parts::Parts(StagingArea& area, const Settings& settings)
    : settings_(settings), allowance_(settings.writer_bytes), staged_(area) {}

std::uint64_t Parts::add_group(const Shredder& rows, const SharedLayout& layout) {
  if (!open_.empty() && !can_take(open_, *layout, 1)) end_part(open_.back()->layout);

  Output out{[&](std::string_view bytes) { staged_.write(bytes); }, staged_.part_bytes()};
  if (open_.empty()) out.write(parse::parquet::magic);
  const std::uint64_t start = out.offset;
  open_.push_back(std::make_shared<RowGroup>(write_row_group(out, rows, layout, settings_)));

  // What little room is left would only make a row group too small to be of use.
  const std::uint64_t bytes = out.offset - start;
  if (room() <= std::min(settings_.part_bytes / 8, bytes / 2)) end_part(layout);

  const std::size_t open_bytes = memory_of(open_);
  for (; first_remembered_ < ended_.size() &&
         open_bytes + remembered_bytes_ > allowance_.footer_bytes;
       ++first_remembered_) {
    forget(ended_[first_remembered_]);
  }
  return bytes;
}

std::uint64_t Parts::room() const {
  if (open_.empty()) return settings_.part_bytes;
  const std::uint64_t bytes = staged_.part_bytes() + footer_bytes_of(open_, *open_.back()->layout);
  return settings_.part_bytes - std::min(bytes, settings_.part_bytes);
}

// But for the last layout, which is counted among the writer's columns.
std::size_t Parts::memory_of(const RowGroups& groups) {
  std::size_t bytes = 0;
  const Layout* previous = nullptr;
  for (const auto& group : groups) {
    bytes += 2 * sizeof(RowGroup) + group->chunks.size() * sizeof(Chunk) + group->bounds.size();
    if (previous != nullptr && previous != group->layout.get()) {
      bytes += previous->columns * sizeof(Column) + 2 * previous->path_bytes;
    }
    previous = group->layout.get();
  }
  return bytes;
}

// Readers hold a whole footer in memory too, so its size is limited either way.
bool Parts::can_take(const RowGroups& groups, const Layout& layout, std::size_t more_groups) const {
  const std::size_t footer_bytes =
      footer_bytes_of(groups, layout) + more_groups * footer_bytes_of_group(layout, 0);
  const std::size_t memory = more_groups == 0 ? 0 : memory_of(groups);
  return std::max(footer_bytes, memory) <= allowance_.footer_bytes &&
         std::ranges::all_of(groups,
                             [&](const auto& group) { return can_pad(*group->layout, layout); });
}

void Parts::end_part(const SharedLayout& layout) {
  Ended part{staged_.part_bytes(), 0, schema_hash(*layout), std::exchange(open_, {})};
  if (std::ranges::all_of(part.groups,
                          [&](const auto& group) { return group->layout == layout; })) {
    Output out{[&](std::string_view bytes) { staged_.write(bytes); }, part.data_bytes};
    write_footer(out, part.groups, settings_.codec);
    staged_.end_part();
    part.bytes = out.offset;
  } else {
    part.bytes = write_padded_ending(staged_.seal().back().path, part.data_bytes, part.groups,
                                     layout, settings_.codec);
  }
  remembered_bytes_ += memory_of(part.groups);
  ended_.push_back(std::move(part));
}

void Parts::forget(Ended& part) {
  remembered_bytes_ -= memory_of(part.groups);
  part.groups = RowGroups();
}

void Parts::roll_back_to(const Mark& mark) {
  staged_.roll_back_to(mark.staged);
  for (; ended_.size() > mark.ended; ended_.pop_back()) forget(ended_.back());
  first_remembered_ = std::min(first_remembered_, ended_.size());
  open_ = mark.open;
}

Parts::Sealed Parts::seal(const SharedLayout& widest) {
  if (!open_.empty()) end_part(can_take(open_, *widest, 0) ? widest : open_.back()->layout);
  Sealed sealed{staged_.seal(), {}};
  const std::uint64_t widest_schema = schema_hash(*widest);
  for (std::size_t at = 0; at < ended_.size(); ++at) {
    Ended& part = ended_[at];
    if (part.schema != widest_schema && !part.groups.empty() && can_take(part.groups, *widest, 0)) {
      part.bytes = write_padded_ending(sealed.parts[at].path, part.data_bytes, part.groups, widest,
                                       settings_.codec);
      part.schema = widest_schema;
    }
    sealed.parts[at].bytes = part.bytes;
    sealed.schemas.insert(part.schema);
    forget(part);
  }
  return sealed;
}

}  // namespace sluice::pipeline::parquet
