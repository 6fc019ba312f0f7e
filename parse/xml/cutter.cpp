#include "parse/xml/cutter.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "parse/xml/dtd.h"
#include "parse/xml/element_end.h"
#include "parse/xml/prolog.h"

namespace sluice::parse::xml {

Cutter::Cutter(Text text, const ReadLimits& limits, std::string part)
    : follows_declaration_(text.encoding.empty()), limits_(limits) {
  text = decode_as_declared(std::move(text));
  input_ = std::move(text.input);
  encoding_ = text.encoding.empty() ? "UTF-8" : text.encoding;
  slice_.part = std::move(part);
  slice_.end_at(0);
  tokens_.reset(slice_.text.view());
}

void Cutter::refill(std::size_t bytes) {
  const std::string_view walked(slice_.text.data(), tokens_.at());
  slice_.start = slice_.start.after(walked);
  slice_.text.erase_front(walked.size());
  std::size_t size = slice_.text.size();
  if (!input_ended_) {
    const std::size_t enough = limits_.max_record_bytes + 2 * max_lookahead_bytes;
    const std::size_t wanted = std::max({size + bytes, size + 1, std::min(2 * size, enough)});
    slice_.text.reserve(wanted);
    const Pulled pulled = input_->read_fully({slice_.text.data() + size, wanted - size});
    size += pulled.size;
    input_ended_ = pulled.ended;
  }
  slice_.end_at(size);
  tokens_.reset(slice_.text.view());
  is_starved_ = holds_taken_ = false;
}

Slice Cutter::cut() {
  const std::string_view walked(slice_.text.data(), tokens_.at());
  Slice rest{PaddedBuffer({tokens_.at(), end()}), slice_.start.after(walked), slice_.part};
  rest.end_at(rest.text.size());
  slice_.end_at(walked.size());
  tokens_.reset(rest.text.view());
  return std::exchange(slice_, std::move(rest));
}

Cutter::Event Cutter::next() {
  if (is_starved_) return Event::starved;
  if (std::exchange(is_opening_, false)) {
    stage_ = Stage::past_root;
    if (tag_.is_empty) return Event::end;
    name_starts_.push_back(open_names_.size());
    open_names_.append(tag_.name);
  }
  try {
    while (true) {
      if (const auto event = depth() > 0 ? read_inside() : read_outside()) return *event;
    }
  } catch (const Malformed& fault) {
    return starve_or_fail(fault);
  }
}

std::optional<std::string_view> Cutter::take() {
  is_opening_ = false;
  const char* const content = tokens_.at();
  const char* const past = tag_.is_empty ? content : find_element_end({content, end()}, tag_.name);
  const auto known_bytes = static_cast<std::size_t>((past != nullptr ? past : end()) - event_);
  if (past != nullptr && known_bytes <= limits_.max_record_bytes) [[likely]] {
    tokens_.seek(past);
    stage_ = Stage::past_root;
    holds_taken_ = true;
    return std::string_view(event_, past);
  }
  if (!input_ended_ && known_bytes <= limits_.max_record_bytes) {
    starve();
    return std::nullopt;
  }
  // An element that seems endless more often holds a fault, such as a tag that is left open.
  try {
    tokens_.skip_content(tag_);
    throw Malformed{tokens_.at(), "the element does not end"};
  } catch (const Malformed& fault) {
    starve_or_fail(fault, tag_.name);
  }
  return std::nullopt;
}

void Cutter::fail(std::string cause, std::string cure) {
  is_opening_ = false;
  starve_or_fail({event_, std::move(cause), std::move(cure)});
}

std::string_view Cutter::parent() const {
  return depth() == 0 ? std::string_view() : open_names_.view().substr(name_starts_.back());
}

std::size_t Cutter::retained_bytes() const {
  return slice_.text.capacity() + open_names_.capacity() + input_->retained_bytes();
}

std::optional<Cutter::Event> Cutter::read_inside() {
  event_ = tokens_.at();
  tokens_.skip_indentation();
  check_length(tokens_.at());
  event_ = tokens_.at();
  switch (tokens_.peek()) {
    case Token::start_tag:
      return read_start();
    case Token::end_tag:
      tokens_.read_end_tag(parent());
      check_length(tokens_.at());
      open_names_.set_size(name_starts_.back());
      name_starts_.pop_back();
      return Event::end;
    case Token::characters:
      characters_ = tokens_.read_characters();
      check_length(tokens_.at());
      return Event::text;
    case Token::other:
      tokens_.skip_other();
      check_length(tokens_.at());
  }
  return std::nullopt;
}

std::optional<Cutter::Event> Cutter::read_outside() {
  constexpr std::string_view marked_declaration = "\xef\xbb\xbf<?xml";
  event_ = past_spaces(tokens_.at());
  if (starts_with(event_, marked_declaration)) event_ += marked_declaration.find('<');
  tokens_.seek(event_);
  if (event_ == end()) {
    if (!input_ended_) return starve();
    if (stage_ == Stage::past_root) return Event::finished;
    throw Malformed{event_, "there is no root element"};
  }
  // Documents may follow one another if each has its declaration.
  if (is_declaration(event_) && (stage_ == Stage::untouched || stage_ == Stage::past_root)) {
    read_declaration();
    return std::nullopt;
  }
  if (starts_with(event_, "<!DOCTYPE") && stage_ <= Stage::prolog) return read_doctype();

  const Token token = tokens_.peek();
  if (token == Token::other) {
    tokens_.skip_other();
    check_length(tokens_.at());
    stage_ = std::max(stage_, Stage::prolog);
    return std::nullopt;
  }
  if (token == Token::start_tag && stage_ != Stage::past_root) return read_start();
  if (token == Token::start_tag) {
    throw Malformed{event_, "a second root element starts here",
                    "wrap them all in one element, or give each an XML declaration"};
  }
  if (stage_ == Stage::past_root) {
    throw Malformed{event_, "more follows the end of the root element", "remove it"};
  }
  throw Malformed{event_, "the text does not start with an element",
                  "remove what stands before the root, or check --type and --encoding"};
}

void Cutter::read_declaration() {
  const std::string declared = read_declared_encoding(tokens_);
  if (follows_declaration_ && declared != encoding_ &&
      encoding_named(declared) != encoding_named(encoding_)) {
    throw Malformed{
        event_,
        fmt::format("{} is declared here, in a file that starts in {}", declared, encoding_),
        "give each document a file of its own, or name one encoding with --encoding"};
  }
  stage_ = Stage::prolog;
}

std::optional<Cutter::Event> Cutter::read_doctype() {
  const auto [doctype, has_declarations] = find_doctype_head(event_);
  stage_ = Stage::past_doctype;
  if (!has_declarations && is_well_formed_doctype(doctype, limits_)) {
    tokens_.seek(event_ + doctype.size());
    return std::nullopt;
  }
  // From here on Expat reads first, and reports any fault.
  const std::string_view walked(slice_.text.data(), event_);
  const Position position = slice_.start.after(walked);
  input_ = apply_dtd({event_, end()}, input_ended_ ? nullptr : std::move(input_), position,
                     slice_.part, limits_);
  input_ended_ = false;
  slice_.end_at(walked.size());
  return starve();
}

Cutter::Event Cutter::read_start() {
  tag_ = tokens_.read_start_tag();
  check_length(tokens_.at());
  if (depth() >= max_depth) Tokenizer::fail_too_deep(tag_);
  if (open_names_.size() > limits_.max_record_bytes) {
    throw Malformed{event_, "the names of the open elements are longer than a record may be"};
  }
  is_opening_ = true;
  return Event::start;
}

void Cutter::check_length(const char* end) const {
  if (static_cast<std::size_t>(end - event_) > limits_.max_record_bytes) throw Malformed{end, ""};
}

Cutter::Event Cutter::starve() {
  tokens_.seek(event_);
  is_starved_ = true;
  return Event::starved;
}

Cutter::Event Cutter::starve_or_fail(const Malformed& fault, std::string_view element) {
  if (holds_taken_) return starve();
  if (static_cast<std::size_t>(fault.where - event_) > limits_.max_record_bytes) {
    throw TooLong(slice_.message(
        {event_,
         fmt::format("{} is longer than the limit of {} bytes",
                     element.empty() ? "a tag, text or comment" : fmt::format("<{}>", element),
                     limits_.max_record_bytes),
         "raise --memory"}));
  }
  if (!input_ended_ && static_cast<std::size_t>(end() - fault.where) < max_lookahead_bytes) {
    return starve();
  }
  if (fault.where < end()) throw FormatError(slice_.message(fault));
  const std::string_view open = element.empty() ? parent() : element;
  throw FormatError(
      slice_.message({end(),
                      !open.empty()     ? fmt::format("the text ends before <{}> is closed", open)
                      : event_ == end() ? fault.cause
                                        : "the text ends inside a tag or comment",
                      "check that the file is complete"}));
}

}  // namespace sluice::parse::xml
