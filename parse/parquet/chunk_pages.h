#pragma once

#include <memory>
#include <string>

#include "parse/parquet/fetcher.h"
#include "parse/parquet/page.h"

namespace sluice::parse::parquet {

// What the columns of a file share. It outlives their pages.
struct FileContext {
  Fetcher fetcher;
  const ReadContext& read;
  std::uint64_t footer_offset;
  PageMemory memory = 0;
};

// The pages of a column as the file stores them. Only their headers are decoded here.
class ChunkPages final : public Pages {
 public:
  ChunkPages(FileContext& file, std::size_t column, const Leaf& leaf, const Chunk& chunk);

  bool ended() const override { return entries_left_ == 0; }
  std::shared_ptr<Page> next() override;

  std::size_t dictionary_cost() const { return dictionary_ ? dictionary_->cost() : 0; }

 private:
  StoredPage read_page();
  PageHeader read_header();

  FileContext& file_;
  std::size_t column_;
  const Leaf& leaf_;
  const Chunk& chunk_;
  std::uint64_t position_;
  std::string ahead_;  // Read from `position_` on, in search of a header's end.
  std::uint64_t entries_left_;
  std::shared_ptr<Dictionary> dictionary_;
};

}  // namespace sluice::parse::parquet
