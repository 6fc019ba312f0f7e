#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parse/encoding.h"
#include "parse/format_error.h"
#include "parse/read_options.h"
#include "parse/xml/slice.h"
#include "parse/xml/tokenizer.h"

namespace sluice::parse::xml {

// An element, or one piece of markup or text, is longer than `ReadLimits::max_record_bytes`.
class TooLong : public FormatError {
 public:
  using FormatError::FormatError;
};

// Walks a document a slice at a time. It checks everything but the content of the elements that
// its caller takes, which it only finds the end of, for a Tokenizer to read on another thread.
// Its calls throw FormatError, though never while something taken is still to be cut off: so the
// first fault in the document is always the first reported.
class Cutter {
 public:
  enum class Event {
    start,  // Of `tag()`. Unless it is then taken, its content and an `end` follow.
    end,
    text,     // `characters()`, other than indentation.
    starved,  // The slice is used up. `cut` it, if it is wanted, and `refill`.
    finished,
  };

  // May suspend. `part` is for messages, as in Slice.
  Cutter(Text text, const ReadLimits& limits, std::string part = {});

  // Reads `bytes` more, or enough to double what is unfinished. May suspend.
  void refill(std::size_t bytes);

  Event next();

  // Of the last event. Views last until `refill`.
  const Tag& tag() const { return tag_; }
  Characters characters() const { return characters_; }
  std::uint32_t offset() const { return static_cast<std::uint32_t>(event_ - slice_.text.data()); }
  const char* content() const { return tokens_.at(); }  // Of `tag()`.

  // The elements that are open around the last event.
  std::size_t depth() const { return name_starts_.size(); }
  std::string_view parent() const;

  // Passes over the element that has just started, and returns the whole of it. If the slice ends
  // first it returns nothing: `starved` follows, and later the same `start`.
  std::optional<std::string_view> take();

  // Fails at the element that has just started; or, while something taken is still to be cut off,
  // starves.
  void fail(std::string cause, std::string cure);

  // Marks the last text as taken.
  void take_text() { holds_taken_ = true; }

  // Gives away all that has been walked since the last `refill`.
  Slice cut();

  const Slice& slice() const { return slice_; }
  const std::string& encoding() const { return encoding_; }
  std::size_t retained_bytes() const;

 private:
  const char* end() const { return slice_.text.data() + slice_.text.size(); }

  std::optional<Event> read_inside();
  std::optional<Event> read_outside();
  std::optional<Event> read_doctype();
  void read_declaration();
  Event read_start();
  void check_length(const char* end) const;
  Event starve();
  Event starve_or_fail(const Malformed& fault, std::string_view element = {});

  bool follows_declaration_;  // The encoding was not named by a mark or by the user.
  std::unique_ptr<Lookahead> input_;
  std::string encoding_;
  ReadLimits limits_;
  Slice slice_;
  Tokenizer tokens_;
  bool input_ended_ = false;
  bool is_starved_ = true;
  bool holds_taken_ = false;

  enum class Stage { untouched, prolog, past_doctype, past_root };
  Stage stage_ = Stage::untouched;
  PaddedBuffer open_names_;
  std::vector<std::size_t> name_starts_;

  const char* event_ = nullptr;
  Tag tag_;
  Characters characters_;
  bool is_opening_ = false;  // `tag_` has been neither taken nor entered.
};

}  // namespace sluice::parse::xml
