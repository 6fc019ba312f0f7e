#include "pipeline/parquet/metadata.h"

#include <bit>

#include "pipeline/parquet/thrift.h"

namespace sluice::pipeline::parquet {
namespace {

using parse::parquet::PageType;
using parse::parquet::Repetition;
using Shape = Column::Shape;

constexpr std::size_t piece_bytes = 16 << 10;

// Older readers know only the converted type, which is field 6, and newer ones prefer field 10.
void write_annotation(ThriftWriter& out, const ValueType& value) {
  using enum ColumnType::Kind;
  const ColumnType& type = value.type;
  if (type.kind == text) {
    out.int32(6, 0);                                     // UTF8
    out.structure(10, [&] { out.empty_structure(1); });  // STRING
  } else if (type.kind == date) {
    out.int32(6, 6);
    out.structure(10, [&] { out.empty_structure(6); });
  } else if (type.kind == decimal) {
    out.int32(6, 5);
    out.int32(7, type.scale);
    out.int32(8, type.precision);
    out.structure(10, [&] {
      out.structure(5, [&] {
        out.int32(1, type.scale);
        out.int32(2, type.precision);
      });
    });
  } else if (type.kind == timestamp) {
    if (type.scale < 9) out.int32(6, type.scale == 3 ? 9 : 10);
    out.structure(10, [&] {
      out.structure(8, [&] {
        out.boolean(1, value.is_utc);
        out.structure(2, [&] { out.empty_structure(type.scale / 3); });
      });
    });
  }
}

void write_elements(ThriftWriter& out, const Column& column) {
  out.struct_item([&] {
    if (column.shape == Shape::leaf) {
      const Physical physical = physical_of(column.value.type);
      out.int32(1, physical);
      if (physical == Physical::fixed_bytes) out.int32(2, 16);
    }
    if (column.definition > 0) out.int32(3, Repetition::optional);
    out.text(4, column.name);
    if (column.shape == Shape::leaf) return write_annotation(out, column.value);
    out.int32(5, column.children.size());
    if (column.shape != Shape::list) return;
    out.int32(6, 3);  // LIST
    out.structure(10, [&] { out.empty_structure(3); });
  });
  if (column.shape == Shape::list) {
    out.struct_item([&] {
      out.int32(3, Repetition::repeated);
      out.text(4, "list");
      out.int32(5, 1);
    });
  }
  for (const Column& child : column.children) write_elements(out, child);
}

std::size_t count_elements(const Column& column) {
  std::size_t count = column.shape == Shape::list ? 2 : 1;
  for (const Column& child : column.children) count += count_elements(child);
  return count;
}

void write_statistics(ThriftWriter& out, const Chunk& chunk, std::string_view bounds) {
  out.int64(3, chunk.nulls);
  if (!chunk.has_bounds) return;
  out.text(5, bounds.substr(chunk.bounds_offset + chunk.least_bytes, chunk.greatest_bytes));
  out.text(6, bounds.substr(chunk.bounds_offset, chunk.least_bytes));
  out.boolean(7, chunk.is_greatest_exact);
  out.boolean(8, chunk.is_least_exact);
}

// Writes a footer in pieces, so that it is never whole in memory.
class FooterWriter {
 public:
  FooterWriter(Output& file, Codec codec) : file_(file), codec_(codec) {}

  void write(const RowGroups& groups) {
    const std::uint64_t start = file_.offset;
    const Layout& layout = *groups.front()->layout;
    std::uint64_t rows = 0;
    for (const auto& group : groups) rows += group->rows;
    out_.struct_item([&] {
      out_.int32(1, 2);  // The version.
      out_.list(2, ThriftType::struct_type, count_elements(layout.root));
      write_elements(out_, layout.root);
      out_.int64(3, rows);
      out_.list(4, ThriftType::struct_type, groups.size());
      for (const auto& group : groups) out_.struct_item([&] { write_group(*group); });
      out_.text(6, "sluice version " SLUICE_VERSION " (build 0)");
      // Statistics are in the order of their type.
      out_.list(7, ThriftType::struct_type, layout.leaves);
      for (std::size_t leaf = 0; leaf < layout.leaves; ++leaf) {
        out_.struct_item([&] { out_.empty_structure(1); });
      }
    });
    append_fixed(piece_, static_cast<std::uint32_t>(file_.offset + piece_.size() - start));
    piece_.append(parse::parquet::magic);
    file_.write(piece_.view());
  }

