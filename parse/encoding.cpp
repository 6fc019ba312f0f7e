#include "parse/encoding.h"

#include <unicode/ucnv.h>

#include <array>

#include <fmt/core.h>

#include "parse/format_error.h"

namespace sluice::parse {
namespace {

constexpr std::string_view utf8 = "UTF-8";
constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
constexpr std::size_t max_mark_bytes = 5;

using Converter = icu::LocalUConverterPointer;

// Null if ICU has no such encoding.
Converter open_converter(const char* name) {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(name, &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  return converter;
}

class Transcoder final : public ByteSource {
 public:
  Transcoder(std::unique_ptr<Lookahead> input, std::string encoding)
      : input_(std::move(input)),
        encoding_(std::move(encoding)),
        from_(open_converter(encoding_.c_str())),
        to_(open_converter("UTF-8")) {}

  Pulled read(std::span<char> into) override {
    char* out = into.data();
    char* const out_end = out + into.size();
    bool ended = false;
    while (out < out_end && !ended) {
      const auto available = input_->peek(1);
      if (!available) break;
      const char* from = available->data();
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, out_end, &from,
                     from + available->size(), pivot_.data(), &pivot_read_, &pivot_written_,
                     pivot_.data() + pivot_.size(), 0, available->empty() ? 1 : 0, &status);
      input_->skip(static_cast<std::size_t>(from - available->data()));
      consumed_ += static_cast<std::size_t>(from - available->data());
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status) != 0) fail(status);
      ended = available->empty();
    }
    return {static_cast<std::size_t>(out - into.data()), ended};
  }

  std::size_t retained_bytes() const override { return sizeof *this + input_->retained_bytes(); }

 private:
  [[noreturn]] void fail(UErrorCode fault) const {
    std::array<char, 32> bytes{};
    auto length = static_cast<std::int8_t>(bytes.size());
    UErrorCode status = U_ZERO_ERROR;
    ucnv_getInvalidChars(from_.getAlias(), bytes.data(), &length, &status);
    const std::uint64_t position = consumed_ - static_cast<std::uint8_t>(length) + 1;
    throw FormatError(
        fault == U_TRUNCATED_CHAR_FOUND
            ? fmt::format("the text ends inside a {} character, at byte {}; check that the file is "
                          "complete, and its --encoding",
                          encoding_, position)
            : fmt::format("byte {} (0x{:02X}) is not valid in {}; name the file's encoding with "
                          "--encoding",
                          position, static_cast<unsigned char>(bytes[0]), encoding_));
  }

  std::unique_ptr<Lookahead> input_;
  std::string encoding_;
  Converter from_;
  Converter to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
  std::uint64_t consumed_ = 0;
};

}  // namespace

Text open_text(std::unique_ptr<Lookahead> input, const std::string& encoding) {
  const std::string_view start = input->need(max_mark_bytes).substr(0, max_mark_bytes);
  UErrorCode status = U_ZERO_ERROR;
  const char* const marked = ucnv_detectUnicodeSignature(
      start.data(), static_cast<std::int32_t>(start.size()), nullptr, &status);
  Text text{std::move(input), marked != nullptr ? marked : encoding};
  if (!text.encoding.empty()) text.input = decode_text(std::move(text.input), text.encoding);
  if (marked != nullptr && text.input->need(utf8_mark.size()).starts_with(utf8_mark)) {
    text.input->skip(utf8_mark.size());
  }
  return text;
}

std::optional<std::string> encoding_named(const std::string& name) {
  // To ICU an empty name is the locale's encoding, and a slash makes it the name of a file.
  if (name.empty() || name.front() == ',' || name.find('/') != std::string::npos)
    return std::nullopt;
  const Converter converter = open_converter(name.c_str());
  if (converter.isNull() != 0) return std::nullopt;
  UErrorCode status = U_ZERO_ERROR;
  const char* const own = ucnv_getName(converter.getAlias(), &status);
  // A standard's name may also stand for another table, so it must lead back to this one.
  for (const char* const standard : {"MIME", "IANA"}) {
    const char* const usual = ucnv_getStandardName(own, standard, &status);
    if (usual == nullptr) continue;
    const Converter other = open_converter(usual);
    if (other.isValid() != 0 && std::string_view(own) == ucnv_getName(other.getAlias(), &status)) {
      return usual;
    }
  }
  return name;
}

std::unique_ptr<Lookahead> decode_text(std::unique_ptr<Lookahead> input,
                                       const std::string& encoding) {
  if (encoding == utf8) return input;
  const auto name = encoding_named(encoding);
  if (!name) {
    throw FormatError(fmt::format(
        "there is no encoding called {}; name the file's encoding with --encoding", encoding));
  }
  if (*name == utf8) return input;
  return std::make_unique<Lookahead>(std::make_unique<Transcoder>(std::move(input), *name));
}

}  // namespace sluice::parse
