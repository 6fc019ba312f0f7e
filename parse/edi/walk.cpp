#include "parse/edi/walk.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/edi/reader.h"
#include "parse/format_error.h"

namespace sluice::parse::edi {
namespace {

using Kind = Unit::Kind;

constexpr std::string_view cut_cure =
    "the file may be cut off, so ask for it again, or pass --lenient to take its whole messages";

// Every message repeats the headers of its envelopes, which are never near this size.
constexpr std::size_t max_header_bytes = 4096;

// Offsets in a stretch have 32 bits.
constexpr std::size_t max_unit_bytes = 1 << 30;

std::uint32_t narrow(std::size_t offset) {
  return static_cast<std::uint32_t>(offset);
}

void check_header(const Segment& segment) {
  if (segment.end - segment.begin <= max_header_bytes) return;
  throw FormatError(fmt::format(
      "{} is longer than {} bytes; check that the segments end as the interchange's header says",
      text_of(segment.tag), max_header_bytes));
}

}  // namespace

Walk::Walk(const Standard& expected, const std::string& encoding, const ReadContext& context)
    : expected_(expected),
      context_(context),
      is_declared_(!encoding.empty()),
      is_decoded_(is_declared_ && encoding_named(encoding) != "UTF-8"),
      envelopes_(context.options.edi.lenient,
                 [this](std::string_view record) { add_record(record); }) {}

Walk::Stop Walk::advance(bool is_whole_file, std::size_t json_bytes) {
  is_whole_file_ = is_whole_file;
  try {
    while (!is_finished_) {
      if (stretch_.json.size() > json_bytes && !stretch_.units.empty()) return Stop::full;
      if (envelopes_.is_open() ? step_inside() : step_outside()) continue;
      // A header's look-ahead is no part of what has to fit.
      check_size(std::max(position_ + opening_bytes, text().size()) - opening_bytes);
      return Stop::starved;
    }
    return Stop::finished;
  } catch (const FormatError& error) {
    const std::uint64_t line =
        stretch_.first_line + count_line_breaks(text().view().substr(0, position_));
    throw FormatError(fmt::format("line {}, segment {}: {}", line, number_, error.what()));
  }
}

Stretch Walk::take(std::size_t room) {
  std::size_t done = open_ ? open_->begin : position_;
  // The line feed of a CRLF may be still to come.
  if (done > 0 && text().data()[done - 1] == '\r') --done;

  Stretch rest;
  const std::string_view kept = text().view().substr(done);
  rest.text.reserve(kept.size() + room);
  rest.text.append(kept);
  rest.first_line = stretch_.first_line + count_line_breaks(text().view().substr(0, done));
  rest.segments.reserve(std::min(stretch_.segments.size() * 9 / 8, rest.text.capacity() / 4));
  position_ -= done;
  if (open_) {
    for (Segment segment : std::span(stretch_.segments).subspan(open_->first_segment)) {
      segment.begin -= narrow(done);
      segment.end -= narrow(done);
      rest.segments.push_back(segment);
    }
    open_->first_segment = 0;
    open_->begin -= narrow(done);
  }
  stored_revision_.reset();
  return std::exchange(stretch_, std::move(rest));
}

std::size_t Walk::retained_bytes() const {
  return stretch_.text.capacity() + stretch_.segments.capacity() * sizeof(Segment) +
         scratch_.capacity();
}

std::optional<std::string_view> Walk::opening_text() const {
  const std::string_view start = stretch_.text.view().substr(position_, opening_bytes);
  if (start.size() < opening_bytes && !is_whole_file_) return std::nullopt;
  return start;
}

bool Walk::step_outside() {
  if (syntax_) position_ = cutter().start_from(position_);
  while (position_ < text().size() && is_padding(text().data()[position_])) ++position_;
  const auto start = opening_text();
  if (!start) return false;
  if (start->empty()) {
    finish();
    return true;
  }
  // Files that were joined together each bring their byte-order mark.
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; start->starts_with(mark)) {
    position_ += mark.size();
    return true;
  }
  if (const Tag tag = opening_tag(*start)) return open_interchange(tag);

  const std::optional<FileType> type = recognise(*start);
  if (!type && !advice_) return pass_foreign_text();
  const Standard& standard = type == FileType::x12 ? x12 : edifact;
  const std::string cause =
      fmt::format("the interchange starts with {} and not with its header, {}",
                  shown(start->substr(0, 3)), text_of(standard.interchange.header));
  if (&standard == &x12 && (!syntax_ || &syntax_->standard() != &x12)) {
    throw FormatError(cause + ", which gives the separators; ask the sender for the whole file");
  }
  envelopes_.doubt(cause);
  if (&standard == &edifact) {
    Dialect dialect = advice_ ? advice_->dialect : default_dialect(*start, nullptr);
    dialect.repetition.clear();
    use(std::move(dialect));
    advice_.reset();
  }
  envelopes_.open_missing_interchange(standard);
  return true;
}

