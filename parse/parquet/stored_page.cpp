#include "parse/parquet/stored_page.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/binary/checksum.h"
#include "parse/parquet/codec.h"

namespace sluice::parse::parquet {
namespace {

// The objects that describe a page and positions in it.
constexpr std::size_t overhead_bytes = 1024;

}  // namespace

std::string page_at(const Leaf& leaf, std::uint64_t offset) {
  return fmt::format("column '{}', page at byte {}", leaf.path, offset);
}

SharedPage::SharedPage(StoredPage stored, PageMemory& memory, std::size_t extra_cost)
    : stored_(std::move(stored)),
      memory_(memory),
      cost_(std::max(header().stored_bytes, header().uncompressed_bytes) + extra_cost +
            overhead_bytes) {
  memory_ += cost_;
}

void SharedPage::open() {
  if (is_open_) return;
  const std::lock_guard lock(mutex_);
  open_locked();
}

void SharedPage::open_unless_busy() {
  if (is_open_) return;
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) open_locked();
}

void SharedPage::fail(std::string_view fault) const {
  binary::fail_damaged(page_at(leaf(), offset()), fault);
}

void SharedPage::open_locked() {
  if (is_open_) return;
  if (!fault_.empty()) fail(fault_);
  try {
    decompress_bytes();
    parse(stored_.bytes);
    is_open_ = true;
  } catch (const binary::Damage& damage) {
    fail(fault_ = damage.what());
  }
}

void SharedPage::decompress_bytes() {
  const std::string_view bytes = stored_.bytes.view();
  if (header().crc && binary::crc32_of(bytes) != *header().crc) {
    throw binary::Damage("it fails its checksum");
  }
  if (stored_.codec == Codec::none || !header().is_compressed) return;

  // The levels of the second kind of data page are never compressed.
  const std::size_t levels = std::size_t{header().repetition_bytes} + header().definition_bytes;
  const std::size_t size = header().uncompressed_bytes;
  if (levels > std::min(size, bytes.size())) throw binary::Damage("its header is damaged");
  PaddedBuffer plain;
  plain.reserve(size);
  plain.append(bytes.substr(0, levels));
  if (!decompress(stored_.codec, bytes.substr(levels), {plain.data() + levels, size - levels})) {
    throw binary::Damage(fmt::format("its {} data is damaged", codec_name(stored_.codec)));
  }
  plain.set_size(size);
  stored_.bytes = std::move(plain);
}

}  // namespace sluice::parse::parquet
