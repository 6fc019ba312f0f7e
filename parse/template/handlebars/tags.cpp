#include "parse/template/handlebars/tags.h"

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/handlebars/expression_reader.h"
#include "parse/template/letters.h"

namespace sluice::parse::templates {
namespace {

using Kind = Tag::Kind;
constexpr std::size_t npos = std::string_view::npos;

// Each of these three starts at or inside a tag, and returns the offset after it.

std::size_t read_comment(std::string_view source, std::size_t at, Tag& tag) {
  tag.kind = Kind::comment;
  const bool is_long = source.substr(at).starts_with("--");
  for (std::size_t end = at; (end = source.find("}}", end)) != npos; ++end) {
    tag.strips_after = source[end - 1] == '~';
    if (!is_long || source.substr(0, end - (tag.strips_after ? 1 : 0)).ends_with("--")) {
      return end + 2;
    }
  }
  throw Fault(fmt::format("this comment is never closed; add {}}}}}", is_long ? "--" : ""),
              tag.offset);
}

std::size_t read_raw_block(std::string_view source, std::size_t at, std::string& text) {
  constexpr std::string_view opening = "{{{{raw}}}}";
  constexpr std::string_view closing = "{{{{/raw}}}}";
  const std::size_t end = source.find(closing, at);
  if (!source.substr(at).starts_with(opening) || end == npos) {
    throw Fault(fmt::format("a raw block is written {}...{}", opening, closing), at);
  }
  text = source.substr(at + opening.size(), end - at - opening.size());
  return end + closing.size();
}

std::size_t read_tag(std::string_view source, Tag& tag) {
  ExpressionReader reader(source, tag.offset + 2);
  tag.strips_before = reader.take("~");
  if (reader.take("!")) return read_comment(source, reader.at(), tag);
  if (reader.is_at(">") || reader.is_at("#>") || reader.is_at("=")) {
    throw Fault("partials and changes of delimiter are not supported; for plain braces write \\{{",
                tag.offset);
  }
  const bool is_triple = reader.take("{");
  if (is_triple || reader.take("&")) {
    tag.kind = Kind::raw_value;
  } else if (reader.take("#")) {
    tag.kind = Kind::open;
  } else if (reader.take("^")) {
    tag.kind = Kind::open_inverted;
  } else if (reader.take("/")) {
    tag.kind = Kind::close;
  } else {
    reader.skip_spaces();
    tag.kind = reader.take_word("else") ? Kind::otherwise : Kind::value;
  }
  reader.skip_spaces();
  const bool may_be_bare = tag.kind == Kind::otherwise || tag.kind == Kind::open_inverted;
  if (may_be_bare && (reader.is_at("}") || reader.is_at("~"))) {
    tag.kind = Kind::otherwise;
  } else {
    tag.expression = reader.content();
    if (may_be_bare || tag.kind == Kind::open) tag.names = reader.block_names();
    reader.skip_spaces();
  }
  if (is_triple && !reader.take("}")) reader.expected("}}}");
  tag.strips_after = reader.take("~");
  if (!reader.take("}}")) reader.expected(is_triple ? "}}}" : "}}");
  return reader.at();
}

std::vector<Tag> cut(std::string_view source) {
  std::vector<Tag> tags(1);
  std::size_t at = 0;
  for (std::size_t open = 0; (open = source.find("{{", at)) != npos;) {
    Tag& tag = tags.back();
    const std::string_view text = source.substr(at, open - at);
    tag.before += text.substr(0, text.size() - (text.ends_with('\\') ? 1 : 0));
    if (text.ends_with('\\') && !text.ends_with("\\\\")) {
      at = std::min(source.find_first_not_of('{', open), source.size());
      tag.before += source.substr(open, at - open);
      continue;
    }
    tag.offset = open;
    if (source.substr(open).starts_with("{{{{")) {
      // Two comments around it give a raw block the rule of standalone lines.
      tag.kind = Kind::comment;
      tags.emplace_back().kind = Kind::comment;
      at = read_raw_block(source, open, tags.back().before);
    } else {
      at = read_tag(source, tag);
    }
    tags.emplace_back();
  }
  tags.back().before += source.substr(at);
  return tags;
}

// What is kept of the text before a tag.
struct Span {
  std::size_t begin = 0;
  std::size_t end = npos;
};

void drop_white_space(std::vector<Tag>& tags) {
  std::vector<Span> spans(tags.size());
  for (std::size_t index = 0; index + 1 < tags.size(); ++index) {
    const Tag& tag = tags[index];
    const std::string& before = tag.before;
    const std::string& after = tags[index + 1].before;
    const std::size_t last = before.find_last_not_of(" \t");
    const std::size_t next = after.find_first_not_of(" \t\r");
    const bool starts_line = last == npos ? index == 0 : before[last] == '\n';
    const bool ends_line = next == npos ? index + 2 == tags.size() : after[next] == '\n';
    if (tag.kind >= Kind::comment && starts_line && ends_line) {
      spans[index].end = last + 1;
      spans[index + 1].begin = next == npos ? npos : next + 1;
    }
    if (tag.strips_before) spans[index].end = before.find_last_not_of(white_space) + 1;
    if (tag.strips_after) spans[index + 1].begin = after.find_first_not_of(white_space);
  }
  for (std::size_t index = 0; index < tags.size(); ++index) {
    std::string& text = tags[index].before;
    text.resize(std::min(text.size(), spans[index].end));
    text.erase(0, spans[index].begin);
  }
}

}  // namespace

std::vector<Tag> tags_of(std::string_view source) {
  std::vector<Tag> tags = cut(source);
  drop_white_space(tags);
  return tags;
}

}  // namespace sluice::parse::templates
