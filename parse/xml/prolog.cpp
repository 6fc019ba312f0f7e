#include "parse/xml/prolog.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <boost/algorithm/string/predicate.hpp>

#include "parse/xml/slice.h"

namespace sluice::parse::xml {
namespace {

constexpr std::size_t max_declaration_bytes = 4096;

bool is_version(std::string_view value) {
  return value.size() > 2 && value.starts_with("1.") &&
         value.find_first_not_of("0123456789", 2) == std::string_view::npos;
}

bool is_encoding_name(std::string_view value) {
  return !value.empty() &&
         std::ranges::all_of(value, [](char byte) { return ascii_in_name(byte) != InName::never; });
}

}  // namespace

bool is_declaration(const char* at) {
  return starts_with(at, "<?xml") && (is_space(at[5]) || at[5] == '?');
}

std::string read_declared_encoding(Tokenizer& tokens) {
  const char* const start = tokens.at();
  auto rest = tokens.read_declaration().attributes;
  const auto take = [&](std::string_view name) -> std::optional<std::string_view> {
    if (rest.empty() || rest.front().name != name) return std::nullopt;
    return std::exchange(rest, rest.subspan(1)).front().value.raw;
  };
  const std::string_view version = take("version").value_or("");
  const std::string_view encoding = take("encoding").value_or("UTF-8");
  const std::string_view standalone = take("standalone").value_or("no");
  if (!is_version(version) || !is_encoding_name(encoding) ||
      (standalone != "yes" && standalone != "no") || !rest.empty()) {
    throw Malformed{start, "the XML declaration is malformed",
                    R"(write it as <?xml version="1.0" encoding="UTF-8"?>)"};
  }
  // It was legible as ASCII, so this is untrue. .NET writes it of any text held in a string.
  const bool is_wide = boost::algorithm::istarts_with(encoding, "UTF-16");
  return std::string(is_wide || boost::algorithm::iequals(encoding, "UTF-8") ? "UTF-8" : encoding);
}

Text decode_as_declared(Text text) {
  if (!text.encoding.empty()) return text;
  Slice start;
  start.text.append(text.input->need(max_declaration_bytes).substr(0, max_declaration_bytes));
  start.end_at(start.text.size());
  Tokenizer tokens;
  tokens.reset(start.text.view());
  tokens.seek(past_spaces(tokens.at()));
  try {
    if (is_declaration(tokens.at())) text.encoding = read_declared_encoding(tokens);
  } catch (const Malformed&) {
    // The walk will meet the same fault, and say where it is.
    return text;
  }
  if (!text.encoding.empty()) text.input = decode_text(std::move(text.input), text.encoding);
  return text;
}

DoctypeHead find_doctype_head(const char* at) {
  const char* const start = at;
  for (char quote = 0; *at != '\0' && (quote != 0 || (*at != '[' && *at != '>')); ++at) {
    if (*at == quote) {
      quote = 0;
    } else if (quote == 0 && (*at == '"' || *at == '\'')) {
      quote = *at;
    }
  }
  if (*at == '[') at = past_spaces(at + 1);
  if (*at == ']') at = past_spaces(at + 1);
  if (*at == '\0') throw Malformed{at, "the DOCTYPE is not closed"};
  return {{start, at + 1}, *at != '>'};
}

}  // namespace sluice::parse::xml
