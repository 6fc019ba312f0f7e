#include "tests/parse/parquet/writer.h"

#include <algorithm>

namespace sluice::test {
namespace {

template <typename Value>
std::int64_t code(Value value) {
  return static_cast<std::int64_t>(value);
}

std::string with_length(const std::string& bytes) {
  return little_endian(static_cast<std::uint32_t>(bytes.size())) + bytes;
}

std::string page_bytes(const TestFile& file, const TestPage& page) {
  const bool is_v2 = file.is_v2 && !page.is_dictionary;
  std::string levels;
  std::string body;
  for (const Levels* kind : {&page.repetitions, &page.definitions}) {
    if (!kind->empty()) (is_v2 ? levels : body) += is_v2 ? runs(*kind) : with_length(runs(*kind));
  }
  body += page.values;
  const std::string stored = levels + (file.compress ? file.compress(body) : body);

  Struct header = page.more_header;
  header.number(1, page.is_dictionary ? 2 : (is_v2 ? 3 : 0))
      .number(2, code(levels.size() + body.size()))
      .number(3, code(stored.size()));
  if (file.has_checksums) header.number(4, static_cast<std::int32_t>(checksum(stored)));
  Struct details;
  details.number(1, code(page.entries)).number(is_v2 ? 4 : 2, code(page.encoding));
  if (is_v2) {
    details.number(5, code(runs(page.definitions).size()))
        .number(6, code(runs(page.repetitions).size()));
  } else {
    details.number(3, code(file.level_encoding)).number(4, code(file.level_encoding));
  }
  return header.child(page.is_dictionary ? 7 : (is_v2 ? 8 : 5), details).bytes() + stored;
}

}  // namespace

How parquet(std::vector<std::string> columns) {
  How how;
  how.options.type = parse::FileType::parquet;
  how.options.columns = std::move(columns);
  return how;
}

Struct& Struct::list(int id, const std::vector<Struct>& items) {
  std::string bytes = "\xfc" + varint(items.size());
  for (const Struct& item : items) bytes += item.bytes();
  return add(id, 9, bytes);
}

Struct& Struct::add(int id, char type, const std::string& value) {
  fields_ += type + zigzag(id) + value;
  return *this;
}

Field leaf(Repeat repeat, Physical type, const std::string& name, int converted) {
  Field field = group(repeat, name, {}, converted);
  field.front().number(1, code(type));
  return field;
}

Field group(Repeat repeat, const std::string& name, const std::vector<Field>& children,
            int converted) {
  Field field{Struct().number(3, repeat).text(4, name).number(5, code(children.size()))};
  if (converted != unannotated) field.front().number(6, converted);
  for (const Field& child : children) field.insert(field.end(), child.begin(), child.end());
  return field;
}

std::string runs(const Levels& levels) {
  std::string bytes;
  for (auto run = levels.begin(); run != levels.end();) {
    const auto end = std::find_if(run, levels.end(), [&](unsigned level) { return level != *run; });
    bytes += varint(2 * static_cast<std::size_t>(end - run)) + static_cast<char>(*run);
    run = end;
  }
  return bytes;
}

std::string plain(const std::vector<std::int32_t>& values) {
  std::string bytes;
  for (const std::int32_t value : values) bytes += little_endian(value);
  return bytes;
}

std::string plain_text(const Lines& values) {
  std::string bytes;
  for (const std::string& value : values) bytes += with_length(value);
  return bytes;
}

// Blocks of one miniblock, with all 64 bits of each difference.
std::string deltas(const std::vector<std::int64_t>& values) {
  constexpr std::size_t block = 32;
  std::string bytes = varint(block) + varint(1) + varint(values.size()) + zigzag(values.at(0));
  for (std::size_t first = 1; first < values.size(); first += block) {
    bytes += zigzag(0) + '\x40';
    for (std::size_t index = first; index < first + block; ++index) {
      bytes += little_endian(index < values.size() ? values[index] - values[index - 1] : 0);
    }
  }
  return bytes;
}

std::string TestFile::bytes() const {
  std::string file = "PAR1";
  std::vector<Struct> row_groups;
  std::size_t rows = 0;
  for (const TestGroup& row_group : groups) {
    std::vector<Struct> columns;
    for (const TestChunk& chunk : row_group.chunks) {
      const std::size_t offset = file.size();
      std::size_t entries = 0;
      for (const TestPage& page : chunk) {
        file += page_bytes(*this, page);
        entries += page.is_dictionary ? 0 : page.entries;
      }
      const std::int64_t size = code(file.size() - offset - uncounted_bytes);
      Struct metadata;
      metadata.number(4, code(codec)).number(5, code(entries)).number(6, size).number(7, size);
      columns.push_back(
          Struct(more_chunk).child(3, metadata.number(9, code(offset)).number(11, 0)));
    }
    row_groups.push_back(Struct().list(1, columns).number(3, code(row_group.rows)));
    rows += row_group.rows;
  }
  Struct footer;
  footer.list(2, group(required, "schema", fields)).number(3, code(rows)).list(4, row_groups);
  const std::string metadata = footer.text(6, writer).bytes();
  return file + metadata + little_endian(static_cast<std::uint32_t>(metadata.size())) + "PAR1";
}

Lines records_of(const TestFile& file) {
  return read_in_every_size(file.bytes(), parquet()).records;
}

}  // namespace sluice::test
