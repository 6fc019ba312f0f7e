#include "parse/edi/cutter.h"

#include <bit>

#include "parse/edi/opening.h"
#include "parse/edi/values.h"

namespace sluice::parse::edi {

// The terminators that are not released, in order.
class Cutter::Terminators {
 public:
  Terminators(std::string_view text, const Syntax& syntax, std::size_t from)
      : text_(text),
        syntax_(syntax),
        release_(syntax.dialect().release),
        block_(from),
        marks_(syntax.mark_segment_stops(text.data() + from)) {}

  // The first at or after `begin`, where a segment starts; the text's size if there is none.
  [[gnu::always_inline]] std::size_t next(std::size_t begin) {
    while (true) {
      while (marks_ == 0) {
        block_ += marked_bytes;
        if (block_ >= text_.size()) return text_.size();
        marks_ = syntax_.mark_segment_stops(text_.data() + block_);
      }
      const std::size_t at = block_ + static_cast<std::size_t>(std::countr_zero(marks_));
      marks_ &= marks_ - 1;
      if (at >= text_.size()) return text_.size();
      if (at >= begin && syntax_.role_at(text_.data() + at).first == Role::terminator &&
          (release_.empty() || !is_released({text_.data() + begin, at - begin}))) {
        return at;
      }
    }
  }

 private:
  bool is_released(std::string_view before) const {
    bool released = false;
    while (!before.empty()) {
      if (syntax_.role_of(before.back()) == Role::wrap) {
        before.remove_suffix(1);
      } else if (before.back() == release_.back() && before.ends_with(release_)) {
        before.remove_suffix(release_.size());
        released = !released;
      } else {
        break;
      }
    }
    return released;
  }

  std::string_view text_;
  const Syntax& syntax_;
  std::string_view release_;
  std::size_t block_;
  std::uint64_t marks_;
};

std::size_t Cutter::start_from(std::size_t position) const {
  while (position < text_.size()) {
    const auto [role, size] = syntax_.role_at(text_.data() + position);
    if (role != Role::terminator && !is_padding(text_[position])) break;
    position += size;
  }
  return position;
}

Tag Cutter::tag_at(std::size_t begin) const {
  const char* const at = text_.data() + begin;
  const std::size_t size = 2 + static_cast<std::size_t>(syntax_.role_of(at[2]) == Role::text);
  if (syntax_.role_of(at[1]) != Role::text || syntax_.role_of(at[size]) < Role::component ||
      begin + size >= text_.size()) [[unlikely]] {
    return unusual_tag_at(begin);
  }
  return tag_of({at, 3}) & ((Tag{1} << 8 * size) - 1);
}

Tag Cutter::unusual_tag_at(std::size_t begin) const {
  std::string name;
  for (std::size_t at = begin; at < text_.size() && name.size() <= 3; ++at) {
    const Role role = syntax_.role_at(text_.data() + at).first;
    if (role >= Role::component) return tag_of(name);
    if (role != Role::wrap) name += text_[at];
  }
  // The next interchange may have other separators.
  const Tag opening = opening_tag(text_.substr(begin, opening_bytes));
  return syntax_.standard().is_plain(opening) ? 0 : opening;
}

std::optional<Segment> Cutter::segment_at(std::size_t begin, Tag tag) const {
  const std::size_t end = Terminators(text_, syntax_, begin).next(begin);
  if (end == text_.size()) return std::nullopt;
  return Segment{static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), tag,
                 Form::text};
}

std::size_t Cutter::end_of(const Segment& segment) const {
  if (segment.form == Form::binary) {
    if (segment.tag == package_tag) return segment.end;
    return Terminators(text_, syntax_, segment.end).next(segment.end) +
           syntax_.dialect().terminator.size();
  }
  return segment.end + syntax_.dialect().terminator.size();
}

[[gnu::flatten]] std::size_t Cutter::take_plain(std::size_t position,
                                                std::vector<Segment>& segments) const {
  const Standard& standard = syntax_.standard();
  const std::size_t terminator_bytes = syntax_.dialect().terminator.size();
  Terminators terminators(text_, syntax_, position);
  while (true) {
    const std::size_t begin = start_from(position);
    const std::size_t end = terminators.next(begin);
    if (end == text_.size()) return begin;
    const Tag tag = tag_at(begin);
    if (!standard.is_plain(tag)) return begin;
    segments.push_back(
        {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), tag, Form::text});
    position = end + terminator_bytes;
  }
}

std::optional<std::pair<std::size_t, std::uint64_t>> Cutter::data_of(const Segment& segment,
                                                                     PaddedBuffer& scratch) const {
  Values values(text_.data() + segment.begin, syntax_, scratch);
  std::optional<std::uint64_t> length;
  std::size_t begin = end_of(segment);
  if (segment.tag == package_tag) {
    length = number_in(element_of(values, 4, 1));
  } else {
    for (std::size_t index = 0; index <= elements_before_data(segment.tag); ++index) {
      const Value value = values.next(Role::element);
      if (value.end != Role::element) return std::nullopt;
      length = number_in(value.text);
    }
    begin = static_cast<std::size_t>(values.position() - text_.data());
  }
  if (!length) return std::nullopt;
  return std::pair{begin, *length};
}

std::optional<Segment> Cutter::with_data(Segment segment, std::size_t begin, std::uint64_t length,
                                         bool counts_characters) const {
  std::size_t end = begin;
  if (counts_characters) {
    for (; length > 0 && end < text_.size(); --length) {
      ++end;
      while (end < text_.size() && (text_[end] & 0xc0) == 0x80) ++end;
    }
  } else {
    end += length;
  }
  std::size_t after = end;
  while (after < text_.size() && syntax_.role_of(text_[after]) == Role::wrap) ++after;
  if (after + syntax_.dialect().terminator.size() > text_.size()) return std::nullopt;
  if (segment.tag == package_tag ||
      syntax_.role_at(text_.data() + after).first == Role::terminator) {
    segment.end = static_cast<std::uint32_t>(end);
    segment.form = Form::binary;
  } else {
    segment.form = Form::miscounted;
  }
  return segment;
}

}  // namespace sluice::parse::edi
