#include "parse/parquet/page.h"

#include <algorithm>
#include <bit>

namespace sluice::parse::parquet {
namespace {

// Moves the values from the front to the places of their entries.
void spread(ValueSpan values, std::size_t present, const std::uint8_t* definitions,
            std::uint8_t defined) {
  for (std::size_t index = values.size(); index > present;) {
    --index;
    const bool has_value = definitions[index] == defined;
    present -= has_value ? 1 : 0;
    // Without a branch, since nulls tend to fall at random.
    const std::string_view value = values[present];
    const std::uintptr_t mask = 0 - std::uintptr_t{has_value};
    values[index] = {std::bit_cast<const char*>(std::bit_cast<std::uintptr_t>(value.data()) & mask),
                     value.size() & mask};
  }
}

}  // namespace

std::size_t Cursor::read(std::size_t most, Entries& entries) {
  const Leaf& leaf = page->leaf();
  const std::size_t count = std::min({most, entries.values.size(), max_values_at_once(values)});
  try {
    if (leaf.max_repetition > 0) {
      repetitions.read_levels({entries.repetitions(), count}, 0, leaf.max_repetition);
    }
    const std::size_t present = definitions.read_levels({entries.definitions(), count},
                                                        leaf.max_definition, leaf.max_definition);
    const ValueSpan all = std::span(entries.values).first(count);
    std::visit([&](auto& decoder) { decoder.read(all.first(present), entries.room); }, values);
    spread(all, present, entries.definitions(), leaf.max_definition);
  } catch (const binary::Damage& damage) {
    page->fail(damage.what());
  }
  entries.type = type;
  return count;
}

void Cursor::skip(std::size_t count) {
  try {
    repetitions.skip(count);
    const std::size_t present = definitions.count_equal(count, page->leaf().max_definition);
    std::visit([&](auto& decoder) { decoder.skip(present); }, values);
  } catch (const binary::Damage& damage) {
    page->fail(damage.what());
  }
}

Page::Page(StoredPage stored, PageMemory& memory, std::shared_ptr<Dictionary> dictionary,
           Layout layout)
    : SharedPage(std::move(stored), memory),
      dictionary_(uses_dictionary(header().encoding) ? std::move(dictionary) : nullptr),
      layout_(layout) {}

Cursor Page::claim(std::uint32_t first, std::uint32_t count) {
  open();
  if (dictionary_) dictionary_->open();

  const std::lock_guard lock(mutex());
  const auto found = std::ranges::find_if(unclaimed_, [&](const Unclaimed& entries) {
    return entries.first <= first && first < entries.end;
  });
  Unclaimed after = *found;
  after.cursor.skip(first - after.first);
  Cursor cursor = after.cursor;
  after.first = first + count;
  if (after.first < after.end) after.cursor.skip(count);

  found->end = first;
  if (found->first == found->end) unclaimed_.erase(found);
  if (after.first < after.end) unclaimed_.push_back(std::move(after));
  if (dictionary_ && dictionary_->holds_json()) cursor.type = {binary::Form::json};
  return cursor;
}

Runs Page::repetitions() {
  open();
  return repetitions_;
}

void Page::parse(PaddedBuffer& bytes) {
  binary::ByteReader in(bytes.view());
  repetitions_ = take_levels(in, leaf().max_repetition, header().repetition_encoding,
                             header().repetition_bytes);
  const Runs definitions = take_levels(in, leaf().max_definition, header().definition_encoding,
                                       header().definition_bytes);
  Cursor cursor{this, leaf().value, repetitions_, definitions, PlainValues{in, 0}};
  if (layout_ == Layout::small_json) {
    cursor.type = {binary::Form::json};
  } else {
    cursor.values = decode_values(leaf(), header().encoding, in.rest(), dictionary_.get());
  }
  unclaimed_.push_back({0, entries(), std::move(cursor)});
}

Runs Page::take_levels(binary::ByteReader& in, unsigned most, Encoding encoding,
                       std::uint32_t stated_bytes) const {
  const auto width = static_cast<unsigned>(std::bit_width(most));
  if (header().type == PageType::data_v2) return {in.take(stated_bytes), width};
  if (most == 0) return {};
  if (layout_ != Layout::parquet) return Runs::packed(in.take(entries()), 8);
  if (encoding == Encoding::rle) return {in.take(in.fixed<std::uint32_t>()), width};
  if (encoding != Encoding::bit_packed) binary::throw_damage("its levels have no valid encoding");
  return Runs::packed(in.take((std::uint64_t{entries()} * width + 7) / 8), width, true);
}

}  // namespace sluice::parse::parquet
