#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "parse/simd/inline_bytes.h"
#include "parse/xml/characters.h"

namespace sluice::parse::xml {

// Of elements, within a record and around it. Either may take two levels of JSON.
inline constexpr std::size_t max_depth = 500;

// A fault may be due to where the text stops only if it is this near to the end.
inline constexpr std::size_t max_lookahead_bytes = 48;

struct Attribute {
  std::string_view name;
  Characters value;
};

struct Tag {
  std::string_view name;
  std::span<const Attribute> attributes;  // They last until the next start tag is read.
  bool is_empty = false;

  // By local name. Null if there is none.
  const Characters* find(std::string_view attribute) const;
};

enum class Token { start_tag, end_tag, characters, other };

// Both must be followed by `padding`.
inline bool same_bytes(const char* left, const char* right, std::size_t size) {
  if (size > sizeof(InlineBytes)) return std::memcmp(left, right, size) == 0;
  return unmarked_prefix(load_inline(left) != load_inline(right)) >= size;
}

// Reads and checks the content of elements, without copying it. The caller looks at what comes
// next and has it read. Every call throws Malformed, as does running into the end of the text.
class Tokenizer {
 public:
  // `text` must be followed by a NUL, which XML never holds and so stops every scan, and `padding`.
  void reset(std::string_view text) {
    at_ = text.data();
    end_ = at_ + text.size();
  }

  const char* at() const { return at_; }
  void seek(const char* at) { at_ = at; }

  Token peek() const {
    if (at_[0] != '<') return Token::characters;
    if (at_[1] == '/') return Token::end_tag;
    if (at_[1] == '!') return at_[2] == '[' ? Token::characters : Token::other;
    return at_[1] == '?' ? Token::other : Token::start_tag;
  }

  Tag read_start_tag() {
    const char* at = past_name(at_ + 1);
    const std::string_view name(at_ + 1, at);
    const std::size_t count = *at == '>' ? 0 : read_attributes(at);
    const bool is_empty = *at == '/';
    if (at[is_empty ? 1 : 0] != '>') [[unlikely]] {
      fail_in_tag(at, name);
    }
    at_ = at + (is_empty ? 2 : 1);
    return {name, {attributes_.data(), count}, is_empty};
  }

  // `name` is that of the open element, and must be followed by `padding`.
  void read_end_tag(std::string_view name) {
    if (is_bare_end_tag(at_, name)) [[likely]] {
      at_ += name.size() + 3;
    } else {
      read_unusual_end_tag(name);
    }
  }

  // Text up to the next markup, or a CDATA section.
  Characters read_characters();

  // A comment or a processing instruction.
  void skip_other();

  // The pseudo-attributes of <?xml ... ?>.
  Tag read_declaration();

  // Passes over white space that reaches up to a tag.
  void skip_indentation() {
    if (*at_ == '<') return;
    const char* const at = past_spaces(at_);
    if (at[0] == '<' && at[1] != '!' && at[1] != '?') at_ = at;
  }

  // The short way through an element that holds only plain text: reads that and the end tag.
  // Otherwise reads nothing.
  bool read_plain_content(std::string_view name, std::string_view& text) {
    const char* const end = past_plain(at_);
    if (end[0] != '<' || end[1] != '/' || !is_bare_end_tag(end, name)) return false;
    text = {at_, end};
    at_ = end + name.size() + 3;
    return true;
  }

  // Checks and passes over the rest of the element that `tag` has opened, at `depth`.
  void skip_content(const Tag& tag, std::size_t depth = 1);

  [[noreturn]] static void fail_too_deep(const Tag& tag);

 private:
  // Stops at whatever may end a value, or keep it from being plain.
  static const char* past_plain(const char* at) {
    while (true) {
      const InlineBytes bytes = load_inline(at);
      // One comparison finds what is outside printable ASCII, and another both \ and ].
      const std::size_t run = unmarked_prefix((bytes + 0x80 < 0xa0) | ((bytes | 1) == ']') |
                                              (bytes == '<') | (bytes == '&') | (bytes == '"'));
      at += run;
      if (run < sizeof bytes) return at;
    }
  }

  static const char* past_name(const char* at) {
    if (ascii_in_name(*at) != InName::anywhere) [[unlikely]] {
      return past_unusual_name(at);
    }
    do {
      ++at;
    } while (ascii_in_name(*at) != InName::never);
    return (*at & 0x80) == 0 ? at : past_name_characters(at);
  }

  bool is_bare_end_tag(const char* at, std::string_view name) const {
    return name.size() + 2 < static_cast<std::size_t>(end_ - at) && at[name.size() + 2] == '>' &&
           same_bytes(at + 2, name.data(), name.size());
  }

  static const char* past_unusual_name(const char* at);
  static Characters read_until(const char*& at, char stop, Characters::Form form);
  [[noreturn]] static void fail_in_tag(const char* at, std::string_view name);
  std::size_t read_attributes(const char*& position);
  void check_distinct(std::size_t count) const;
  void read_unusual_end_tag(std::string_view name);

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  std::vector<Attribute> attributes_;
  std::vector<std::string_view> skipped_;
};

}  // namespace sluice::parse::xml
