#pragma once

#include <span>
#include <vector>

#include "parse/parquet/packing.h"
#include "parse/parquet/stored_page.h"

namespace sluice::parse::parquet {

// A dictionary page. Unless it is large, its values are turned into JSON once, when it is opened.
class Dictionary final : public SharedPage {
 public:
  Dictionary(StoredPage stored, PageMemory& memory);

  // The rest is for once it is open.
  bool holds_json() const { return holds_json_; }
  void look_up(Runs& indices, std::span<std::string_view> values) const;

 private:
  Dictionary(StoredPage& stored, PageMemory& memory, std::size_t max_json_bytes);

  void parse(PaddedBuffer& bytes) override;
  void convert(PaddedBuffer& bytes);
  std::string_view value(std::size_t index) const;

  std::size_t max_json_bytes_;
  bool holds_json_ = false;
  const char* values_ = nullptr;
  // If values differ in size: where each starts, and the last ends. A stored one starts with its
  // length.
  std::vector<std::uint32_t> offsets_;
};

}  // namespace sluice::parse::parquet
