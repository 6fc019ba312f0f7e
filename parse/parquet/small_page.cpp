#include "parse/parquet/small_page.h"

#include <utility>

namespace sluice::parse::parquet {

SmallPageBuilder::SmallPageBuilder(const Leaf& leaf, bool holds_json, std::size_t page_bytes)
    : leaf_(leaf),
      holds_json_(holds_json),
      length_bytes_(holds_json || leaf.width == 0 ? sizeof(std::uint32_t) : 0),
      page_bytes_(std::max<std::size_t>(page_bytes, 1)) {
  for (PaddedBuffer* part : {&repetitions_, &definitions_, &values_}) part->reserve(page_bytes_);
}

SmallPageHeader SmallPageBuilder::finish(std::uint64_t source_offset, PaddedBuffer& bytes) {
  repetitions_.set_size(leaf_.max_repetition > 0 ? entries_ : 0);
  definitions_.set_size(leaf_.max_definition > 0 ? entries_ : 0);
  const std::size_t size = repetitions_.size() + definitions_.size() + values_.size();
  if (bytes.capacity() == 0) bytes.reserve(size);
  for (PaddedBuffer* part : {&repetitions_, &definitions_, &values_}) {
    bytes.append(part->view());
    part->set_size(0);
  }
  return {source_offset, static_cast<std::uint32_t>(size), std::exchange(entries_, 0), holds_json_};
}

std::shared_ptr<Page> open_small_page(const Leaf& leaf, SmallPageHeader header, PaddedBuffer bytes,
                                      PageMemory& memory) {
  StoredPage page{leaf, header.source_offset, Codec::none, {}, std::move(bytes)};
  page.header.stored_bytes = header.bytes;
  page.header.entries = header.entries;
  return std::make_shared<Page>(
      std::move(page), memory, nullptr,
      header.holds_json != 0 ? Page::Layout::small_json : Page::Layout::small);
}

}  // namespace sluice::parse::parquet
