#include "parse/avro/reader.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "parse/avro/block.h"
#include "parse/avro/datum.h"
#include "parse/binary/output_gauge.h"

namespace sluice::parse::avro {
namespace {

using binary::ByteReader;
using binary::fail_damaged;

constexpr std::string_view magic = "Obj\x01";
constexpr std::size_t sync_bytes = 16;
constexpr std::size_t max_block_header_bytes = 20;
// A block up to this size goes to a piece as it is stored. The walk decompresses a larger one, and
// finds its records so as to share them out.
constexpr std::size_t max_whole_block_bytes = 256 << 10;

struct Header {
  std::string schema;
  std::string codec = "null";
  std::string sync;
  std::size_t bytes = 0;
};

Header parse_header(ByteReader in) {
  Header header;
  const std::size_t available = in.left();
  in.take(magic.size());
  while (std::uint64_t count = take_item_count(in)) {
    for (; count > 0; --count) {
      const std::string_view key = take_bytes(in);
      const std::string_view value = take_bytes(in);
      if (key == "avro.schema") header.schema = value;
      if (key == "avro.codec") header.codec = value;
    }
  }
  header.sync = in.take(sync_bytes);
  header.bytes = available - in.left();
  return header;
}

Header read_header(Lookahead& input, const ReadLimits& limits) {
  if (!input.need(magic.size()).starts_with(magic)) {
    throw FormatError(
        "byte 0: this is not an Avro container file, which starts with Obj and a byte of 1; name "
        "its real type with --type");
  }
  for (std::size_t wanted = 1024;; wanted *= 2) {
    const std::string_view available = input.need(wanted);
    try {
      Header header = parse_header(ByteReader(available));
      input.skip(header.bytes);
      return header;
    } catch (const binary::OutOfBytes&) {
      if (input.ended()) throw binary::Damage("the file is cut short");
    }
    if (wanted >= limits.max_record_bytes) {
      throw FormatError(fmt::format(
          "header: it is longer than {} bytes; if it is not damaged, raise --memory", wanted));
    }
  }
}

// The stored bytes of one block, as they arrive.
class BlockSource final : public ByteSource {
 public:
  // `left` counts down. If the file ends first it is left above zero.
  BlockSource(Lookahead& input, std::uint64_t& left) : input_(input), left_(left) {}

  Pulled read(std::span<char> into) override {
    const Pulled pulled = input_.read(into.first(std::min<std::uint64_t>(into.size(), left_)));
    left_ -= pulled.size;
    return {pulled.size, pulled.ended || left_ == 0};
  }

 private:
  Lookahead& input_;
  std::uint64_t& left_;
};

class Blocks final : public Piece {
 public:
  struct Stored {
    Codec codec;
    std::uint64_t offset;
    std::uint64_t records;
    std::size_t size;
  };

  Blocks(const Schema& schema, const ReadLimits& limits, binary::OutputGauge& gauge,
         std::uint64_t first_row)
      : schema_(schema),
        limits_(limits),
        gauge_(gauge),
        writer_(first_row, limits.max_record_bytes) {}

  bool read(Batch& batch) override {
    const std::size_t before = batch.text().size();
    bool has_room = writer_.attach(batch);
    while (has_room && find_record()) {
      char* end = nullptr;
      block_->take_record([&](ByteReader& in) {
        writer_.restart();
        end = write_record(schema_, in, writer_);
      });
      --records_left_;
      has_room = writer_.finish(end);
    }
    const bool is_done = writer_.detach() && !find_record();
    json_bytes_ += batch.text().size() - before;
    if (is_done) gauge_.note(bytes.size(), json_bytes_);
    return is_done;
  }

  std::uint64_t line() const override { return writer_.row(); }

  // Filled by the walk.
  PaddedBuffer bytes;
  std::vector<Stored> blocks;

 private:
  bool find_record() {
    while (records_left_ == 0) {
      if (block_) block_->finish();
      block_.reset();
      if (next_block_ == blocks.size()) return false;
      const Stored& stored = blocks[next_block_++];
      block_.emplace(stored.codec, bytes.view().substr(next_byte_, stored.size), stored.offset,
                     limits_.max_window_bytes);
      next_byte_ += stored.size;
      records_left_ = stored.records;
    }
    return true;
  }

  const Schema& schema_;
  const ReadLimits& limits_;
  binary::OutputGauge& gauge_;
  binary::RecordWriter writer_;
  std::optional<Block> block_;
  std::uint64_t records_left_ = 0;
  std::size_t next_block_ = 0;
  std::size_t next_byte_ = 0;
  std::size_t json_bytes_ = 0;
};

class Container final : public PieceSource {
 public:
  Container(std::unique_ptr<Lookahead> input, const ReadContext& context)
      : input_(std::move(input)),
        limits_(context.limits),
        header_(read_header(*input_, limits_)),
        codec_(codec_named(header_.codec)),
        schema_(header_.schema, context.options.columns),
        offset_(header_.bytes) {}

