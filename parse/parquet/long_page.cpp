#include "parse/parquet/long_page.h"

#include <algorithm>
#include <bit>
#include <optional>

#include <fmt/core.h>

#include "parse/binary/checksum.h"
#include "parse/binary/snappy.h"
#include "parse/layers/compression.h"
#include "parse/parquet/small_page.h"

namespace sluice::parse::parquet {
namespace {

using binary::Damage;

constexpr std::size_t max_small_page_bytes = 128 << 10;
constexpr std::size_t entries_at_once = 256;

class Checksummed final : public ByteSource {
 public:
  Checksummed(std::unique_ptr<ByteSource> stored, std::optional<std::uint32_t> stated)
      : stored_(std::move(stored)), stated_(stated) {}

  Pulled read(std::span<char> into) override {
    const Pulled pulled = stored_->read(into);
    if (!stated_) return pulled;
    crc_ = binary::crc32_of({into.data(), pulled.size}, crc_);
    if (pulled.ended && crc_ != *stated_) throw Damage("it fails its checksum");
    return pulled;
  }

 private:
  std::unique_ptr<ByteSource> stored_;
  std::optional<std::uint32_t> stated_;
  std::uint32_t crc_ = 0;
};

// The levels, and the lengths if those come first, are held. Only the values stream.
class StreamedPage final : public LongPage {
 public:
  StreamedPage(StoredPage page, std::unique_ptr<ByteSource> stored, const ReadLimits& limits,
               PageMemory& memory)
      : page_(std::move(page)),
        limits_(limits),
        memory_(memory),
        input_(std::make_unique<Lookahead>(
            std::make_unique<Checksummed>(std::move(stored), page_.header.crc))),
        entries_left_(page_.header.entries),
        builder_(page_.leaf, false, std::min(max_small_page_bytes, limits.max_window_bytes / 16)) {
    const PageHeader& header = page_.header;
    const bool is_v2 = header.type == PageType::data_v2;
    if (!is_v2) begin_decompressing();
    repetitions_ =
        take_levels(repetition_bytes_, page_.leaf.max_repetition, header.repetition_bytes);
    definitions_ =
        take_levels(definition_bytes_, page_.leaf.max_definition, header.definition_bytes);
    if (is_v2 && header.is_compressed) begin_decompressing();
    if (header.encoding == Encoding::delta_length_byte_array) take_lengths();
  }

  bool ended() const override { return entries_left_ == 0; }

  std::shared_ptr<Page> next() override {
    const Leaf& leaf = page_.leaf;
    for (; entries_left_ > 0 && !builder_.is_full(); --entries_left_, ++next_level_) {
      if (next_level_ == entries_at_once) read_levels();
      const std::uint8_t definition = levels_.definitions()[next_level_];
      builder_.add(levels_.repetitions()[next_level_], definition,
                   definition == leaf.max_definition ? take_value() : std::string_view());
    }
    if (ended()) {
      // Checksums come last.
      for (Lookahead* stream : {input_.get(), snappy_input_.get()}) {
        while (stream != nullptr && !need(*stream, 1).empty())
          stream->skip(need(*stream, 1).size());
      }
    }
    PaddedBuffer bytes;
    const SmallPageHeader header = builder_.finish(page_.offset, bytes);
    return open_small_page(leaf, header, std::move(bytes), memory_);
  }

  std::size_t retained_bytes() const override {
    return repetition_bytes_.size() + definition_bytes_.size() + length_bytes_.size() +
           input_->retained_bytes() + 2 * max_small_page_bytes;
  }

 private:
  void begin_decompressing() {
    if (page_.codec == Codec::none) return;
    if (page_.codec == Codec::snappy) snappy_input_ = std::move(input_);
    input_ = std::make_unique<Lookahead>(
        page_.codec == Codec::snappy ? binary::stream_snappy(*snappy_input_)
        : page_.codec == Codec::gzip ? decode_gzip(std::move(input_))
                                     : decode_zstd(std::move(input_), limits_.max_window_bytes));
  }

