#include "pipeline/partitions.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/values/text.h"
#include "pipeline/shape/shaping.h"

namespace sluice::pipeline {
namespace {

constexpr std::size_t max_name_bytes = 255;

// Hive's readers undo this. What is left is safe in a local name and in a lake's.
void append_escaped(std::string& out, std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
    if (is_letter || parse::values::is_digit(text[at]) || byte == '-' || byte == '_' ||
        byte >= 0x80 || (byte == '.' && at + 1 < text.size())) {
      out += text[at];
    } else {
      out += fmt::format("%{:02X}", byte);
    }
  }
}

class FolderNamer {
 public:
  FolderNamer(const std::vector<std::string>& fields, Census& census, std::size_t first_field)
      : finder_(fields, census, first_field) {
    for (const std::string& field : fields) {
      append_escaped(names_.emplace_back(), field);
      names_.back() += '=';
    }
  }

  // Valid until the next call. Throws FormatError.
  const std::string& folder_of(std::string_view record) {
    const std::span<const std::string_view> values = finder_.find(record);
    folder_.clear();
    for (std::size_t index = 0; index < values.size(); ++index) {
      const std::size_t begin = folder_.size();
      folder_ += names_[index];
      append_escaped(folder_, parse::values::is_missing(values[index])
                                  ? missing_partition
                                  : parse::values::text_of(values[index], scratch_));
      if (folder_.size() - begin > max_name_bytes) {
        throw parse::FormatError(fmt::format(
            "--partition-by: {}{} is too long for the name of a folder, which has at most {} bytes",
            names_[index], excerpt_of(values[index]), max_name_bytes));
      }
      folder_ += '/';
    }
    return folder_;
  }

  std::size_t retained_bytes() const { return finder_.retained_bytes(); }

 private:
  CheckedFinder finder_;
  std::vector<std::string> names_;
  std::string folder_;
  std::string scratch_;
};

class PartitionCheck final : public RecordSink {
 public:
  PartitionCheck(RecordSink& next, const std::vector<std::string>& fields)
      : next_(next), namer_(fields, census_, 0) {
    for (const std::string& field : fields) census_.add(partition_option, field);
  }

  void add(const Records& records) override {
    for (std::size_t index = 0; index < records.size(); ++index) namer_.folder_of(records[index]);
    next_.add(records);
  }

  std::size_t retained_bytes() const override { return namer_.retained_bytes(); }

 private:
  RecordSink& next_;
  Census census_;
  FolderNamer namer_;
};

class PartitionWriter final : public PartWriter {
 public:
  PartitionWriter(PartFormat& format, SortContext& context, const std::vector<std::string>& fields,
                  Census& census, std::size_t first_field)
      : format_(format), namer_(fields, census, first_field), sorter_(context, 1, std::less()) {}

  void add(const Records& records) override {
    Sorter::Intake intake(sorter_);
    for (std::size_t index = 0; index < records.size(); ++index) {
      const std::string_view record = records[index];
      const std::string& folder = namer_.folder_of(record);
      count_folder(folder);
      // The zero byte after it keeps one key from being the start of another.
      key_.set_size(0);
      key_.append({folder.data(), folder.size() + 1});
      intake.add(key_.view(), {record.data(), record.size() + 1},
                 {.source = static_cast<std::uint32_t>(ranks_.size() - 1), .number = ++count_});
    }
    bytes_ += records.text.size();
  }

  // What follows a mark is a source of its own to the sorter.
  Undo mark() override {
    const std::size_t first = begin_source();
    return [this, first] {
      std::fill(ranks_.begin() + static_cast<std::ptrdiff_t>(first), ranks_.end(), withdrawn_rank);
      begin_source();
    };
  }

  // Each folder has a writer of its own, and they must agree on the columns and their types.
  void settle() override {
    if (std::exchange(is_settled_, true)) return;
    sorter_.close(ranks_, 1);
    if (!format_.has_columns()) return;
    const std::unique_ptr<PartWriter> surveyor = format_.make_writer();
    sorter_.merge(ranks_, {}).drain(false, [&](const Records& records) {
      surveyor->survey(records);
    });
  }

  std::vector<Part> seal() override {
    settle();
    Merger merger = sorter_.merge(ranks_, {});
    std::vector<Part> parts;
    RecordBuffer records;
    for (const char* at = merger.next(); at != nullptr;) {
      const std::string key(Entry(at).key());
      const std::unique_ptr<PartWriter> writer = format_.make_writer();
      for (; at != nullptr && Entry(at).key() == key; at = merger.next()) {
        if (records.text.size() >= RecordBuffer::usual_bytes) {
          writer->add(records.view());
          records.clear();
        }
        records.add_line(Entry(at).record());
      }
      writer->add(records.view());
      records.clear();
      for (Part& part : writer->seal()) {
        part.folder = key.substr(0, key.size() - 1);
        parts.push_back(std::move(part));
      }
    }
    return parts;
  }

  // What is sealed is never larger, and the committer goes by this.
  std::uint64_t bytes_written() const override { return bytes_; }
  std::size_t retained_bytes() const override {
    return sorter_.retained_bytes() + namer_.retained_bytes();
  }

 private:
  std::size_t begin_source() {
    ranks_.push_back(static_cast<std::uint32_t>(ranks_.size()));
    return ranks_.back();
  }

  void count_folder(const std::string& folder) {
    // A stop for the whole run, since the next file would only add more.
    if (seen_.insert(std::hash<std::string>()(folder)).second && seen_.size() > max_partitions) {
      throw std::runtime_error(fmt::format(
          "--partition-by makes more than {} folders at a time; choose fields with fewer values",
          max_partitions));
    }
  }

  PartFormat& format_;
  FolderNamer namer_;
  Sorter sorter_;
  std::vector<std::uint32_t> ranks_{0};
  std::unordered_set<std::size_t> seen_;
  bool is_settled_ = false;
  std::uint64_t count_ = 0;
  std::uint64_t bytes_ = 0;
  parse::PaddedBuffer key_;
};

}  // namespace

std::unique_ptr<PartWriter> make_partition_writer(PartFormat& format, SortContext& context,
                                                  const std::vector<std::string>& fields,
                                                  Census& census, std::size_t first_field) {
  return std::make_unique<PartitionWriter>(format, context, fields, census, first_field);
}

std::unique_ptr<RecordSink> make_partition_check(RecordSink& next,
                                                 const std::vector<std::string>& fields) {
  return std::make_unique<PartitionCheck>(next, fields);
}

}  // namespace sluice::pipeline
