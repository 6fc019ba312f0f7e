#pragma once

#include <memory>
#include <optional>
#include <string>

#include "parse/edi/envelopes.h"
#include "parse/edi/stretch.h"
#include "parse/read_options.h"

namespace sluice::parse::edi {

// Goes through a file segment by segment, following its envelopes and marking off its messages.
class Walk {
 public:
  // `encoding` is that of Text.
  Walk(const Standard& expected, const std::string& encoding, const ReadContext& context);

  // The caller appends to it, and keeps `padding` zeros after it.
  PaddedBuffer& text() { return stretch_.text; }

  enum class Stop { starved, full, finished };

  // Goes on until the text runs out, or the stretch holds `json_bytes` of its own JSON. Throws
  // FormatError, after which the units found so far can still be taken.
  Stop advance(bool is_whole_file, std::size_t json_bytes);

  // Gives up the text that is done with, and keeps the rest with `room` for more.
  Stretch take(std::size_t room);

  std::size_t retained_bytes() const;
  const std::optional<Dialect>& first_dialect() const { return first_dialect_; }

 private:
  // These return false if they need more text, and then have changed nothing that matters.
  bool step_outside();
  bool step_inside();
  bool open_interchange(Tag tag);
  bool pass_foreign_text();
  bool extend_over_data(Segment& segment);

  std::optional<std::string_view> opening_text() const;
  void take_segment(const Segment& segment);
  void take_service(const Segment& segment);
  void end_inside_segment(Tag tag);
  void finish();

  void use(Dialect dialect);
  void open_unit(Unit::Kind kind);
  void close_unit(Unit::Kind kind_if_message);
  void add_record(std::string_view record);
  void check_size(std::size_t end);
  Cutter cutter() const { return {stretch_.text.view(), *syntax_}; }
  Values values_of(const Segment& segment);

  const Standard& expected_;
  const ReadContext& context_;
  bool is_declared_;  // The encoding, outside the file's own headers.
  bool is_decoded_;
  Envelopes envelopes_;
  std::shared_ptr<const Syntax> syntax_;
  std::optional<Dialect> first_dialect_;
  std::optional<Una> advice_;  // Until its UNB has come.
  PaddedBuffer scratch_;

  Stretch stretch_;
  bool is_whole_file_ = false;
  bool is_finished_ = false;
  std::size_t position_ = 0;
  std::uint64_t number_ = 1;  // Of the segment at `position_`.
  std::optional<Unit> open_;
  // The envelopes that were last put in the stretch's JSON.
  std::optional<std::uint64_t> stored_revision_;
  std::uint32_t stored_begin_ = 0;
  std::uint32_t stored_size_ = 0;
};

}  // namespace sluice::parse::edi
