#include "parse/parquet/chunk_pages.h"

#include <algorithm>

#include <fmt/core.h>

namespace sluice::parse::parquet {
namespace {

constexpr std::size_t usual_header_bytes = 256;
// Before version 1.2.9, parquet-mr left the header of a dictionary out of its column's size.
constexpr std::size_t max_uncounted_bytes = 100;

}  // namespace

ChunkPages::ChunkPages(FileContext& file, std::size_t column, const Leaf& leaf, const Chunk& chunk)
    : file_(file),
      column_(column),
      leaf_(leaf),
      chunk_(chunk),
      position_(chunk.extent.offset),
      entries_left_(chunk.entries) {}

std::shared_ptr<Page> ChunkPages::next() {
  while (true) {
    const std::uint64_t offset = position_;
    try {
      StoredPage page = read_page();
      const PageHeader& header = page.header;
      if (header.type == PageType::dictionary) {
        if (dictionary_) throw binary::Damage("it is the column's second dictionary");
        dictionary_ = std::make_shared<Dictionary>(std::move(page), file_.memory);
      } else if (header.entries > entries_left_) {
        throw binary::Damage("it has more values than the footer counts");
      } else if (header.entries > 0) {
        entries_left_ -= header.entries;
        return std::make_shared<Page>(std::move(page), file_.memory, dictionary_);
      }
    } catch (const binary::Damage& damage) {
      binary::fail_damaged(page_at(leaf_, offset), damage.what());
    }
  }
}

StoredPage ChunkPages::read_page() {
  StoredPage page{leaf_, position_, chunk_.codec, read_header(), {}};
  const std::size_t size = page.header.stored_bytes;
  if (position_ + size > std::min(chunk_.extent.end() + max_uncounted_bytes, file_.footer_offset)) {
    throw binary::Damage("it runs past the end of its column");
  }
  const std::size_t needed = std::max<std::size_t>(size, page.header.uncompressed_bytes);
  if (needed > file_.read.limits.max_window_bytes) {
    throw FormatError(fmt::format("{}: its {} bytes must be in memory at once; {}",
                                  page_at(leaf_, page.offset), needed,
                                  binary::memory_for_window(needed)));
  }
  page.bytes.reserve(size);
  const std::size_t early = ahead_.copy(page.bytes.data(), size);
  ahead_.erase(0, early);
  if (early < size) file_.fetcher.read(column_, {page.bytes.data() + early, size - early});
  page.bytes.set_size(size);
  position_ += size;
  return page;
}

PageHeader ChunkPages::read_header() {
  const std::uint64_t stated_left = chunk_.extent.end() - std::min(position_, chunk_.extent.end());
  const std::uint64_t left =
      std::min(chunk_.extent.end() + max_uncounted_bytes, file_.footer_offset) - position_;
  std::size_t wanted = std::min<std::uint64_t>(usual_header_bytes, stated_left);
  while (true) {
    if (const std::size_t held = ahead_.size(); held < wanted) {
      ahead_.resize(wanted);
      file_.fetcher.read(column_, std::span(ahead_).subspan(held));
    }
    try {
      std::string_view rest = ahead_;
      const PageHeader header = take_page_header(rest);
      position_ += ahead_.size() - rest.size();
      ahead_ = std::string(rest);
      return header;
    } catch (const binary::OutOfBytes&) {
      if (ahead_.size() >= left) throw binary::Damage("the column ends before its last value");
      // Its statistics may hold two whole values.
      if (ahead_.size() > 2 * file_.read.limits.max_record_bytes) {
        throw binary::Damage("its header has no end");
      }
    }
    wanted = std::min<std::uint64_t>(2 * ahead_.size() + usual_header_bytes, left);
  }
}

}  // namespace sluice::parse::parquet