 private:
  void write_group(const RowGroup& group) {
    out_.list(1, ThriftType::struct_type, group.chunks.size());
    write_chunks(group, group.layout->root);
    std::uint64_t uncompressed_bytes = 0;
    std::uint64_t stored_bytes = 0;
    for (const Chunk& chunk : group.chunks) {
      uncompressed_bytes += chunk.uncompressed_bytes;
      // Spark gives a row group to the task whose range has its first chunk's offset plus half
      // this size, and to none if that is past the end. Padding lies at the end.
      if (chunk.offset >= group.chunks.front().offset) stored_bytes += chunk.stored_bytes;
    }
    out_.int64(2, uncompressed_bytes);
    out_.int64(3, group.rows);
    out_.int64(5, group.chunks.front().offset);
    out_.int64(6, stored_bytes);
  }

  void write_chunks(const RowGroup& group, const Column& parent) {
    if (parent.shape == Shape::list) path_.emplace_back("list");
    for (const Column& column : parent.children) {
      path_.push_back(column.name);
      if (column.shape == Shape::leaf) {
        out_.struct_item([&] {
          out_.int64(2, 0);  // An offset that is required, and no longer used.
          out_.structure(3, [&] { write_chunk(group, column); });
        });
      } else {
        write_chunks(group, column);
      }
      path_.pop_back();
      if (piece_.size() < piece_bytes) continue;
      file_.write(piece_.view());
      piece_.set_size(0);
    }
    if (parent.shape == Shape::list) path_.pop_back();
  }

  void write_chunk(const RowGroup& group, const Column& leaf) {
    const Chunk& chunk = group.chunks[leaf.first_leaf];
    out_.int32(1, physical_of(leaf.value.type));
    out_.list(2, ThriftType::i32_type, static_cast<std::size_t>(std::popcount(chunk.encodings)));
    for (unsigned bits = chunk.encodings; bits != 0; bits &= bits - 1) {
      out_.integer_item(std::countr_zero(bits));
    }
    out_.list(3, ThriftType::binary_type, path_.size());
    for (const std::string_view name : path_) out_.text_item(name);
    out_.int32(4, stored_codec(codec_));
    out_.int64(5, chunk.entries);
    out_.int64(6, chunk.uncompressed_bytes);
    out_.int64(7, chunk.stored_bytes);
    out_.int64(9, chunk.offset + chunk.dictionary_bytes);
    if (chunk.dictionary_bytes > 0) out_.int64(11, chunk.offset);
    out_.structure(12, [&] { write_statistics(out_, chunk, group.bounds); });
  }

  Output& file_;
  Codec codec_;
  PaddedBuffer piece_;
  ThriftWriter out_{piece_};
  std::vector<std::string_view> path_;
};

}  // namespace

void RowGroup::set_bounds(Chunk& chunk, const Bounds& range) {
  chunk.has_bounds = true;
  chunk.bounds_offset = static_cast<std::uint32_t>(bounds.size());
  chunk.least_bytes = static_cast<std::uint8_t>(range.least.size());
  chunk.greatest_bytes = static_cast<std::uint8_t>(range.greatest.size());
  chunk.is_least_exact = range.is_least_exact;
  chunk.is_greatest_exact = range.is_greatest_exact;
  bounds.append(range.least).append(range.greatest);
}

void append_page_header(PaddedBuffer& out, const parse::parquet::PageHeader& header) {
  ThriftWriter thrift(out);
  thrift.struct_item([&] {
    thrift.int32(1, header.type);
    thrift.int32(2, header.uncompressed_bytes);
    thrift.int32(3, header.stored_bytes);
    thrift.structure(header.type == PageType::data ? 5 : 7, [&] {
      thrift.int32(1, header.entries);
      thrift.int32(2, header.encoding);
      if (header.type != PageType::data) return;
      thrift.int32(3, header.definition_encoding);
      thrift.int32(4, header.repetition_encoding);
    });
  });
}

std::string schema_of(const Layout& layout) {
  PaddedBuffer bytes;
  ThriftWriter out(bytes);
  write_elements(out, layout.root);
  return std::string(bytes.view());
}

void write_footer(Output& out, const RowGroups& groups, Codec codec) {
  FooterWriter(out, codec).write(groups);
}

parse::parquet::Codec stored_codec(Codec codec) {
  using Stored = parse::parquet::Codec;
  switch (codec) {
    case Codec::snappy:
      return Stored::snappy;
    case Codec::gzip:
      return Stored::gzip;
    case Codec::zstd:
      return Stored::zstd;
    default:
      return Stored::none;
  }
}

}  // namespace sluice::pipeline::parquet
