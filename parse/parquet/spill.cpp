#include "parse/parquet/spill.h"

#include <algorithm>
#include <utility>

namespace sluice::parse::parquet {
namespace {

constexpr std::size_t entries_at_once = 256;
constexpr std::size_t write_bytes = 256 << 10;

struct SpilledHeader {
  std::uint64_t source_offset = 0;
  std::uint32_t bytes = 0;
  std::uint32_t entries : 31 = 0;
  std::uint32_t holds_json : 1 = 0;
};

template <typename Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

class SpillWriter {
 public:
  SpillWriter(Scratch& scratch, std::size_t page_bytes)
      : scratch_(scratch), page_bytes_(page_bytes) {}

  void add(Page& page) {
    const Leaf& leaf = page.leaf();
    Cursor cursor = page.claim(0, page.entries());
    const bool holds_json = cursor.type.form == binary::Form::json;
    header_ = {page.offset(), 0, 0, holds_json};
    for (std::size_t left = page.entries(); left > 0;) {
      const std::size_t count = cursor.read(left, entries_);
      left -= count;
      for (std::size_t first = 0; first < count;) {
        first = add_entries(leaf, first, count, holds_json || leaf.width == 0);
      }
    }
    end_page();
  }

  void flush() {
    scratch_.append(unwritten_.view());
    unwritten_.set_size(0);
  }

 private:
  // As many as fill the page. Returns where it stopped.
  std::size_t add_entries(const Leaf& leaf, std::size_t first, std::size_t end, bool has_lengths) {
    const std::size_t before = 2 * header_.entries;
    std::size_t last = first;
    const auto is_full = [&] { return values_.size() + before + 2 * (last - first) >= page_bytes_; };
    while (last < end && !is_full()) {
      const std::string_view value = entries_.values[last++];
      if (value.data() == nullptr) continue;
      const auto length = static_cast<std::uint32_t>(value.size());
      values_.reserve(std::max(values_.size() + sizeof length + length, page_bytes_));
      char* out = values_.data() + values_.size();
      std::memcpy(out, &length, sizeof length);
      out = binary::write_verbatim(out + (has_lengths ? sizeof length : 0), value);
      values_.set_size(static_cast<std::size_t>(out - values_.data()));
    }
    const auto levels = [&](const std::uint8_t* all) {
      return std::string_view(reinterpret_cast<const char*>(all) + first, last - first);
    };
    if (leaf.max_repetition > 0) repetitions_.append(levels(entries_.repetitions()));
    if (leaf.max_definition > 0) definitions_.append(levels(entries_.definitions()));
    header_.entries += last - first;
    if (is_full()) end_page();
    return last;
  }

  void end_page() {
    if (header_.entries == 0) return;
    header_.bytes =
        static_cast<std::uint32_t>(repetitions_.size() + definitions_.size() + values_.size());
    unwritten_.append(bytes_of(header_));
    for (PaddedBuffer* part : {&repetitions_, &definitions_, &values_}) {
      unwritten_.append(part->view());
      part->set_size(0);
    }
    header_.entries = 0;
    if (unwritten_.size() >= write_bytes) flush();
  }

  Scratch& scratch_;
  std::size_t page_bytes_;
  Entries entries_{entries_at_once};
  SpilledHeader header_;
  PaddedBuffer repetitions_;
  PaddedBuffer definitions_;
  PaddedBuffer values_;
  PaddedBuffer unwritten_;
};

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
      scratch_.read(position_, {reinterpret_cast<char*>(&*header_), sizeof(SpilledHeader)});
    }
    const SpilledHeader header = *header_;
    StoredPage page{*leaf_, header.source_offset, Codec::none, {}, {}};
    page.header.stored_bytes = header.bytes;
    page.header.entries = header.entries;

    // The next header comes in the same read.
    const std::uint64_t body = position_ + sizeof header;
    position_ = body + header.bytes;
    const std::size_t size = header.bytes + (ended() ? 0 : sizeof header);
    page.bytes.reserve(size);
    scratch_.read(body, {page.bytes.data(), size});
    page.bytes.set_size(header.bytes);
    if (!ended()) header_ = binary::load<SpilledHeader>(page.bytes.data() + header.bytes);
    return std::make_shared<Page>(
        std::move(page), memory_, nullptr,
        header.holds_json != 0 ? Page::Layout::spilled_json : Page::Layout::spilled);
  }

 private:
  const Leaf* leaf_;  // Null if there are no pages.
  Scratch& scratch_;
  std::uint64_t position_;
  std::uint64_t end_;
  PageMemory& memory_;
  std::optional<SpilledHeader> header_;
};

}  // namespace

std::unique_ptr<Pages> spill(std::shared_ptr<Page> first, Pages& pages, std::size_t page_bytes,
                             Scratch& scratch, PageMemory& memory) {
  const std::uint64_t offset = scratch.size();
  SpillWriter writer(scratch, page_bytes);
  const Leaf* leaf = nullptr;
  while (first || !pages.ended()) {
    const std::shared_ptr<Page> page = first ? std::exchange(first, nullptr) : pages.next();
    leaf = &page->leaf();
    writer.add(*page);
  }
  writer.flush();
  return std::make_unique<SpilledPages>(leaf, scratch, Extent{offset, scratch.size() - offset},
                                        memory);
}

}  // namespace sluice::parse::parquet
