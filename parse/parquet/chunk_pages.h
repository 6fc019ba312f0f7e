#pragma once

#include <memory>
#include <optional>
#include <string>

#include "parse/parquet/fetcher.h"
#include "parse/parquet/long_page.h"

namespace sluice::parse::parquet {

// What the columns of a file share. It outlives their pages.
struct FileContext {
  RandomAccess& bytes;
  Fetcher fetcher;
  const ReadContext& read;
  std::uint64_t footer_offset;
  PageMemory memory = 0;
};

// The pages of a column as the file stores them. Only their headers are decoded here.
class ChunkPages final : public Pages {
 public:
  ChunkPages(FileContext& file, std::size_t column, const Leaf& leaf, const Chunk& chunk);

  bool ended() const override { return entries_left_ == 0 && !long_page_; }
  std::shared_ptr<Page> next() override;

  // Of what is kept from page to page.
  std::size_t cost() const;

 private:
  class Body;

  struct DictionaryPlace {
    std::uint64_t offset;
    PageHeader header;
    std::uint64_t body;
  };

  // Null if the page has no entries of its own, or is long.
  std::shared_ptr<Page> read_page();
  PageHeader read_header();
  void read_bytes(std::span<char> into);
  void update_dictionary(Encoding encoding);

  FileContext& file_;
  std::size_t column_;
  const Leaf& leaf_;
  const Chunk& chunk_;
  std::uint64_t position_;
  std::string ahead_;  // Read from `position_` on, in search of a header's end.
  std::uint64_t entries_left_;
  std::shared_ptr<Dictionary> dictionary_;
  std::optional<DictionaryPlace> dictionary_place_;
  bool keeps_dictionary_ = false;
  std::uint64_t page_offset_ = 0;
  std::unique_ptr<LongPage> long_page_;
};

}  // namespace sluice::parse::parquet
