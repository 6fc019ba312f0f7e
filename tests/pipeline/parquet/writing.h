#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parse/parquet/metadata.h"
#include "pipeline/parquet/format.h"
#include "tests/support/files.h"

namespace sluice::test {

using pipeline::parquet::Settings;

void add(pipeline::PartWriter& writer, const Lines& records);
void survey(pipeline::PartWriter& writer, const Lines& records);

// Makes `count` records from their numbers.
template <class Make>
Lines numbered(int count, const Make& make) {
  Lines records;
  for (int number = 0; number < count; ++number) records.emplace_back(make(number));
  return records;
}

struct StoredChunk {
  std::vector<parse::parquet::Encoding> encodings;
  std::int64_t offset = 0;  // Of its first page.
  std::int64_t nulls = -1;
  std::optional<std::string> least;
  std::optional<std::string> greatest;
};

struct StoredGroup {
  std::vector<StoredChunk> chunks;
  std::int64_t stored_bytes = 0;
};

struct StoredPart {
  std::string bytes;

  Lines records() const;
  // Each element in order, as in "id:int64 tags:list list:group element:text".
  std::string schema() const;
  std::vector<StoredGroup> groups() const;
};

Lines records_of(const std::vector<StoredPart>& parts);

// The writers of one export.
class ParquetRun {
 public:
  explicit ParquetRun(Settings settings = {});

  pipeline::PartFormat* operator->() const { return format_.get(); }

  // Takes the parts out of the staging area.
  std::vector<StoredPart> seal(pipeline::PartWriter& writer) const;
  bool has_staged_files() const { return !fs::is_empty(area_.directory()); }

 private:
  Scratch scratch_;
  pipeline::StagingArea area_;
  std::unique_ptr<pipeline::PartFormat> format_;
};

std::vector<StoredPart> write_parts(const Lines& records, Settings settings = {});
StoredPart write_part(const Lines& records, Settings settings = {});

}  // namespace sluice::test