  std::unique_ptr<Piece> next(std::size_t json_bytes) override {
    if (!has_block_ && !begin_block()) return nullptr;
    return is_large() ? cut_large_block(json_bytes) : gather_blocks(json_bytes);
  }

  std::size_t retained_bytes() const override {
    // A parsed schema takes about ten times its text.
    return input_->retained_bytes() + 10 * header_.schema.size() +
           (large_ ? large_->retained_bytes() : 0);
  }

  void describe(Description& description) const override {
    description.facts.emplace_back("codec", header_.codec);
  }

 private:
  bool is_large() const { return stored_bytes_ > max_whole_block_bytes; }

  bool begin_block() {
    const std::string_view available = input_->need(max_block_header_bytes);
    if (available.empty()) return false;
    block_offset_ = offset_;
    ByteReader in(available);
    try {
      const std::int64_t records = in.zigzag();
      const std::int64_t size = in.zigzag();
      if (records < 0 || size < 0) fail("its count or size is negative");
      records_left_ = static_cast<std::uint64_t>(records);
      stored_left_ = stored_bytes_ = static_cast<std::uint64_t>(size);
    } catch (const binary::OutOfBytes&) {
      fail("the file is cut short");
    } catch (const binary::Damage& damage) {
      fail(damage.what());
    }
    input_->skip(available.size() - in.left());
    offset_ += available.size() - in.left() + stored_bytes_ + sync_bytes;
    has_block_ = true;
    return true;
  }

  // Passes what is left of the block, copying it to `copy` if that is given.
  void end_block(PaddedBuffer* copy) {
    while (stored_left_ > 0) {
      const std::string_view available = input_->need(1).substr(0, stored_left_);
      if (available.empty()) fail("the file is cut short");
      if (copy != nullptr) copy->append(available);
      input_->skip(available.size());
      stored_left_ -= available.size();
    }
    const std::string_view sync = input_->need(sync_bytes).substr(0, sync_bytes);
    if (sync.size() < sync_bytes) fail("the file is cut short");
    if (sync != header_.sync) fail("it does not end with the file's sync marker");
    input_->skip(sync_bytes);
    has_block_ = false;
  }

  std::unique_ptr<Piece> gather_blocks(std::size_t json_bytes) {
    auto piece = std::make_unique<Blocks>(schema_, limits_, whole_gauge_, row_);
    const std::size_t wanted = whole_gauge_.input_for(json_bytes, json_bytes);
    piece->bytes.reserve(wanted + stored_bytes_);
    do {
      // A block that is empty has no stream to decompress.
      piece->blocks.push_back(
          {stored_bytes_ == 0 ? Codec::null : codec_, block_offset_, records_left_, stored_bytes_});
      row_ += records_left_;
      end_block(&piece->bytes);
    } while (piece->bytes.size() + sync_bytes * piece->blocks.size() < wanted && begin_block() &&
             !is_large());
    return piece;
  }

  std::unique_ptr<Piece> cut_large_block(std::size_t json_bytes) {
    if (!large_) {
      large_.emplace(codec_, std::make_unique<BlockSource>(*input_, stored_left_), stored_bytes_,
                     block_offset_, limits_.max_window_bytes);
    }
    auto piece = std::make_unique<Blocks>(schema_, limits_, cut_gauge_, row_);
    const std::size_t wanted = cut_gauge_.input_for(json_bytes, json_bytes);
    piece->bytes.reserve(wanted + wanted / 8);
    std::uint64_t records = 0;
    for (; records < records_left_ && std::max(piece->bytes.size(), records) < wanted; ++records) {
      piece->bytes.append(large_->take_record([&](ByteReader& in) { skip_record(schema_, in); }));
    }
    piece->blocks.push_back({Codec::null, block_offset_, records, piece->bytes.size()});
    row_ += records;
    records_left_ -= records;
    if (records_left_ == 0) {
      large_->finish();
      large_.reset();
      end_block(nullptr);
    }
    return piece;
  }

  [[noreturn]] void fail(std::string_view fault) const {
    fail_damaged(block_at(block_offset_), fault);
  }

  std::unique_ptr<Lookahead> input_;
  ReadLimits limits_;
  Header header_;
  Codec codec_;
  Schema schema_;
  binary::OutputGauge whole_gauge_{8};
  binary::OutputGauge cut_gauge_{4};
  std::uint64_t offset_;  // Of the next block.
  std::uint64_t row_ = 1;

  bool has_block_ = false;
  std::uint64_t block_offset_ = 0;
  std::uint64_t records_left_ = 0;
  std::uint64_t stored_bytes_ = 0;
  std::uint64_t stored_left_ = 0;
  std::optional<Block> large_;
};

}  // namespace

std::unique_ptr<PieceSource> open(std::unique_ptr<Lookahead> input, const ReadContext& context) {
  try {
    return std::make_unique<Container>(std::move(input), context);
  } catch (const binary::Damage& damage) {
    fail_damaged("header", damage.what());
  }
}

}  // namespace sluice::parse::avro
