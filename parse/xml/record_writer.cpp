#include "parse/xml/record_writer.h"

#include <cstring>

#include "parse/json_text.h"

namespace sluice::parse::xml {
namespace {

char* put(char* out, std::string_view literal) {
  std::memcpy(out, literal.data(), literal.size());
  return out + literal.size();
}

// Every member is followed by a comma, which the last gives up.
char* close_object(char* out) {
  if (out[-1] == ',') --out;
  return put(out, "}");
}

bool is_wanted(Roles roles, bool is_within_included) {
  return (roles & role::excluded) == 0 && (is_within_included || (roles & role::included) != 0);
}

// `name` is not empty, and is followed by `padding`.
std::uint64_t hash_of(std::string_view name) {
  constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
  std::uint64_t hash = 0;
  std::uint64_t word = 0;
  for (; name.size() > sizeof word; name.remove_prefix(sizeof word)) {
    std::memcpy(&word, name.data(), sizeof word);
    hash = std::rotl((hash ^ word) * odd, 29);
  }
  std::memcpy(&word, name.data(), sizeof word);
  return (hash ^ (word & (~std::uint64_t{0} >> (64 - 8 * name.size())))) * odd;
}

std::size_t bucket_of(std::string_view name, std::size_t bucket_count) {
  return hash_of(name) >> (64 - std::countr_zero(bucket_count));
}

}  // namespace

RecordWriter::RecordWriter(const ReadOptions& options, const Steps& steps)
    : trims_(options.trim),
      all_arrays_(options.xml.all_arrays),
      has_paths_(!steps.empty()),
      includes_all_(options.xml.include.empty()),
      paths_(steps) {
  text_.reserve(0);
}

char* RecordWriter::write(Tokenizer& tokens, char* out) {
  tokens_ = &tokens;
  record_ = out;
  return write_object(tokens.read_start_tag(), {1, includes_all_, false}, out);
}

// Below the record, an element that has nothing but text comes out as a string.
char* RecordWriter::write_object(const Tag& tag, Scope scope, char* out) {
  Tokenizer& tokens = *tokens_;
  char* const begin = out;
  out = put(out, "{");
  if (!tag.attributes.empty()) out = write_attributes(tag, scope, out);

  const std::size_t first_member = members_.size();
  const std::size_t text_begin = text_.size();
  std::size_t segment_begin = text_begin;
  bool needs_arrays = false;
  bool has_children = false;
  for (bool is_open = !tag.is_empty; is_open;) {
    if (text_.size() == segment_begin && !scope.keeps_space) tokens.skip_indentation();
    const Token token = tokens.peek();
    if (token == Token::characters) {
      const Characters characters = tokens.read_characters();
      if (scope.is_included) append_decoded(text_, characters);
    } else if (token == Token::other) {
      tokens.skip_other();
    } else {
      if (text_.size() != segment_begin) {
        drop_if_blank(segment_begin, scope);
        segment_begin = text_.size();
      }
      is_open = token == Token::start_tag;
      if (is_open) {
        has_children = true;
        out = write_child(scope, first_member, needs_arrays, out);
      } else {
        tokens.read_end_tag(tag.name);
      }
    }
  }

  std::string_view text(text_.data() + text_begin, text_.size() - text_begin);
  text_.set_size(text_begin);
  if (trims_) text = trimmed(text);
  if (out == begin + 1 && !has_children && scope.depth > 1 && scope.is_included && !all_arrays_) {
    return write_string(text, begin);
  }
  // An element may itself be called _, though never #text.
  static const PaddedBuffer underscore("_");
  const bool is_under_underscore =
      all_arrays_ && !text.empty() &&
      find_member(underscore.view(), bucket_of(underscore.view(), bucket_count), first_member) ==
          none;
  if (needs_arrays) out = gather_arrays(first_member, out);
  for (; members_.size() > first_member; members_.pop_back()) {
    latest_[members_.back().bucket] = members_.back().shadowed;
  }
  if (!text.empty()) {
    out = write_string(text, is_under_underscore ? put(out, "\"_\":") : put(out, "\"#text\":"));
    out = put(out, ",");
  }
  return close_object(out);
}

char* RecordWriter::write_attributes(const Tag& tag, Scope& scope, char* out) {
  char* const begin = out;
  if (all_arrays_) out = put(out, "\"$\":{");
  for (const auto& [name, value] : tag.attributes) {
    if (name == "xml:space") scope.keeps_space = value.raw == "preserve";
    if (has_paths_) {
      const Roles roles = paths_.match_attribute(name);
      if (!is_wanted(roles, scope.is_included)) continue;
    }
    out = put(out, "\"@") - (all_arrays_ ? 1 : 0);
    out = put(copy_short(out, name), "\":");
    if (value.form == Characters::Form::plain && !trims_) {
      out = put(copy_short(put(out, "\""), value.raw), "\",");
      continue;
    }
    const std::size_t held = text_.size();
    append_decoded(text_, value);
    const std::string_view text = text_.view().substr(held);
    out = put(write_string(trims_ ? trimmed(text) : text, out), ",");
    text_.set_size(held);
  }
  if (!all_arrays_) return out;
  return out[-1] == '{' ? begin : put(close_object(out), ",");
}

inline char* RecordWriter::write_child(Scope scope, std::size_t siblings, bool& needs_arrays,
                                       char* out) {
  const Tag tag = tokens_->read_start_tag();
  if (++scope.depth > max_depth) Tokenizer::fail_too_deep(tag);
  char* const begin = out;
  out = put(copy_short(put(out, "\""), tag.name), "\":");
  bool is_list = all_arrays_;
  out = has_paths_ ? write_selected_value(tag, scope, is_list, out) : write_value(tag, scope, out);
  if (out == nullptr) return begin;

  const std::size_t bucket = bucket_of(tag.name, bucket_count);
  const auto index = static_cast<std::uint32_t>(members_.size());
  const std::uint32_t twin = find_member(tag.name, bucket, siblings);
  if (twin != none) members_[twin].next_repeat = index;
  needs_arrays = needs_arrays || is_list || twin != none;
  members_.push_back({static_cast<std::uint32_t>(begin - record_),
                      static_cast<std::uint32_t>(tag.name.size()), latest_[bucket], none,
                      static_cast<std::uint16_t>(bucket), twin != none, is_list});
  latest_[bucket] = index;
  return put(out, ",");
}

// Null if the element is left out.
char* RecordWriter::write_selected_value(const Tag& tag, Scope scope, bool& is_list, char* out) {
  const auto [reached, pending] = paths_.enter(tag);
  is_list = is_list || (reached & role::list) != 0;
  scope.is_included = scope.is_included || (reached & role::included) != 0;
  char* end = nullptr;
  if (!is_wanted(reached | (pending & role::included), scope.is_included)) {
    tokens_->skip_content(tag, scope.depth);
  } else {
    end = write_value(tag, scope, out);
    if (!scope.is_included && std::string_view(out, end) == "{}") end = nullptr;
  }
  paths_.leave();
  return end;
}

inline char* RecordWriter::write_value(const Tag& tag, Scope scope, char* out) {
  std::string_view text;
  if (!tag.attributes.empty() || all_arrays_ || !scope.is_included ||
      (!tag.is_empty && !tokens_->read_plain_content(tag.name, text))) {
    return write_object(tag, scope, out);
  }
  if (text.empty()) return put(out, "\"\"");
  if (trims_ || text.front() == ' ') {
    const std::string_view inner = trimmed(text);
    if (trims_ || (inner.empty() && !scope.keeps_space)) text = inner;
  }
  return put(copy_short(put(out, "\""), text), "\"");
}

char* RecordWriter::write_string(std::string_view text, char* out) {
  return put(write_escaped(put(out, "\""), text), "\"");
}

void RecordWriter::drop_if_blank(std::size_t text_begin, Scope scope) {
  if (!scope.keeps_space && trimmed(text_.view().substr(text_begin)).empty()) {
    text_.set_size(text_begin);
  }
}

inline std::uint32_t RecordWriter::find_member(std::string_view name, std::size_t bucket,
                                               std::size_t first) const {
  for (std::uint32_t index = latest_[bucket]; index >= first; index = members_[index].shadowed) {
    const Member& member = members_[index];
    if (member.name_size == name.size() &&
        same_bytes(record_ + member.begin + 1, name.data(), name.size())) {
      return index;
    }
  }
  return none;
}

char* RecordWriter::gather_arrays(std::size_t first, char* end) {
  // Members before the first array stay where they are.
  while (members_[first].next_repeat == none && !members_[first].is_list) ++first;
  const std::uint32_t origin = members_[first].begin;
  char* out = record_ + origin;
  unordered_.set_size(0);
  unordered_.append({out, end});
  const auto text_of = [&](std::size_t index) {
    const std::size_t stop =
        index + 1 < members_.size() ? members_[index + 1].begin - origin : unordered_.size();
    return std::string_view(unordered_.data() + (members_[index].begin - origin),
                            unordered_.data() + stop);
  };
  for (std::size_t index = first; index < members_.size(); ++index) {
    const Member& member = members_[index];
    if (member.is_repeat) continue;
    if (member.next_repeat == none && !member.is_list) {
      out = copy_short(out, text_of(index));
      continue;
    }
    const std::size_t key_size = member.name_size + 3;
    out = put(copy_short(out, text_of(index).substr(0, key_size)), "[");
    for (std::size_t item = index; item != none; item = members_[item].next_repeat) {
      out = copy_short(out, text_of(item).substr(key_size));
    }
    out = put(out - 1, "],");
  }
  return out;
}

}  // namespace sluice::parse::xml
