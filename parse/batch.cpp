#include "parse/batch.h"

#include <algorithm>
#include <utility>

namespace sluice::parse {

// One offset for every 16 bytes of text: shorter records fill the offsets first.
Batch::Batch(std::size_t text_capacity) : Batch(text_capacity, text_capacity / 16 + 1) {}

Batch::Batch(std::size_t text_capacity, std::size_t max_records)
    : max_records_(max_records),
      ends_(std::make_unique_for_overwrite<std::uint32_t[]>(max_records_)) {
  storage_.reserve(text_capacity);
}

double Batch::fullness() const {
  const auto share = [](std::size_t used, std::size_t limit) {
    return static_cast<double>(used) / static_cast<double>(limit);
  };
  return std::max({share(text().size(), storage_.capacity()), share(count_, max_records_),
                   share(rejects_.size(), max_rejects)});
}

void Batch::clear() {
  storage_.set_size(0);
  borrowed_ = {};
  count_ = 0;
  rejects_.clear();
  lines_ = 0;
  notes_ = {};
  origins_.clear();
  next_line_ = 1;
}

// Origins are larger than offsets, so fewer records are let in.
void Batch::track_origins() {
  tracks_origins_ = true;
  max_records_ = std::min(max_records_, storage_.capacity() / 64 + 1);
}

void Batch::count_records(std::size_t records) {
  if (tracks_origins_) {
    origins_.resize(count_ + records);
    for (std::size_t index = count_; index < origins_.size(); ++index) {
      origins_[index].line = next_line_++;
      origins_[index].number = index + rejects_.size() + 1;
    }
  }
  count_ += records;
}

char* Batch::text_tail() {
  storage_.append(std::exchange(borrowed_, {}));
  return storage_.data() + storage_.size();
}

void Batch::commit(std::size_t text_bytes, std::size_t records) {
  storage_.set_size(storage_.size() + text_bytes);
  count_records(records);
}

void Batch::commit_record(std::size_t text_bytes) {
  *ends_tail() = static_cast<std::uint32_t>(storage_.size() + text_bytes);
  commit(text_bytes, 1);
}

void Batch::commit_verbatim(std::string_view input, std::size_t records) {
  count_records(records);
  if (text().empty()) {
    borrowed_ = input;
  } else if (!borrowed_.empty() && borrowed_.data() + borrowed_.size() == input.data()) {
    borrowed_ = {borrowed_.data(), borrowed_.size() + input.size()};
  } else {
    text_tail();
    storage_.append(input);
  }
}

void Batch::reject(std::string cause, std::string_view raw) {
  reject_at(lines_ + 1, std::move(cause), raw);
}

void Batch::reject_at(std::uint64_t line, std::string cause, std::string_view raw) {
  rejects_.push_back({line, std::move(cause), std::string(raw), count_ + rejects_.size() + 1});
}

}  // namespace sluice::parse