  std::string_view need(Lookahead& stream, std::size_t size) const {
    if (size > limits_.max_window_bytes / 2) {
      throw FormatError(fmt::format("{}: a part of it takes {} bytes; if it is not damaged, {}",
                                    place(), size, binary::memory_for_window(2 * size)));
    }
    try {
      return stream.need(size);
    } catch (const FormatError& error) {
      throw FormatError(place() + ": " + error.what());
    }
  }

  std::string place() const { return page_at(page_.leaf, page_.offset); }

  // It lasts until the next.
  std::string_view take(std::size_t size) {
    if (size > available_.size() || available_.empty()) available_ = need(*input_, size);
    const std::string_view taken = binary::ByteReader(available_).take(size);
    available_.remove_prefix(size);
    input_->skip(size);
    return taken;
  }

  std::size_t take_length() { return binary::load<std::uint32_t>(take(4).data()); }

  Runs take_levels(PaddedBuffer& held, unsigned most, std::size_t stated_bytes) {
    const bool has_length = page_.header.type == PageType::data && most > 0;
    held.append(take(has_length ? take_length() : stated_bytes));
    available_ = {};
    return {held.view(), static_cast<unsigned>(std::bit_width(most))};
  }

  void take_lengths() {
    for (std::size_t wanted = 1024; !lengths_; wanted *= 2) {
      const std::string_view available = need(*input_, wanted);
      try {
        length_bytes_.append(
            available.substr(0, available.size() - Deltas(available).rest().size()));
        // A last miniblock that was cut off by the end of these bytes looks unpadded.
        if (length_bytes_.size() < available.size() || input_->ended()) {
          lengths_.emplace(length_bytes_.view());
        } else {
          length_bytes_ = {};
        }
      } catch (const binary::OutOfBytes&) {
        if (input_->ended()) throw;
      }
    }
    input_->skip(length_bytes_.size());
  }

  void read_levels() {
    const std::size_t count = std::min<std::size_t>(entries_left_, entries_at_once);
    repetitions_.read_levels({levels_.repetitions(), count}, 0, page_.leaf.max_repetition);
    definitions_.read_levels({levels_.definitions(), count}, 0, page_.leaf.max_definition);
    next_level_ = 0;
  }

  std::string_view take_value() {
    if (lengths_) return take(static_cast<std::uint32_t>(lengths_->next()));
    return take(page_.leaf.width != 0 ? page_.leaf.width : take_length());
  }

  StoredPage page_;
  const ReadLimits& limits_;
  PageMemory& memory_;
  std::unique_ptr<Lookahead> snappy_input_;
  std::unique_ptr<Lookahead> input_;
  std::string_view available_;

  PaddedBuffer repetition_bytes_;
  PaddedBuffer definition_bytes_;
  PaddedBuffer length_bytes_;
  Runs repetitions_;
  Runs definitions_;
  std::optional<Deltas> lengths_;

  std::uint32_t entries_left_;
  Entries levels_{entries_at_once};
  std::size_t next_level_ = entries_at_once;
  SmallPageBuilder builder_;
};

}  // namespace

bool can_stream(const StoredPage& page) {
  const PageHeader& header = page.header;
  const Leaf& leaf = page.leaf;
  const bool has_usual_levels =
      (leaf.max_repetition == 0 || header.repetition_encoding == Encoding::rle) &&
      (leaf.max_definition == 0 || header.definition_encoding == Encoding::rle);
  const bool has_values_in_order =
      (header.encoding == Encoding::plain && leaf.physical != Physical::boolean) ||
      (header.encoding == Encoding::delta_length_byte_array && leaf.physical == Physical::bytes);
  return header.type != PageType::dictionary && header.entries > 0 && has_usual_levels &&
         has_values_in_order &&
         (page.codec == Codec::none || page.codec == Codec::snappy || page.codec == Codec::gzip ||
          page.codec == Codec::zstd);
}

std::unique_ptr<LongPage> stream_page(StoredPage page, std::unique_ptr<ByteSource> stored,
                                      const ReadLimits& limits, PageMemory& memory) {
  return std::make_unique<StreamedPage>(std::move(page), std::move(stored), limits, memory);
}

}  // namespace sluice::parse::parquet
