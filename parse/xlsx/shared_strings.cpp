#include "parse/xlsx/shared_strings.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "parse/xlsx/cell_text.h"

namespace sluice::parse::xlsx {
namespace {

constexpr std::size_t write_bytes = 64 << 10;
constexpr std::size_t stretch_bytes = 2 << 10;

// Gathers small appends into large ones.
class Spool {
 public:
  explicit Spool(std::unique_ptr<Scratch> scratch) : scratch_(std::move(scratch)) {}

  std::uint64_t size() const { return size_; }

  void append(std::string_view bytes) {
    pending_ += bytes;
    size_ += bytes.size();
    if (pending_.size() < write_bytes) return;
    scratch_->append(pending_);
    pending_.clear();
  }

  void append(std::uint64_t number) {
    append({reinterpret_cast<const char*>(&number), sizeof number});
  }

  std::unique_ptr<Scratch> finish() {
    scratch_->append(pending_);
    return std::move(scratch_);
  }

 private:
  std::unique_ptr<Scratch> scratch_;
  std::string pending_;
  std::uint64_t size_ = 0;
};

}  // namespace

// A string takes less than its XML does: <si/> is five bytes, and its offset four.
std::size_t SharedStrings::memory_for(const zip::Member& part, const ReadLimits& limits) {
  return std::min<std::uint64_t>(
      {part.size, limits.max_window_bytes, std::numeric_limits<std::uint32_t>::max()});
}

void SharedStrings::load(Package& package, const zip::Member& part, const ReadContext& context) {
  // Reserved memory costs nothing until it is used, whereas growing would hold two copies.
  const std::size_t budget = memory_for(part, context.limits);
  text_.reserve(budget);
  ends_.reserve(budget / sizeof ends_[0] + 1);

  std::optional<Spool> text_spool;
  std::optional<Spool> ends_spool;
  xml::Tokenizer tokens;
  PaddedBuffer string;
  package.walk(part, [&](const xml::Tag& tag, xml::Cutter& cutter) -> std::size_t {
    if (cutter.depth() != 1 || xml::local_name(tag.name) != "si") return 0;
    tokens.reset(cutter.slice().text.view());
    tokens.seek(cutter.content());
    if (!cutter.take()) return 0;
    string.set_size(0);
    append_rich_text(tokens, tag, string);
    if (!text_spool && retained_bytes() + string.size() + sizeof ends_[0] <= budget) [[likely]] {
      text_.append(string.view());
      ends_.push_back(static_cast<std::uint32_t>(text_.size()));
      return 0;
    }
    if (!text_spool) {
      text_spool.emplace(context.make_scratch());
      ends_spool.emplace(context.make_scratch()).append(std::uint64_t{0});
    }
    text_spool->append(string.view());
    ends_spool->append(text_spool->size());
    ++spilled_count_;
    return 0;
  });
  if (!text_spool) return;
  spilled_text_ = text_spool->finish();
  spilled_ends_ = ends_spool->finish();
}

std::string_view SharedStrings::Cursor::read_spilled(std::size_t index) {
  std::array<std::uint64_t, 2> bounds{};
  const Extent entries{index * sizeof bounds[0], sizeof bounds};
  std::memcpy(bounds.data(), ends_.read(*strings_.spilled_ends_, entries).data(), sizeof bounds);
  if (bounds[0] == bounds[1]) return strings_.text_.view().substr(0, 0);
  return text_.read(*strings_.spilled_text_, {bounds[0], bounds[1] - bounds[0]});
}

std::string_view SharedStrings::Cursor::Cache::read(Scratch& scratch, Extent extent) {
  const auto fill = [&](PaddedBuffer& bytes, std::size_t size) {
    bytes.set_size(0);
    bytes.reserve(size);
    scratch.read(extent.offset, {bytes.data(), size});
    bytes.set_size(size);
    return bytes.view();
  };
  if (extent.size > stretch_bytes) return fill(long_bytes_, extent.size);

  auto* stretch = std::ranges::find_if(stretches_, [&](const Stretch& held) {
    return extent.offset >= held.offset && extent.end() <= held.offset + held.bytes.size();
  });
  if (stretch == stretches_.end()) {
    stretch = std::ranges::min_element(stretches_, {}, &Stretch::last_use);
    stretch->offset = extent.offset;
    fill(stretch->bytes, std::min<std::uint64_t>(stretch_bytes, scratch.size() - extent.offset));
  }
  stretch->last_use = ++clock_;
  return stretch->bytes.view().substr(extent.offset - stretch->offset, extent.size);
}

}  // namespace sluice::parse::xlsx
