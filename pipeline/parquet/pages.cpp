#include "pipeline/parquet/pages.h"

#include <bit>

#include "pipeline/parquet/packing.h"

namespace sluice::pipeline::parquet {

using parse::parquet::PageType;

PaddedBuffer& PageWriter::begin_dictionary() {
  page_.set_size(0);
  return page_;
}

void PageWriter::end_dictionary(std::size_t entries) {
  write(PageType::dictionary, entries, Encoding::plain);
  chunk_.dictionary_bytes = chunk_.stored_bytes;
}

PaddedBuffer& PageWriter::begin_data(const Column& leaf, const Levels& levels) {
  page_.set_size(0);
  if (leaf.repetition > 0) encode_levels(levels.repetitions, leaf.repetition);
  encode_levels(levels.definitions, leaf.definition);
  return page_;
}

void PageWriter::end_data(const Levels& levels, std::size_t values, Encoding encoding) {
  const std::size_t entries = levels.definitions.size();
  write(PageType::data, entries, encoding);
  chunk_.encodings |= 1U << static_cast<unsigned>(Encoding::rle);
  chunk_.entries += static_cast<std::uint32_t>(entries);
  chunk_.nulls += static_cast<std::uint32_t>(entries - values);
}

void PageWriter::encode_levels(const PaddedBuffer& levels, unsigned highest) {
  append_fixed(page_, std::uint32_t{0});
  const std::size_t start = page_.size();
  append_runs(page_, std::span(reinterpret_cast<const std::uint8_t*>(levels.data()), levels.size()),
              static_cast<unsigned>(std::bit_width(highest)));
  write_fixed(page_.data() + start - sizeof(std::uint32_t),
              static_cast<std::uint32_t>(page_.size() - start));
}

void PageWriter::write(PageType type, std::size_t entries, Encoding encoding) {
  const std::string_view stored = compressor_.compress(page_.view());
  header_.set_size(0);
  append_page_header(header_, {.type = type,
                               .uncompressed_bytes = static_cast<std::uint32_t>(page_.size()),
                               .stored_bytes = static_cast<std::uint32_t>(stored.size()),
                               .crc = {},
                               .entries = static_cast<std::uint32_t>(entries),
                               .encoding = encoding});
  if (chunk_.stored_bytes == 0) chunk_.offset = out_.offset;
  out_.write(header_.view());
  out_.write(stored);
  chunk_.stored_bytes += static_cast<std::uint32_t>(header_.size() + stored.size());
  chunk_.uncompressed_bytes += static_cast<std::uint32_t>(header_.size() + page_.size());
  chunk_.encodings |= 1U << static_cast<unsigned>(encoding);
}

}  // namespace sluice::pipeline::parquet
