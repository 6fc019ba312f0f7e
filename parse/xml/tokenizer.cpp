#include "parse/xml/tokenizer.h"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

namespace sluice::parse::xml {
namespace {

using Form = Characters::Form;

constexpr std::size_t max_attributes = 10'000;

// Where `terminator` next starts. The characters before it are checked.
const char* find_checked(const char* at, std::string_view terminator) {
  const auto first = static_cast<unsigned char>(terminator.front());
  while (true) {
    const InlineBytes bytes = load_inline(at);
    const std::size_t run = unmarked_prefix((bytes + 0x80 < 0xa0) | (bytes == first));
    at += run;
    if (run == sizeof bytes) continue;
    if (starts_with(at, terminator)) return at;
    read_character(at);
  }
}

// Past the equals sign of an attribute, at its opening quote.
const char* find_quote(std::string_view name) {
  const char* at = past_spaces(name.data() + name.size());
  if (*at == '=') {
    at = past_spaces(at + 1);
    if (*at == '"' || *at == '\'') return at;
  }
  throw Malformed{at, fmt::format("the attribute {} has no value in quotes", name),
                  "write name=\"value\", with &quot; for a quote inside it"};
}

}  // namespace

const Characters* Tag::find(std::string_view attribute) const {
  for (const auto& [written, value] : attributes) {
    if (local_name(written) == attribute && !written.starts_with("xmlns:")) return &value;
  }
  return nullptr;
}

Characters Tokenizer::read_characters() {
  if (*at_ != '<') return read_until(at_, '<', Form::text);
  constexpr std::string_view opening = "<![CDATA[";
  if (!starts_with(at_, opening)) throw Malformed{at_, "<![ is not followed by CDATA["};
  const std::string_view raw(at_ + opening.size(), find_checked(at_ + opening.size(), "]]>"));
  at_ = raw.data() + raw.size() + 3;
  return {raw, Form::cdata};
}

void Tokenizer::skip_other() {
  if (at_[1] == '!') {
    if (!starts_with(at_, "<!--")) {
      throw Malformed{at_, starts_with(at_, "<!DOCTYPE")
                               ? "a DOCTYPE may stand only once, before the root element"
                               : "<! starts neither a comment, CDATA nor a DOCTYPE"};
    }
    const char* const end = find_checked(at_ + 4, "--");
    if (end[2] != '>') throw Malformed{end, "a comment holds --"};
    at_ = end + 3;
    return;
  }
  const char* const at = past_name(at_ + 2);
  if (boost::algorithm::iequals(std::string_view(at_ + 2, at), "xml")) {
    throw Malformed{at_, "an XML declaration may only start a document, and in lower case",
                    "check that what comes before it is complete"};
  }
  if (!is_space(*at) && !starts_with(at, "?>")) {
    throw Malformed{at, "the name of a processing instruction is not followed by a space"};
  }
  at_ = find_checked(at, "?>") + 2;
}

Tag Tokenizer::read_declaration() {
  const char* at = past_name(at_ + 2);
  const std::string_view name(at_ + 2, at);
  const std::size_t count = read_attributes(at);
  if (!starts_with(at, "?>")) throw Malformed{at, "the XML declaration does not end with ?>"};
  at_ = at + 2;
  return {name, {attributes_.data(), count}, true};
}

void Tokenizer::skip_content(const Tag& tag, std::size_t depth) {
  if (tag.is_empty) return;
  skipped_.assign(1, tag.name);
  while (!skipped_.empty()) {
    switch (peek()) {
      case Token::start_tag: {
        const Tag child = read_start_tag();
        if (depth + skipped_.size() > max_depth) fail_too_deep(child);
        if (!child.is_empty) skipped_.push_back(child.name);
        break;
      }
      case Token::end_tag:
        read_end_tag(skipped_.back());
        skipped_.pop_back();
        break;
      case Token::characters:
        read_characters();
        break;
      case Token::other:
        skip_other();
    }
  }
}

void Tokenizer::fail_too_deep(const Tag& tag) {
  throw Malformed{tag.name.data() - 1,
                  fmt::format("elements are nested more than {} deep", max_depth),
                  "check that each is closed"};
}

const char* Tokenizer::past_unusual_name(const char* at) {
  const char* next = at;
  if (in_name(read_character(next)) == InName::anywhere) return past_name_characters(next);
  if (at[-1] == '<') throw Malformed{at, "a < is not followed by a name", "in text, write &lt;"};
  throw Malformed{at, fmt::format("a name cannot start with '{}'",
                                  is_space(*at) ? " " : std::string_view(at, next))};
}

Characters Tokenizer::read_until(const char*& at, char stop, Form form) {
  const char* const begin = at;
  const char* next = at;
  bool is_plain = true;
  while (true) {
    if (stop != '\'') next = past_plain(next);
    if (*next == stop) break;
    if (*next == '&') {
      read_reference(next);
      is_plain = false;
    } else if ((*next & 0x80) != 0) {
      while ((*next & 0x80) != 0) read_character(next);
    } else if (*next == '<') {
      throw Malformed{next, "an attribute's value holds a <", "close its quote, or write &lt;"};
    } else if (form == Form::text && starts_with(next, "]]>")) {
      throw Malformed{next, "]]> stands outside a CDATA section", "write ]]&gt;"};
    } else {
      const char32_t code = read_character(next);
      is_plain = is_plain && code >= ' ' && code != '"' && code != '\\';
    }
  }
  at = next;
  return {{begin, next}, is_plain ? Form::plain : form};
}

void Tokenizer::fail_in_tag(const char* at, std::string_view name) {
  throw Malformed{at, fmt::format("the tag <{}> should end here, or go on after a space", name),
                  "check its quotes and its closing >"};
}

std::size_t Tokenizer::read_attributes(const char*& position) {
  const char* at = position;
  std::size_t count = 0;
  // A bit for each name, so that names are compared only if two share one.
  std::uint64_t seen = 0;
  std::uint64_t repeated = 0;
  while (is_space(*at)) {
    at = past_spaces(at + 1);
    if (*at == '>' || *at == '/' || *at == '?') break;
    const std::string_view name(at, past_name(at));
    at += name.size();
    at = at[0] == '=' && at[1] == '"' ? at + 2 : find_quote(name) + 1;

    if (count == attributes_.size()) [[unlikely]] {
      if (count == max_attributes) {
        throw Malformed{at, fmt::format("a tag has more than {} attributes", max_attributes)};
      }
      attributes_.emplace_back();
    }
    Attribute& attribute = attributes_[count++];
    attribute.name = name;
    const char* const end = past_plain(at);
    if (*end == '"' && at[-1] == '"') [[likely]] {
      attribute.value = {{at, end}};
      at = end + 1;
    } else {
      const char* next = at;
      attribute.value = read_until(next, at[-1], Form::attribute);
      at = next + 1;
    }
    const std::uint64_t bit = std::uint64_t{1}
                              << ((name.front() * 2 + name.back() + name.size() * 7) & 63);
    repeated |= seen & bit;
    seen |= bit;
  }
  if (repeated != 0 && *at != '\0') check_distinct(count);
  position = at;
  return count;
}

void Tokenizer::check_distinct(std::size_t count) const {
  const auto fail = [](std::string_view name) {
    throw Malformed{name.data(), fmt::format("the attribute {} is given twice", name)};
  };
  constexpr std::size_t max_compared_in_pairs = 32;
  if (count <= max_compared_in_pairs) {
    for (std::size_t index = 1; index < count; ++index) {
      const std::string_view name = attributes_[index].name;
      for (const Attribute& earlier : std::span(attributes_).first(index)) {
        if (earlier.name.size() == name.size() &&
            same_bytes(earlier.name.data(), name.data(), name.size())) {
          fail(name);
        }
      }
    }
    return;
  }
  std::vector<std::string_view> names(count);
  for (std::size_t index = 0; index < count; ++index) names[index] = attributes_[index].name;
  std::ranges::stable_sort(names);
  if (const auto twin = std::ranges::adjacent_find(names); twin != names.end()) fail(twin[1]);
}

void Tokenizer::read_unusual_end_tag(std::string_view name) {
  const std::string_view written(at_ + 2, past_name(at_ + 2));
  const char* const at = past_spaces(written.data() + written.size());
  if (*at != '>') throw Malformed{at, fmt::format("the end tag </{}> has no closing >", written)};
  if (written != name) {
    throw Malformed{at_, fmt::format("</{}> stands where <{}> is still open", written, name),
                    fmt::format("close <{}> first, or correct the name", name)};
  }
  at_ = at + 1;
}

}  // namespace sluice::parse::xml
