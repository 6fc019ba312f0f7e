#include "pipeline/parquet/dictionary.h"

#include <algorithm>
#include <array>
#include <bit>

#include <xxhash.h>

#include "parse/values/text.h"

namespace sluice::pipeline::parquet {
namespace {

using parse::binary::load;

constexpr std::size_t trial_values = 2048;
constexpr std::size_t short_bytes = 32;

// The first bytes of a padded value, with zeros past its end. Values of mixed lengths are then
// hashed and compared without a branch on the length.
struct Head {
  using Words = std::uint64_t __attribute__((vector_size(16)));

  Head(const char* text, std::size_t bytes) {
    static constexpr auto masks = [] {
      std::array<char, 2 * short_bytes> window{};
      std::fill_n(window.begin(), short_bytes, '\xff');
      return window;
    }();
    const char* const mask = masks.data() + short_bytes - std::min(bytes, short_bytes);
    low = load<Words>(text) & load<Words>(mask);
    high = load<Words>(text + sizeof low) & load<Words>(mask + sizeof low);
  }

  bool operator==(const Head& other) const {
    const Words difference = (low ^ other.low) | (high ^ other.high);
    return (difference[0] | difference[1]) == 0;
  }

  std::uint64_t hash() const {
    const auto mix = [](std::uint64_t left, std::uint64_t right) {
      const auto product = static_cast<unsigned __int128>(left) * right;
      return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
    };
    return (mix(low[0] ^ 0xc2b2'ae3d'27d4'eb4f, low[1] ^ 0x9e37'79b1'85eb'ca87) +
            mix(high[0] ^ 0xd6e8'feb8'6659'fd93, high[1] ^ 0xff51'afd7'ed55'8ccd)) *
           0x9e37'79b9'7f4a'7c15;
  }

  Words low;
  Words high;
};

}  // namespace

bool Dictionary::build(const Arena& arena, const ArenaList<Cell>& cells, bool is_text) {
  // Numbers pack well without one, so they must repeat more often.
  most_entries_ =
      std::min<std::size_t>(allowance_.dictionary_entries, cells.size() / (is_text ? 3 : 8));
  if (most_entries_ == 0 || cells.size() > allowance_.rows) return false;
  slots_.assign(std::bit_ceil(4 * most_entries_), 0);
  entries_.clear();
  entries_.reserve(most_entries_);
  entry_bytes_ = 0;
  indices_.resize(cells.size());

  ArenaList<Cell>::Reader reader(arena, cells);
  if (!index(arena, reader, std::min(trial_values, reader.left()))) return false;
  // Among n values drawn from d, about n * n / 2d are repeats.
  const std::size_t repeats = trial_values - entries_.size();
  if (reader.left() > 0 && 4 * repeats * most_entries_ < trial_values * trial_values) return false;
  return index(arena, reader, reader.left()) && !(is_text && spells_a_text_twice());
}

bool Dictionary::index(const Arena& arena, ArenaList<Cell>::Reader& cells, std::size_t count) {
  const std::size_t mask = slots_.size() - 1;
  const int shift = std::countl_zero(mask);
  const char* const data = arena.data();
  ArenaList<Cell>::Reader reader = cells;
  std::uint16_t* out = indices_.data() + indices_.size() - reader.left();
  for (; count > 0; --count) {
    const Cell cell = reader.next();
    const std::string_view json(data + cell.offset, cell.bytes);
    const Head head(json.data(), json.size());
    const bool is_short = json.size() <= short_bytes;
    std::size_t slot = (is_short ? head.hash() : XXH3_64bits(json.data(), json.size())) >> shift;
    for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
      const std::string_view entry = entries_[slots_[slot] - 1];
      if (entry.size() == json.size() && Head(entry.data(), json.size()) == head &&
          (is_short || entry == json)) [[likely]] {
        break;
      }
    }
    if (slots_[slot] == 0) [[unlikely]] {
      entry_bytes_ += json.size();
      if (entries_.size() == most_entries_ || entry_bytes_ > 2 * allowance_.page_bytes)
        return false;
      entries_.push_back(json);
      slots_[slot] = static_cast<std::uint16_t>(entries_.size());
    }
    *out++ = slots_[slot] - 1;
  }
  cells = reader;
  return true;
}

// As "1" and 1 do. A reader that makes categories of the entries takes them to be distinct.
bool Dictionary::spells_a_text_twice() const {
  const auto is_plain = [](std::string_view json) {
    return json.front() == '"' && json.find('\\') == std::string_view::npos;
  };
  if (std::ranges::all_of(entries_, is_plain)) return false;
  std::vector<std::uint64_t> hashes;
  hashes.reserve(entries_.size());
  std::string scratch;
  for (const std::string_view json : entries_) {
    const std::string_view text = parse::values::text_of(json, scratch);
    hashes.push_back(XXH3_64bits(text.data(), text.size()));
  }
  std::ranges::sort(hashes);
  return std::ranges::adjacent_find(hashes) != hashes.end();
}

}  // namespace sluice::pipeline::parquet
