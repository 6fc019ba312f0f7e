// Checks each message against its trailer and its definition, and writes its record.
#include "parse/edi/stretch.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/edi/arrangement.h"
#include "parse/edi/envelopes.h"
#include "parse/json_text.h"

namespace sluice::parse::edi {
namespace {

class Messages final : public Piece {
 public:
  Messages(Stretch stretch, const Options& options)
      : stretch_(std::move(stretch)), options_(options), counted_line_(stretch_.first_line) {}

  bool read(Batch& batch) override {
    try {
      for (; next_ < stretch_.units.size(); ++next_) {
        if (!batch.has_room(0)) return false;
        read_unit(stretch_.units[next_], batch);
      }
    } catch (const JsonOut::Full&) {
      return false;
    }
    return true;
  }

  std::size_t footprint() const override {
    return stretch_.text.size() + stretch_.segments.size() * sizeof(Segment);
  }

  std::uint64_t line() const override {
    return line_at(next_ < stretch_.units.size() ? stretch_.units[next_].begin : counted_);
  }

 private:
  std::uint64_t line_at(std::size_t offset) const {
    const std::string_view text = stretch_.text.view();
    return offset < counted_
               ? stretch_.first_line + count_line_breaks(text.substr(0, offset))
               : counted_line_ + count_line_breaks(text.substr(counted_, offset - counted_));
  }

  std::span<const Segment> segments_of(const Unit& unit) const {
    return std::span(stretch_.segments).subspan(unit.first_segment, unit.segment_count);
  }

  std::string_view json_of(const Unit& unit) const {
    return stretch_.json.view().substr(unit.json_begin, unit.json_size);
  }

  std::uint64_t count_lines_to(std::size_t offset) {
    counted_line_ = line_at(offset);
    counted_ = offset;
    return counted_line_;
  }

  void read_unit(const Unit& unit, Batch& batch) {
    char* const record = batch.text_tail();
    JsonOut out(record, batch.text_room());
    std::optional<Fault> fault;
    if (unit.kind == Unit::Kind::record) {
      out.padded(json_of(unit));
    } else if (unit.kind == Unit::Kind::stray) {
      fault = {0,
               "this stands outside any message, perhaps because a header is missing; ask the "
               "sender to correct it"};
    } else {
      fault = write_message(unit, out);
    }
    if (!fault) {
      if (batch.tracks_origins()) batch.set_line(count_lines_to(unit.begin));
      return batch.commit_record(static_cast<std::size_t>(out.position() - record));
    }

    const std::size_t offset =
        fault->segment == 0 ? unit.begin : segments_of(unit)[fault->segment].begin;
    batch.reject_at(count_lines_to(offset),
                    fmt::format("segment {}: {}", unit.number + fault->segment, fault->cause),
                    stretch_.text.view().substr(unit.begin, unit.end - unit.begin));
  }

  std::optional<Fault> write_message(const Unit& unit, JsonOut& out) {
    const std::span<const Segment> segments = segments_of(unit);
    const Standard& standard = unit.syntax->standard();
    const SegmentWriter writer(stretch_.text.data(), *unit.syntax, scratch_);
    const Values header = writer.values(segments.front());
    const std::string type = element_of(header, standard.type_element, &standard == &x12 ? 0 : 1);
    const std::string control = element_of(header, standard.message.control_element);
    if (auto fault = framing_fault(unit, writer, control)) return fault;

    const Definition* const definition = definition_of(standard, type);
    if (definition != nullptr) {
      if (auto fault = arrangement_.arrange(*definition, segments, writer)) return fault;
    }

    const char* const record = out.position();
    out.literal(R"({"type":")");
    out.literal(type);
    out.literal(R"(","control":")");
    out.literal(control);
    out.literal(R"(",)");
    if (unit.kind == Unit::Kind::unclosed_message) out.literal(R"("missing_trailer":true,)");
    out.padded(json_of(unit));
    if (definition != nullptr) {
      out.literal(R"("message":)");
      arrangement_.write(out);
    } else {
      out.literal(R"("segments":[)");
      writer.write_plain(segments, out);
      out.close("]");
    }
    out.close("}\n");

    // Not the input, in which a separator may be any byte and a line may end inside a character.
    if (is_utf8({record, out.position()})) return std::nullopt;
    const auto bad = std::ranges::find_if_not(segments, [&](const Segment& segment) {
      return segment.form == Form::binary || has_valid_text(writer.values(segment));
    });
    return Fault{bad == segments.end() ? 0 : static_cast<std::size_t>(bad - segments.begin()),
                 std::string(encoding_cause)};
  }

  static bool has_valid_text(Values values) {
    while (true) {
      const Value value = values.next();
      if (!is_utf8(value.text)) return false;
      if (value.end == Role::terminator) return true;
    }
  }

  std::optional<Fault> framing_fault(const Unit& unit, const SegmentWriter& writer,
                                     std::string_view control) const {
    const std::span<const Segment> segments = segments_of(unit);
    const Wrapper& message = unit.syntax->standard().message;
    const std::size_t last = segments.size() - 1;
    if (unit.kind == Unit::Kind::cut_message) {
      return Fault{last, fmt::format("message {} is cut off here, before its {}; ask for it again",
                                     shown(control), text_of(message.trailer))};
    }
    if (const auto bad = std::ranges::find_if(
            segments, [](const Segment& segment) { return segment.form == Form::miscounted; });
        bad != segments.end()) {
      return Fault{static_cast<std::size_t>(bad - segments.begin()),
                   fmt::format("the data of {} is not as long as it says; ask for the file again, "
                               "sent as binary",
                               text_of(bad->tag))};
    }
    if (options_.lenient) return std::nullopt;
    for (std::size_t index = 0; index < segments.size(); ++index) {
      if (const Tag tag = segments[index].tag; tag != 0 && (tag & 0x808080) == 0) continue;
      const std::string tag = element_of(writer.values(segments[index]), 0);
      if (!tag.empty() && std::ranges::all_of(tag, is_letter_or_digit)) continue;
      return Fault{index, fmt::format("{} is not a tag, so a separator may be missing or be used "
                                      "in text; {}",
                                      shown(tag), lenient_cure)};
    }
    const std::optional<std::string> cause =
        unit.kind == Unit::Kind::unclosed_message
            ? fmt::format("message {} ends here without its {}", shown(control),
                          text_of(message.trailer))
            : trailer_fault(message, writer.values(segments.back()), control, segments.size(),
                            "segments");
    if (!cause) return std::nullopt;
    return Fault{last, fmt::format("{}; {}", *cause, lenient_cure)};
  }

  const Definition* definition_of(const Standard& standard, std::string_view type) const {
    for (const auto& definition : options_.definitions) {
      if (definition->standard == &standard && definition->type == type) return definition.get();
    }
    return nullptr;
  }

  Stretch stretch_;
  const Options& options_;
  std::size_t next_ = 0;
  PaddedBuffer scratch_;
  Arrangement arrangement_;
  // Lines are counted only when one is asked for, from the last offset that was.
  std::size_t counted_ = 0;
  std::uint64_t counted_line_;
};

}  // namespace

std::unique_ptr<Piece> make_piece(Stretch stretch, const Options& options) {
  return std::make_unique<Messages>(std::move(stretch), options);
}

}  // namespace sluice::parse::edi
