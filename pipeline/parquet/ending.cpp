#include "pipeline/parquet/ending.h"

#include <fcntl.h>

#include <bit>
#include <stdexcept>
#include <tuple>

#include "io/local/file.h"
#include "parse/parquet/codec.h"
#include "parse/parquet/packing.h"
#include "pipeline/parquet/pages.h"

namespace sluice::pipeline::parquet {
namespace {

using parse::binary::ByteReader;
using Shape = Column::Shape;

constexpr std::size_t buffer_bytes = 32 << 10;
constexpr std::size_t max_header_bytes = 64;

void read_levels(ByteReader& page, std::size_t entries, unsigned highest, PaddedBuffer& levels) {
  parse::parquet::Runs runs(page.take(page.fixed<std::uint32_t>()),
                            static_cast<unsigned>(std::bit_width(highest)));
  runs.read_levels({reinterpret_cast<std::uint8_t*>(levels.room_for(entries)), entries}, 0,
                   highest);
  levels.set_size(entries);
}

// Gives row groups the columns that they lack. A new member's nulls must agree with the levels of
// the object that it joins, so those are read back from a leaf that was written.
class Padder {
 public:
  Padder(const io::File& file, Output& out, Codec codec) : file_(file), out_(out), codec_(codec) {}

  RowGroup pad(const RowGroup& narrow, const SharedLayout& wide) {
    RowGroup padded{wide, narrow.rows, {}, narrow.bounds};
    padded.chunks.reserve(wide->leaves);
    made_for_ = {};
    add_chunks(narrow, wide->root, narrow.layout->root, true, padded.chunks);
    return padded;
  }

 private:
  // `anchor` is the written column that stands for `column`, or else for its nearest ancestor.
  void add_chunks(const RowGroup& group, const Column& column, const Column& anchor, bool is_same,
                  std::vector<Chunk>& chunks) {
    if (column.shape == Shape::leaf) {
      const bool is_written = is_same && anchor.value == column.value;
      chunks.push_back(is_written ? group.chunks[anchor.first_leaf] : nulls(group, column, anchor));
      return;
    }
    ChildFinder find(anchor.children);
    for (const Column& child : column.children) {
      const Column* const written = is_same ? find(child.key) : nullptr;
      add_chunks(group, child, written != nullptr ? *written : anchor, written != nullptr, chunks);
    }
  }

  Chunk nulls(const RowGroup& group, const Column& leaf, const Column& anchor) {
    if (const std::tuple use(&anchor, leaf.definition, leaf.repetition); use != made_for_) {
      made_for_ = use;
      null_pages_.clear();
      if (anchor.definition == 0 ||
          (anchor.definition == 1 && anchor.prospect == Column::Prospect::anything)) {
        write_null_rows(group.rows, leaf);
      } else {
        copy_levels(group, leaf, anchor);
      }
      null_chunk_ = pages_.end_chunk();
    }
    null_chunk_.offset = out_.offset;
    out_.write(null_pages_);
    return null_chunk_;
  }

  void write_null_rows(std::size_t rows, const Column& leaf) {
    for (; rows > 0; rows -= levels_.definitions.size()) {
      levels_.clear();
      append_levels(levels_.definitions, 0, std::min(rows, buffer_bytes));
      append_levels(levels_.repetitions, 0, levels_.definitions.size());
      write_page(leaf);
    }
  }

  void copy_levels(const RowGroup& group, const Column& leaf, const Column& anchor) {
    const Column* source = &anchor;
    while (source->shape != Shape::leaf) source = &source->children.front();
    const Chunk& chunk = group.chunks[source->first_leaf];
    const std::uint64_t end = chunk.offset + chunk.stored_bytes;
    for (std::uint64_t offset = chunk.offset + chunk.dictionary_bytes; offset < end;) {
      const std::size_t entries = read_page(offset);
      ByteReader page(page_.view());
      levels_.clear();
      if (source->repetition > 0) {
        read_levels(page, entries, source->repetition, levels_.repetitions);
      } else {
        append_levels(levels_.repetitions, 0, entries);
      }
      read_levels(page, entries, source->definition, levels_.definitions);
      cut_levels_at(anchor);
      write_page(leaf);
    }
  }

  // Leaves what the levels say of `anchor` and the columns above it.
  void cut_levels_at(const Column& anchor) {
    char* const definitions = levels_.definitions.data();
    char* const repetitions = levels_.repetitions.data();
    std::size_t kept = 0;
    for (std::size_t at = 0; at < levels_.definitions.size(); ++at) {
      if (repetitions[at] > static_cast<char>(anchor.repetition)) continue;
      repetitions[kept] = repetitions[at];
      definitions[kept++] = std::min(definitions[at], static_cast<char>(anchor.definition));
    }
    levels_.definitions.set_size(kept);
    levels_.repetitions.set_size(kept);
  }

  // Moves `offset` past the page, and returns its number of entries.
  std::size_t read_page(std::uint64_t& offset) {
    std::string_view start = read(offset, max_header_bytes);
    offset += start.size();
    const parse::parquet::PageHeader header = parse::parquet::take_page_header(start);
    offset -= start.size();
    const std::string_view stored = read(offset, header.stored_bytes);
    offset += header.stored_bytes;
    page_.set_size(0);
    if (codec_ == Codec::none) {
      page_.append(stored);
    } else {
      const std::span into(page_.room_for(header.uncompressed_bytes), header.uncompressed_bytes);
      if (!decompress(stored_codec(codec_), stored, into)) {
        throw std::runtime_error("a staged Parquet part has changed since it was written");
      }
      page_.set_size(into.size());
    }
    return header.entries;
  }

  std::string_view read(std::uint64_t offset, std::size_t bytes) {
    char* const into = stored_.room_for(bytes);
    return {into, file_.read_at(offset, {into, bytes})};
  }

  void write_page(const Column& leaf) {
    pages_.begin_data(leaf, levels_);
    pages_.end_data(levels_, 0, Encoding::plain);
  }

  const io::File& file_;
  Output& out_;
  Codec codec_;
  PaddedBuffer stored_;
  PaddedBuffer page_;
  Levels levels_;

  // Neighbours mostly need the same pages, which are then made once.
  std::tuple<const Column*, std::uint8_t, std::uint8_t> made_for_;
  std::string null_pages_;
  Chunk null_chunk_;
  Output to_null_pages_{[this](std::string_view bytes) { null_pages_ += bytes; }};
  PageWriter pages_{to_null_pages_, codec_};
};

}  // namespace

std::uint64_t write_padded_ending(const std::filesystem::path& path, std::uint64_t data_bytes,
                                  const RowGroups& groups, const SharedLayout& wide, Codec codec) {
  const io::File file(path, O_RDWR);
  file.truncate(data_bytes);
  std::string buffer;
  Output out{{}, data_bytes};
  out.sink = [&](std::string_view bytes) {
    if (buffer.size() + bytes.size() <= buffer_bytes) {
      buffer += bytes;
    } else {
      file.write(buffer, bytes, out.offset - buffer.size());
      buffer.clear();
    }
  };

  Padder padder(file, out, codec);
  RowGroups padded;
  for (const auto& group : groups) {
    padded.push_back(group->layout == wide ? group
                                           : std::make_shared<RowGroup>(padder.pad(*group, wide)));
  }
  write_footer(out, padded, codec);
  file.write(buffer, {}, out.offset - buffer.size());
  file.sync();
  return out.offset;
}

}  // namespace sluice::pipeline::parquet
