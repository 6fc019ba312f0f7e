#include "parse/parquet/spill.h"

#include <optional>
#include <utility>

#include "parse/parquet/small_page.h"

namespace sluice::parse::parquet {
namespace {

constexpr std::size_t entries_at_once = 256;
constexpr std::size_t write_bytes = 256 << 10;

// Each page follows its header.
void append_page(SmallPageBuilder& builder, std::uint64_t source_offset, PaddedBuffer& bytes) {
  SmallPageHeader header;
  const std::size_t start = bytes.size();
  bytes.append({reinterpret_cast<const char*>(&header), sizeof header});
  header = builder.finish(source_offset, bytes);
  std::memcpy(bytes.data() + start, &header, sizeof header);
}

void spill_page(Page& page, std::size_t page_bytes, Scratch& scratch) {
  Cursor cursor = page.claim(0, page.entries());
  SmallPageBuilder builder(page.leaf(), cursor.type.form == binary::Form::json, page_bytes);
  Entries entries(entries_at_once);
  PaddedBuffer unwritten;
  for (std::size_t left = page.entries(); left > 0;) {
    const std::size_t count = cursor.read(left, entries);
    left -= count;
    for (std::size_t index = 0; index < count; ++index) {
      builder.add(entries.repetitions()[index], entries.definitions()[index],
                  entries.values[index]);
      if (!builder.is_full()) continue;
      append_page(builder, page.offset(), unwritten);
      if (unwritten.size() < write_bytes) continue;
      scratch.append(unwritten.view());
      unwritten.set_size(0);
    }
  }
  if (!builder.is_empty()) append_page(builder, page.offset(), unwritten);
  scratch.append(unwritten.view());
}

class SpilledPages final : public Pages {
 public:
  SpilledPages(const Leaf* leaf, Scratch& scratch, Extent extent, PageMemory& memory)
      : leaf_(leaf),
        scratch_(scratch),
        position_(extent.offset),
        end_(extent.end()),
        memory_(memory) {}

  bool ended() const override { return position_ == end_; }

  std::shared_ptr<Page> next() override {
    if (!header_) {
      header_.emplace();
      scratch_.read(position_, {reinterpret_cast<char*>(&*header_), sizeof(SmallPageHeader)});
    }
    const SmallPageHeader header = *header_;

    // The next header comes in the same read.
    const std::uint64_t body = position_ + sizeof header;
    position_ = body + header.bytes;
    const std::size_t size = header.bytes + (ended() ? 0 : sizeof header);
    PaddedBuffer bytes;
    bytes.reserve(size);
    scratch_.read(body, {bytes.data(), size});
    bytes.set_size(header.bytes);
    if (!ended()) header_ = binary::load<SmallPageHeader>(bytes.data() + header.bytes);
    return open_small_page(*leaf_, header, std::move(bytes), memory_);
  }

 private:
  const Leaf* leaf_;  // Null if there are no pages.
  Scratch& scratch_;
  std::uint64_t position_;
  std::uint64_t end_;
  PageMemory& memory_;
  std::optional<SmallPageHeader> header_;
};

}  // namespace

std::unique_ptr<Pages> spill(std::shared_ptr<Page> first, Pages& pages, std::size_t page_bytes,
                             Scratch& scratch, PageMemory& memory) {
  const std::uint64_t offset = scratch.size();
  const Leaf* leaf = nullptr;
  while (first || !pages.ended()) {
    const std::shared_ptr<Page> page = first ? std::exchange(first, nullptr) : pages.next();
    leaf = &page->leaf();
    spill_page(*page, page_bytes, scratch);
  }
  return std::make_unique<SpilledPages>(leaf, scratch, Extent{offset, scratch.size() - offset},
                                        memory);
}

}  // namespace sluice::parse::parquet
