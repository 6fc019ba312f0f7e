#include "pipeline/output/text_parts.h"

#include <algorithm>
#include <utility>

namespace sluice::pipeline {
namespace {

class LineFormat final : public PartFormat {
 public:
  LineFormat(StagingArea& area, TextPartSettings settings) : area_(area), settings_(settings) {}

  std::unique_ptr<PartWriter> make_writer() override {
    return std::make_unique<TextParts>(area_, settings_);
  }

 private:
  StagingArea& area_;
  TextPartSettings settings_;
};

}  // namespace

void TextParts::set_header(std::string header) {
  end_part();
  header_ = std::move(header);
}

// A part takes the lines that would fit it uncompressed, and always at least one.
void TextParts::add(const Records& lines) {
  std::span<const std::uint32_t> ends = lines.ends;
  for (std::size_t begin = 0; begin < lines.text.size();) {
    const std::size_t first_end = ends.empty() ? lines.text.size() : ends.front();
    if (is_in_part_ && !is_in_line_ &&
        files_.part_bytes() + (first_end - begin) > settings_.part_bytes) {
      end_part();
    }
    if (!std::exchange(is_in_part_, true)) write(header_);

    const std::uint64_t room =
        settings_.part_bytes - std::min(files_.part_bytes(), settings_.part_bytes);
    const auto count = std::max<std::size_t>(
        static_cast<std::size_t>(std::ranges::upper_bound(ends, begin + room) - ends.begin()), 1);
    const std::size_t end = ends.empty() ? lines.text.size() : ends[count - 1];
    write(lines.text.substr(begin, end - begin));
    is_in_line_ = ends.empty();
    ends = ends.subspan(std::min(count, ends.size()));
    begin = end;
  }
}

Compressor::Output TextParts::output() {
  return [this](std::string_view bytes) { files_.write(bytes); };
}

void TextParts::write(std::string_view text) {
  compressor_->write(text, output());
}

void TextParts::end_part() {
  compressor_->end_frame(output());
  files_.end_part();
  is_in_part_ = false;
}

PartWriter::Undo TextParts::mark() {
  compressor_->end_frame(output());
  return [this, mark = files_.mark(), header = header_] {
    compressor_->reset();
    files_.roll_back_to(mark);
    header_ = header;
    is_in_part_ = mark.is_open;
    is_in_line_ = false;
  };
}

std::vector<Part> TextParts::seal() {
  end_part();
  return files_.seal();
}

std::unique_ptr<PartFormat> make_line_format(StagingArea& area, TextPartSettings settings) {
  return std::make_unique<LineFormat>(area, settings);
}

}  // namespace sluice::pipeline
