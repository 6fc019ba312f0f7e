#include "parse/text_file.h"

#include <fmt/core.h>

#include "parse/csv/layout.h"
#include "parse/csv/reader.h"
#include "parse/file_type.h"
#include "parse/format_error.h"
#include "parse/jsonl/reader.h"
#include "parse/layers/compression.h"

namespace sluice::parse {
namespace {

constexpr int max_layers = 4;
constexpr std::size_t magic_bytes = 4;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// Of a fixed size, so that how a file is read never depends on how its bytes arrive.
constexpr std::size_t first_sample_bytes = 63 << 10;

bool is_gzip(std::string_view magic) {
  return magic.starts_with("\x1f\x8b");
}

// A data frame, or the skippable frame that parallel compressors write first.
bool is_zstd(std::string_view magic) {
  return magic.starts_with("\x28\xb5\x2f\xfd") ||
         (magic.size() >= magic_bytes && (magic[0] & 0xf0) == 0x50 &&
          magic.substr(1, 3) == "\x2a\x4d\x18");
}

}  // namespace

TextFile::TextFile(std::string name, std::unique_ptr<ByteSource> stored, const ReadOptions& options,
                   const ReadLimits& limits)
    : name_(std::move(name)),
      input_(std::make_unique<Lookahead>(std::move(stored))),
      options_(options),
      limits_(limits),
      sample_bytes_(first_sample_bytes) {}

std::optional<Opening> TextFile::open() {
  if (!peel_layers()) return std::nullopt;
  while (const auto available = input_->peek(sample_bytes_ + 1)) {
    const bool is_whole_file = available->size() <= sample_bytes_;
    if (auto opening = read_header(available->substr(0, sample_bytes_), is_whole_file)) {
      return opening;
    }
    if (sample_bytes_ >= limits_.max_record_bytes) {
      throw FormatError(fmt::format(
          "no header ends within the first {} KiB; look for a quote that is never closed, or raise "
          "--memory",
          sample_bytes_ >> 10));
    }
    sample_bytes_ *= 2;
  }
  return std::nullopt;
}

bool TextFile::peel_layers() {
  while (const auto magic = input_->peek(magic_bytes)) {
    if (!is_gzip(*magic) && !is_zstd(*magic)) return true;
    if (++layers_ > max_layers) {
      throw FormatError(fmt::format(
          "the file is compressed more than {} times over; decompress it first", max_layers));
    }
    if (is_gzip(*magic)) {
      input_ = std::make_unique<Lookahead>(decode_gzip(std::move(input_)));
    } else {
      input_ =
          std::make_unique<Lookahead>(decode_zstd(std::move(input_), limits_.max_window_bytes));
      // Windows inside windows must not multiply the limit.
      limits_.max_window_bytes /= 8;
    }
  }
  return false;
}

std::optional<Opening> TextFile::read_header(std::string_view sample, bool is_whole_file) {
  require_text(sample);
  std::size_t offset = sample.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  sample.remove_prefix(offset);

  Opening opening;
  if ((options_.type ? *options_.type : detect_type(name_, sample)) == FileType::jsonl) {
    opening.reader = std::make_shared<jsonl::Reader>(options_.kernel);
  } else {
    const auto layout = csv::find_layout(sample, is_whole_file, options_, delimiter_in_name(name_));
    if (!layout) return std::nullopt;
    opening.reader =
        std::make_shared<csv::Reader>(layout->delimiter, layout->names, options_.kernel);
    opening.lines_above_body = layout->body_line;
    opening.title_lines = layout->title_lines;
    offset += layout->body_offset;
  }
  input_->skip(offset);
  if (layers_ == 0) opening.body_offset = offset;
  return opening;
}

}  // namespace sluice::parse
