#include "parse/parquet/chunk_pages.h"

#include <algorithm>

#include <fmt/core.h>

namespace sluice::parse::parquet {
namespace {

constexpr std::size_t usual_header_bytes = 256;
// Before version 1.2.9, parquet-mr left the header of a dictionary out of its column's size.
constexpr std::size_t max_uncounted_bytes = 100;

}  // namespace

// The bytes of a page, after its header.
class ChunkPages::Body final : public ByteSource {
 public:
  Body(ChunkPages& pages, std::size_t size) : pages_(pages), left_(size) {}

  Pulled read(std::span<char> into) override {
    const std::size_t size = std::min(into.size(), left_);
    pages_.read_bytes(into.first(size));
    left_ -= size;
    return {size, left_ == 0};
  }

 private:
  ChunkPages& pages_;
  std::size_t left_;
};

ChunkPages::ChunkPages(FileContext& file, std::size_t column, const Leaf& leaf, const Chunk& chunk)
    : file_(file),
      column_(column),
      leaf_(leaf),
      chunk_(chunk),
      position_(chunk.extent.offset),
      entries_left_(chunk.entries) {}

std::size_t ChunkPages::cost() const {
  return (dictionary_ ? dictionary_->cost() : 0) + (long_page_ ? long_page_->retained_bytes() : 0);
}

std::shared_ptr<Page> ChunkPages::next() {
  try {
    while (!long_page_) {
      if (std::shared_ptr<Page> page = read_page()) return page;
    }
    std::shared_ptr<Page> part = long_page_->next();
    if (long_page_->ended()) long_page_.reset();
    return part;
  } catch (const binary::Damage& damage) {
    binary::fail_damaged(page_at(leaf_, page_offset_), damage.what());
  }
}

std::shared_ptr<Page> ChunkPages::read_page() {
  page_offset_ = position_;
  const PageHeader header = read_header();
  const std::size_t size = header.stored_bytes;
  if (position_ + size > std::min(chunk_.extent.end() + max_uncounted_bytes, file_.footer_offset)) {
    throw binary::Damage("it runs past the end of its column");
  }
  if (header.type != PageType::dictionary) {
    if (header.entries > entries_left_) {
      throw binary::Damage("it has more values than the footer counts");
    }
    entries_left_ -= header.entries;
    if (header.entries > 0) update_dictionary(header.encoding);
  }

  StoredPage page{leaf_, page_offset_, chunk_.codec, header, {}};
  const ReadLimits& limits = file_.read.limits;
  const std::size_t needed = std::max<std::size_t>(size, header.uncompressed_bytes);
  if (needed > limits.max_window_bytes / 2 && can_stream(page)) {
    long_page_ =
        stream_page(std::move(page), std::make_unique<Body>(*this, size), limits, file_.memory);
    return nullptr;
  }
  if (needed > limits.max_window_bytes) {
    throw FormatError(fmt::format("{}: its {} bytes must be in memory at once; {}",
                                  page_at(leaf_, page_offset_), needed,
                                  binary::memory_for_window(needed)));
  }
  page.bytes.reserve(size);
  read_bytes({page.bytes.data(), size});
  page.bytes.set_size(size);
  if (header.type == PageType::dictionary) {
    if (dictionary_place_) throw binary::Damage("it is the column's second dictionary");
    dictionary_place_ = {page_offset_, header, position_ - size};
    dictionary_ = std::make_shared<Dictionary>(std::move(page), file_.memory);
    return nullptr;
  }
  if (header.entries == 0) return nullptr;
  return std::make_shared<Page>(std::move(page), file_.memory, dictionary_);
}

// A writer whose dictionary has filled up goes on without it, so it need not take memory. Nothing
// forbids going back to it, though, and then it is fetched again and kept.
void ChunkPages::update_dictionary(Encoding encoding) {
  if (!dictionary_place_) return;
  if (!uses_dictionary(encoding)) {
    if (!keeps_dictionary_) dictionary_.reset();
  } else if (!dictionary_) {
    const auto& [offset, header, body] = *dictionary_place_;
    StoredPage page{leaf_, offset, chunk_.codec, header, {}};
    page.bytes.reserve(header.stored_bytes);
    file_.bytes.read(body, {page.bytes.data(), header.stored_bytes});
    page.bytes.set_size(header.stored_bytes);
    dictionary_ = std::make_shared<Dictionary>(std::move(page), file_.memory);
    keeps_dictionary_ = true;
  }
}

void ChunkPages::read_bytes(std::span<char> into) {
  const std::size_t early = ahead_.copy(into.data(), into.size());
  ahead_.erase(0, early);
  if (early < into.size()) file_.fetcher.read(column_, into.subspan(early));
  position_ += into.size();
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