bool Walk::pass_foreign_text() {
  const std::string_view start = *opening_text();
  const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
  envelopes_.doubt(fmt::format("{} is not the start of an {} interchange, which is {}", shown(line),
                               expected_.name, &expected_ == &x12 ? "ISA" : "UNA or UNB"),
                   "check the file and its --type, or pass --lenient to set such text aside");
  // An opening may lie across the end of what is looked at, so half is left for the next step.
  std::size_t size = 1;
  while (size < std::min(line.size(), opening_bytes / 2) && opening_tag(start.substr(size)) == 0) {
    ++size;
  }
  open_unit(Kind::stray);
  position_ += size;
  open_->end = narrow(position_);
  stretch_.units.push_back(*std::exchange(open_, {}));
  return true;
}

bool Walk::open_interchange(Tag tag) {
  const std::string_view start = *opening_text();
  if (tag == x12.interchange.header) {
    Isa isa = read_isa(start);
    use(std::move(isa.dialect));
    envelopes_.open_interchange(isa);
    advice_.reset();
    position_ += isa.size;
  } else if (tag == advice_tag) {
    advice_ = read_una(start);
    position_ += advice_->size;
  } else {
    Dialect dialect = advice_ ? advice_->dialect
                              : default_dialect(start, syntax_ ? &syntax_->dialect() : nullptr);
    // Whether there are repetitions, and which characters, is known only from UNB itself.
    std::string repetition = std::exchange(dialect.repetition, {});
    const Syntax first(dialect, context_.options.kernel);
    const Cutter cutter(text().view(), first);
    const std::optional<Segment> unb = cutter.segment_at(position_, tag);
    if (!unb && !is_whole_file_ && text().size() - position_ <= max_header_bytes) return false;
    check_header(unb.value_or(Segment{narrow(position_), narrow(text().size()), tag, Form::text}));
    if (!unb || element_of({text().data() + position_, first, scratch_}, 0) != "UNB") {
      throw FormatError(fmt::format(
          "UNB is not written with {} between its elements and {} at its end; the file is damaged "
          "or cut off, so ask for it again",
          shown(dialect.element), shown(dialect.terminator)));
    }
    const Values values(text().data() + position_, first, scratch_);
    if (number_in(element_of(values, 1, 2)) >= 4U) dialect.repetition = std::move(repetition);
    dialect.charset = is_declared_ ? nullptr : charset_of(element_of(values, 1, 1));
    use(std::move(dialect));
    envelopes_.open_interchange(values_of(*unb), advice_ ? advice_->decimal_mark : "");
    advice_.reset();
    position_ = cutter.end_of(*unb);
  }
  ++number_;
  if (!first_dialect_ && envelopes_.is_open()) first_dialect_ = syntax_->dialect();
  return true;
}

bool Walk::step_inside() {
  const Standard& standard = syntax_->standard();
  if (open_ && open_->kind == Kind::message) {
    const std::size_t known = stretch_.segments.size();
    position_ = cutter().take_plain(position_, stretch_.segments);
    number_ += stretch_.segments.size() - known;
  } else {
    position_ = cutter().start_from(position_);
  }
  check_size(position_);
  if (position_ == text().size()) {
    if (is_whole_file_) finish();
    return is_whole_file_;
  }

  const Tag tag = cutter().tag_at(position_);
  if (tag == standard.interchange.header || (tag == advice_tag && &standard == &edifact)) {
    close_unit(Kind::cut_message);
    envelopes_.abandon("another interchange starts");
    return true;
  }
  std::optional<Segment> segment = cutter().segment_at(position_, tag);
  if (!segment) {
    if (is_whole_file_) end_inside_segment(tag);
    return is_whole_file_;
  }
  if (std::ranges::count(standard.irregular, tag) != 0 && !extend_over_data(*segment)) return false;
  const std::size_t end = cutter().end_of(*segment);
  check_size(end);
  take_segment(*segment);
  position_ = end;
  ++number_;
  return true;
}

bool Walk::extend_over_data(Segment& segment) {
  const auto data = cutter().data_of(segment, scratch_);
  std::optional<Segment> whole;
  if (data) {
    check_size(data->first + std::min<std::uint64_t>(data->second, max_unit_bytes));
    whole = cutter().with_data(segment, data->first, data->second, is_decoded_);
    if (!whole && !is_whole_file_) return false;
  }
  segment.form = Form::miscounted;
  segment = whole.value_or(segment);
  return true;
}

void Walk::take_segment(const Segment& segment) {
  const Standard& standard = syntax_->standard();
  const Tag tag = segment.tag;
  const bool is_in_message = open_ && open_->kind == Kind::message;
  if (tag == standard.group.header) {
    close_unit(Kind::cut_message);
    check_header(segment);
    return envelopes_.open_group(values_of(segment));
  }
  if (tag == standard.group.trailer) {
    close_unit(Kind::unclosed_message);
    return envelopes_.close_group(values_of(segment));
  }
  if (tag == standard.interchange.trailer) {
    close_unit(Kind::unclosed_message);
    return envelopes_.close_interchange(values_of(segment));
  }
  if (tag == standard.message.header) {
    close_unit(Kind::unclosed_message);
    envelopes_.open_message();
    open_unit(Kind::message);
  } else if (!is_in_message && standard.is_service(tag) && segment.form != Form::miscounted) {
    close_unit(Kind::stray);
    return take_service(segment);
  } else if (!open_) {
    open_unit(Kind::stray);
  }
  stretch_.segments.push_back(segment);
  if (tag != standard.message.trailer) return;
  // A message that lost its header was counted by its sender all the same.
  if (!is_in_message) envelopes_.count_message();
  close_unit(Kind::message);
}

