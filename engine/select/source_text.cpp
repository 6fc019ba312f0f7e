#include "engine/select/source_text.h"

#include <algorithm>
#include <filesystem>

#include <boost/algorithm/string/predicate.hpp>

#include "engine/select/glob.h"
#include "engine/select/source.h"
#include "engine/templating.h"
#include "io/azure/location.h"

namespace sluice::engine {
namespace {

using parse::templates::RunFacts;
using parse::templates::ValueSpan;

constexpr auto npos = std::string_view::npos;

bool is_percent_encoded(std::string_view url) {
  return boost::algorithm::istarts_with(url, "http");
}

// Past the slash that follows the container, whose place depends on the URL's form.
std::size_t path_start(const std::string& url) {
  for (std::size_t slash = url.find("://") + 2;;) {
    slash = url.find('/', slash + 1);
    try {
      io::azure::parse_location(url.substr(0, slash));
      return slash == npos ? url.size() : slash + 1;
    } catch (const io::UsageError&) {
      if (slash == npos) throw;
    }
  }
}

[[noreturn]] void refuse_value(std::string_view value, std::string_view fault) {
  throw io::UsageError(
      io::redact(fmt::format("the source: a template gives '{}', {}", value, fault)));
}

bool is_plain_name(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte == '$';
  });
}

// Calls `visit(piece, is_value)` for each piece of `text` from `begin` on.
template <class Visit>
void for_each_piece(std::string_view text, std::size_t begin, const std::vector<ValueSpan>& values,
                    Visit visit) {
  for (const ValueSpan& value : values) {
    if (value.begin < begin || value.begin >= text.size()) continue;
    visit(text.substr(begin, value.begin - begin), false);
    visit(text.substr(value.begin, value.end - value.begin), true);
    begin = value.end;
  }
  visit(text.substr(begin), false);
}

std::string local_glob(std::string_view text, const std::vector<ValueSpan>& values) {
  std::string glob;
  for_each_piece(text, 0, values, [&](std::string_view piece, bool is_value) {
    for (std::size_t at = 0; at < piece.size(); ++at) {
      const bool escapes =
          !is_value && piece[at] == '\\' && at + 1 < piece.size() && is_glob_syntax(piece[at + 1]);
      if (escapes) ++at;
      if (piece[at] == '\\' || ((is_value || escapes) && is_glob_syntax(piece[at]))) glob += '\\';
      glob += piece[at];
    }
  });
  return glob;
}

// In a web URL, %2A is a plain star.
std::string decoded_glob(std::string_view piece) {
  std::string glob;
  for (std::size_t at = 0; at < piece.size(); ++at) {
    if (piece[at] != '%') {
      glob += piece[at];
      continue;
    }
    const auto byte = io::http::percent_decode(piece.substr(at, 3));
    if (!byte) throw io::UsageError("the source URL has a stray %; write a percent sign as %25");
    glob += escape_glob(*byte);
    at += 2;
  }
  return glob;
}

std::string lake_glob(std::string_view text, std::size_t begin,
                      const std::vector<ValueSpan>& values, bool is_encoded) {
  std::string glob;
  for_each_piece(text, begin, values, [&](std::string_view piece, bool is_value) {
    if (is_value) {
      glob += escape_glob(piece);
    } else if (is_encoded) {
      glob += decoded_glob(piece);
    } else {
      glob += piece;
    }
  });
  return glob;
}

SpelledSource lake_source(const std::string& text, const std::vector<ValueSpan>& values) {
  const std::string url = text.substr(0, text.find('?'));
  const std::size_t start = path_start(url);
  SpelledSource source{url.substr(0, start), {}, text.substr(url.size())};
  if (!source.container.ends_with('/')) source.container += '/';
  for (const ValueSpan& span : values) {
    const std::string value = text.substr(span.begin, span.end - span.begin);
    if (span.begin < start && !is_plain_name(value))
      refuse_value(value, "which is not the name of an account or a container");
    if (span.begin <= url.size() && span.end > url.size())
      refuse_value(value, "but a lake path may not contain '?'");
  }
  source.glob = lake_glob(url, start, values, is_percent_encoded(url));
  // A backslash that was typed is a fault, and not an escape.
  if (url.find('\\') != npos) io::azure::parse_location(text);
  const io::azure::Location whole =
      io::azure::parse_location(source.location_of(unescape_glob(source.glob)));
  if (whole.container.find_first_of("*[{") != npos)
    throw io::UsageError(
        "the source's container cannot have a wildcard; `sluice ls` lists the containers");
  source.glob.erase(0, source.glob.find_first_not_of('/'));
  return source;
}

}  // namespace

std::string SpelledSource::location_of(std::string_view path) const {
  if (container.empty()) return path.empty() ? "./" : std::string(path);
  return container +
         (is_percent_encoded(container) ? io::http::encode_path(path) : std::string(path)) + query;
}

std::string SpelledSource::glob_of(std::string_view text,
                                   const std::vector<ValueSpan>& values) const {
  return container.empty() ? local_glob(text, values)
                           : lake_glob(text, 0, values, is_percent_encoded(container));
}

SourceText::SourceText(const Options& options) : text_(options.source) {
  if (text_.empty()) throw io::UsageError("the source is empty; write . for the current folder");
  std::error_code absent;
  exists_as_typed_ = !io::azure::is_url(text_) && std::filesystem::exists(text_, absent);
  if (exists_as_typed_ && first_wildcard(text_) != npos) refuse_literal_name_if_deleting(options);
  if (!exists_as_typed_ && text_.find("{{") != npos)
    template_ = compile("the source", text_, parse::templates::Place::path, options, {});
}

std::string SourceText::render(const RunFacts& run, std::vector<ValueSpan>* values) const {
  if (!template_) return text_;
  std::string text;
  for_option("the source", [&] { template_->render({&run}, text, values); });
  return text;
}

SpelledSource SourceText::at(const RunFacts& run) const {
  if (exists_as_typed_) return {{}, escape_glob(text_), {}};
  std::vector<ValueSpan> values;
  const std::string text = render(run, &values);
  for (const ValueSpan& span : values) {
    const std::string value = text.substr(span.begin, span.end - span.begin);
    // As an unset variable in a script would, these make a directory of the one above it.
    if (value.find_first_not_of('/') == npos)
      refuse_value(value, "which would name the directory above; give it a value");
  }
  if (text.empty()) refuse_value(text, "which is no path");
  if (!io::azure::is_url(text)) return {{}, local_glob(text, values), {}};
  return lake_source(text, values);
}

}  // namespace sluice::engine
