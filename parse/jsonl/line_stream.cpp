#include "parse/jsonl/line_stream.h"

#include <utility>

#include "parse/encoding.h"
#include "parse/jsonl/reader.h"

namespace sluice::parse::jsonl {

LineStream::LineStream(std::unique_ptr<ByteSource> input, const ReadOptions& options)
    : input_(std::make_unique<Lookahead>(std::move(input))),
      encoding_(options.encoding),
      document_(std::make_shared<Document>()) {
  document_->type = FileType::jsonl;
  document_->reader = std::make_unique<Reader>(options.kernel);
}

Cut LineStream::next(std::span<char> room) {
  Cut cut;
  cut.document = document_;
  cut.starts_text = !std::exchange(has_started_, true);
  if (cut.starts_text) {
    Fiber opening([this] { input_ = open_text(std::move(input_), encoding_).input; });
    while (!opening.resume()) {
    }
  }
  std::optional<std::string_view> text;
  while (!text) text = input_->peek(1);
  cut.text_bytes = text->copy(room.data(), room.size());
  input_->skip(cut.text_bytes);
  cut.ends_document = cut.ends_walk = text->empty();
  return cut;
}

}  // namespace sluice::parse::jsonl