void Walk::take_service(const Segment& segment) {
  envelopes_.add_service(segment, {text().data(), *syntax_, scratch_});
  // From version 00704 on, X12 may name a release character.
  if (segment.tag != tag_of("ISX")) return;
  const std::size_t at = segment.begin + 3 + syntax_->dialect().element.size();
  if (at < segment.end && syntax_->role_of(text().data()[at]) == Role::text &&
      syntax_->role_at(text().data() + at + 1).first >= Role::element) {
    Dialect dialect = syntax_->dialect();
    dialect.release.assign(1, text().data()[at]);
    use(std::move(dialect));
  }
}

void Walk::end_inside_segment(Tag tag) {
  std::size_t end = text().size();
  while (is_padding(text().data()[end - 1])) --end;
  check_size(end);
  const Standard& standard = syntax_->standard();
  const Dialect& dialect = syntax_->dialect();
  // A last trailer often lacks its terminator, and its own checks show whether it is whole.
  if ((tag == standard.interchange.trailer || tag == standard.group.trailer ||
       tag == standard.message.trailer) &&
      (dialect.release.empty() || !text().view().substr(0, end).ends_with(dialect.release))) {
    text().set_size(end);
    text().append(dialect.terminator);
    std::fill_n(text().data() + text().size(), padding, '\0');
    return;
  }
  envelopes_.doubt(fmt::format("the file ends inside this segment, before its terminator {}",
                               shown(dialect.terminator)),
                   cut_cure);
  if (!open_) open_unit(Kind::stray);
  close_unit(Kind::cut_message);
  stretch_.units.back().end = narrow(end);
  position_ = text().size();
}

void Walk::finish() {
  if (open_ && open_->kind == Kind::message) {
    const Wrapper& message = syntax_->standard().message;
    const Values header = values_of(stretch_.segments[open_->first_segment]);
    envelopes_.doubt(
        fmt::format("the file ends before the {} of message {}", text_of(message.trailer),
                    shown(element_of(header, message.control_element))),
        cut_cure);
  }
  if (advice_) envelopes_.doubt("the file ends after UNA", cut_cure);
  close_unit(Kind::cut_message);
  envelopes_.abandon("the file ends", cut_cure);
  is_finished_ = true;
}

void Walk::use(Dialect dialect) {
  if (syntax_ && syntax_->dialect() == dialect) return;
  syntax_ = std::make_shared<const Syntax>(std::move(dialect), context_.options.kernel);
}

void Walk::open_unit(Kind kind) {
  open_ = Unit{.kind = kind,
               .begin = narrow(position_),
               .first_segment = narrow(stretch_.segments.size()),
               .number = number_};
}

void Walk::close_unit(Kind kind_if_message) {
  if (!open_) return;
  Unit unit = *std::exchange(open_, {});
  unit.segment_count = narrow(stretch_.segments.size()) - unit.first_segment;
  if (unit.segment_count > 0) unit.end = narrow(cutter().end_of(stretch_.segments.back()));
  if (unit.kind == Kind::message) {
    unit.kind = kind_if_message;
    if (stored_revision_ != envelopes_.revision()) {
      stored_revision_ = envelopes_.revision();
      stored_begin_ = narrow(stretch_.json.size());
      stretch_.json.append(envelopes_.json());
      stored_size_ = narrow(stretch_.json.size()) - stored_begin_;
    }
    unit.json_begin = stored_begin_;
    unit.json_size = stored_size_;
    if (stretch_.syntaxes.empty() || stretch_.syntaxes.back() != syntax_) {
      stretch_.syntaxes.push_back(syntax_);
    }
    unit.syntax = syntax_.get();
  }
  stretch_.units.push_back(unit);
}

void Walk::add_record(std::string_view record) {
  stretch_.units.push_back({.kind = Kind::record,
                            .begin = narrow(position_),
                            .json_begin = narrow(stretch_.json.size()),
                            .json_size = narrow(record.size())});
  stretch_.json.append(record);
}

void Walk::check_size(std::size_t end) {
  const std::size_t limit = std::min(context_.limits.max_record_bytes, max_unit_bytes - 1);
  if (end - (open_ ? open_->begin : position_) <= limit) return;
  if (open_) {
    position_ = open_->begin;
    number_ = open_->number;
  }
  throw FormatError(fmt::format(
      "the {} that starts here is longer than the limit of {} bytes; raise --memory, which raises "
      "the limit",
      open_ ? "message" : "segment", limit));
}

Values Walk::values_of(const Segment& segment) {
  return {text().data() + segment.begin, *syntax_, scratch_};
}

}  // namespace sluice::parse::edi
