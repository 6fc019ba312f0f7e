#include "parse/edi/reader.h"

#include <algorithm>
#include <exception>

#include <fmt/core.h>

#include "parse/edi/walk.h"
#include "parse/format_error.h"

namespace sluice::parse::edi {
namespace {

// Messages come to about this many times their size as JSON.
constexpr std::size_t growth = 4;

class Source final : public PieceSource {
 public:
  Source(Text text, const Standard& expected, const ReadContext& context)
      : input_(std::move(text.input)), context_(context), walk_(expected, text.encoding, context) {}

  std::unique_ptr<Piece> next(std::size_t json_bytes) override {
    const std::size_t text_bytes = json_bytes / growth + 1;
    while (stop_ != Walk::Stop::finished) {
      refill(text_bytes);
      try {
        stop_ = walk_.advance(has_ended_, json_bytes);
      } catch (const FormatError&) {
        // The messages before the fault come first, as they would with smaller pieces.
        fault_ = std::current_exception();
        stop_ = Walk::Stop::finished;
      }
      Stretch stretch = walk_.take(stop_ == Walk::Stop::starved ? text_bytes : 0);
      if (!stretch.units.empty()) return make_piece(std::move(stretch), context_.options.edi);
    }
    if (fault_) std::rethrow_exception(fault_);
    return nullptr;
  }

  std::size_t retained_bytes() const override {
    return input_->retained_bytes() + walk_.retained_bytes();
  }

  void describe(Description& description) const override {
    const std::optional<Dialect>& dialect = walk_.first_dialect();
    if (!dialect) return;
    const auto add = [&](std::string name, std::string_view character) {
      if (!character.empty()) description.facts.emplace_back(std::move(name), shown(character));
    };
    add("element separator", dialect->element);
    add("component separator", dialect->component);
    add("repetition separator", dialect->repetition);
    add("release character", dialect->release);
    add("segment terminator", dialect->terminator);
    if (dialect->charset != nullptr) {
      description.facts.emplace_back("character set", dialect->charset->name);
    }
  }

 private:
  void refill(std::size_t text_bytes) {
    PaddedBuffer& text = walk_.text();
    if (stop_ == Walk::Stop::starved) {
      // Growing by a share of what is held keeps the work on a long message linear.
      const std::size_t wanted = std::max(text_bytes, text.size() / 2);
      text.reserve(text.size() + wanted);
      const Pulled pulled = input_->read_fully({text.data() + text.size(), wanted});
      text.set_size(text.size() + pulled.size);
      has_ended_ = pulled.ended;
    }
    std::fill_n(text.data() + text.size(), padding, '\0');
  }

  std::unique_ptr<Lookahead> input_;
  const ReadContext& context_;
  Walk walk_;
  Walk::Stop stop_ = Walk::Stop::starved;
  bool has_ended_ = false;
  std::exception_ptr fault_;
};

}  // namespace

std::unique_ptr<PieceSource> open(Text text, FileType standard, const ReadContext& context) {
  return std::make_unique<Source>(std::move(text), standard == FileType::x12 ? x12 : edifact,
                                  context);
}

}  // namespace sluice::parse::edi
