#include "pipeline/output/csv_parts.h"

#include <mutex>
#include <optional>
#include <unordered_set>
#include <utility>

#include <xxhash.h>

namespace sluice::pipeline {
namespace {

using Names = std::vector<std::string>;

class CsvFormat final : public PartFormat {
 public:
  CsvFormat(StagingArea& staging, TextPartSettings parts, CsvSettings csv)
      : area(staging),
        settings(parts),
        is_verbatim(csv.is_verbatim),
        columns_(std::move(csv.columns)) {}

  std::unique_ptr<PartWriter> make_writer() override;

  bool has_columns() const override { return true; }

  Caveats caveats() const override {
    const std::lock_guard lock(mutex_);
    return {has_unlike_parts_, header_.empty() ? 0 : XXH3_64bits(header_.data(), header_.size())};
  }

  // The run's columns, and after them those of `own` that it lacks.
  Names joined(const Names& own) const {
    const std::lock_guard lock(mutex_);
    return join(columns_, own);
  }

  // Only for records that can no longer be taken back.
  void share(const Names& own) {
    const std::lock_guard lock(mutex_);
    columns_ = join(std::move(columns_), own);
  }

  void note_sealed(const std::string& header, bool had_others) {
    const std::lock_guard lock(mutex_);
    if (header_.empty()) header_ = header;
    if (had_others || header_ != header) has_unlike_parts_ = true;
  }

  StagingArea& area;
  const TextPartSettings settings;
  const bool is_verbatim;

 private:
  static Names join(Names first, const Names& second) {
    const std::unordered_set<std::string> known(first.begin(), first.end());
    for (const std::string& name : second) {
      if (!known.contains(name)) first.push_back(name);
    }
    return first;
  }

  mutable std::mutex mutex_;
  Names columns_;
  std::string header_;
  bool has_unlike_parts_ = false;
};

class CsvWriter final : public PartWriter {
 public:
  explicit CsvWriter(CsvFormat& format)
      : format_(format), parts_(format.area, format.settings), encoder_({}, format.is_verbatim) {}

  void add(const Records& records) override {
    for (std::size_t index = 0; index < records.size();) {
      rows_.clear();
      const std::size_t next = encoder_.encode(records, index, rows_);
      parts_.add(rows_.view());
      if (std::exchange(index, next) != next) continue;
      // All the rest are looked at, so that one batch starts at most one part.
      encoder_.widen(records, index);
      encoder_ = CsvEncoder(format_.joined(encoder_.columns()), format_.is_verbatim);
      parts_.set_header(encoder_.header());
      ++headers_;
    }
  }

  void survey(const Records& records) override {
    CsvEncoder surveyor({}, true);
    surveyor.widen(records, 0);
    format_.share(surveyor.columns());
  }

  Undo mark() override {
    return [this, undo = parts_.mark(), columns = encoder_.columns(), headers = headers_] {
      undo();
      encoder_ = CsvEncoder(columns, format_.is_verbatim);
      headers_ = headers;
    };
  }

  std::vector<Part> seal() override {
    if (headers_ > 0) {
      format_.share(encoder_.columns());
      format_.note_sealed(encoder_.header(), headers_ > 1);
    }
    return parts_.seal();
  }

  std::uint64_t bytes_written() const override { return parts_.bytes_written(); }
  std::size_t retained_bytes() const override {
    return parts_.retained_bytes() + encoder_.retained_bytes() + rows_.retained_bytes();
  }

 private:
  CsvFormat& format_;
  TextParts parts_;
  CsvEncoder encoder_;
  RecordBuffer rows_;
  std::size_t headers_ = 0;
};

std::unique_ptr<PartWriter> CsvFormat::make_writer() {
  return std::make_unique<CsvWriter>(*this);
}

}  // namespace

std::unique_ptr<PartFormat> make_csv_format(StagingArea& area, TextPartSettings settings,
                                            CsvSettings csv) {
  return std::make_unique<CsvFormat>(area, settings, std::move(csv));
}

}  // namespace sluice::pipeline
