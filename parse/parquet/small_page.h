#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "parse/parquet/page.h"

// Pages of Sluice's own making, which stand in for ones that take too much memory. They have a byte
// for each level, and PLAIN values that may be JSON.
namespace sluice::parse::parquet {

struct SmallPageHeader {
  std::uint64_t source_offset = 0;
  std::uint32_t bytes = 0;
  std::uint32_t entries : 31 = 0;
  std::uint32_t holds_json : 1 = 0;
};

class SmallPageBuilder {
 public:
  SmallPageBuilder(const Leaf& leaf, bool holds_json, std::size_t page_bytes);

  bool is_empty() const { return entries_ == 0; }
  bool is_full() const { return values_.size() + 2 * entries_ >= page_bytes_; }

  // Unless it is full. `value` is padded, or has no data if there is none.
  void add(std::uint8_t repetition, std::uint8_t definition, std::string_view value) {
    repetitions_.data()[entries_] = static_cast<char>(repetition);
    definitions_.data()[entries_++] = static_cast<char>(definition);
    if (value.data() == nullptr) return;
    const auto length = static_cast<std::uint32_t>(value.size());
    values_.reserve(values_.size() + sizeof length + length);
    char* out = values_.data() + values_.size();
    std::memcpy(out, &length, sizeof length);
    out = binary::write_verbatim(out + length_bytes_, value);
    values_.set_size(static_cast<std::size_t>(out - values_.data()));
  }

  // Appends the page to `bytes`, and starts another.
  SmallPageHeader finish(std::uint64_t source_offset, PaddedBuffer& bytes);

 private:
  const Leaf& leaf_;
  bool holds_json_;
  std::size_t length_bytes_;
  std::size_t page_bytes_;
  std::uint32_t entries_ = 0;
  PaddedBuffer repetitions_;
  PaddedBuffer definitions_;
  PaddedBuffer values_;
};

std::shared_ptr<Page> open_small_page(const Leaf& leaf, SmallPageHeader header, PaddedBuffer bytes,
                                      PageMemory& memory);

}  // namespace sluice::parse::parquet
