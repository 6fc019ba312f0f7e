#include "engine/select/glob.h"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include <fmt/core.h>

#include "parse/file_type.h"

namespace sluice::engine {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_glob_bytes = 4096;
constexpr std::size_t max_choices = 10'000;

// The closing bracket of the class that starts at `at`, or npos.
std::size_t class_end(std::string_view glob, std::size_t at) {
  if (glob[at++] != '[') return npos;
  if (at < glob.size() && (glob[at] == '!' || glob[at] == '^')) ++at;
  for (const std::size_t first = at; at < glob.size() && glob[at] != '/'; ++at) {
    if (glob[at] == ']' && at > first) return at;
    if (glob[at] == '\\') ++at;
  }
  return npos;
}

// Past the byte, the escape or the class at `at`.
std::size_t after(std::string_view glob, std::size_t at) {
  if (glob[at] == '\\') return std::min(at + 2, glob.size());
  const std::size_t end = class_end(glob, at);
  return (end == npos ? at : end) + 1;
}

// The opening brace, each comma and the closing brace of a choice that starts at `at`, or nothing.
std::vector<std::size_t> choice_marks(std::string_view glob, std::size_t at) {
  if (glob[at] != '{') return {};
  std::vector<std::size_t> marks{at};
  for (std::size_t depth = 0; at < glob.size(); at = after(glob, at)) {
    if (glob[at] == '{') ++depth;
    if (glob[at] == ',' && depth == 1) marks.push_back(at);
    if (glob[at] != '}' || --depth > 0) continue;
    if (marks.size() == 1) break;
    marks.push_back(at);
    return marks;
  }
  return {};
}

void expand(std::string_view glob, std::size_t from, std::vector<std::string>& out) {
  for (std::size_t at = from; at < glob.size(); at = after(glob, at)) {
    const std::vector<std::size_t> marks = choice_marks(glob, at);
    if (marks.empty()) continue;
    for (std::size_t index = 1; index < marks.size(); ++index) {
      const std::size_t begin = marks[index - 1] + 1;
      expand(fmt::format("{}{}{}", glob.substr(0, at), glob.substr(begin, marks[index] - begin),
                         glob.substr(marks.back() + 1)),
             at, out);
    }
    return;
  }
  if (out.size() == max_choices)
    throw std::invalid_argument("its braces make more than 10,000 choices; use a wildcard");
  out.emplace_back(glob);
}

void append_plain(std::string& pattern, char byte) {
  if (std::ispunct(static_cast<unsigned char>(byte)) != 0) pattern += '\\';
  pattern += byte;
}

void append_class(std::string& pattern, std::string_view inside) {
  if (inside.starts_with("[:"))
    throw std::invalid_argument("named classes are not supported; write a range, as in [0-9]");
  pattern += '[';
  if (inside.starts_with('!') || inside.starts_with('^')) {
    pattern += '^';
    inside.remove_prefix(1);
  }
  for (std::size_t at = 0; at < inside.size(); ++at) {
    if (inside[at] == '-' && at > 0 && at + 1 < inside.size()) {
      pattern += '-';
      continue;
    }
    if (inside[at] == '\\') ++at;
    append_plain(pattern, inside[at]);
  }
  pattern += ']';
}

GlobSegment parse_segment(std::string_view name) {
  using Kind = GlobSegment::Kind;
  if (name == "**") return {Kind::any_depth, {}, {}};
  GlobSegment segment{Kind::wild, "^", {{}}};
  for (std::size_t at = 0, end = 0; at < name.size(); at = end) {
    end = after(name, at);
    if (name.substr(at).starts_with("**"))
      throw std::invalid_argument("** must stand alone between slashes, as in **/*.csv");
    if (name[at] == '*' || name[at] == '?') {
      // \C is any byte, since a local name need not be UTF-8.
      segment.text += name[at] == '*' ? "\\C*" : "(?s:.)";
    } else if (name[at] == '[' && end > at + 1) {
      append_class(segment.text, name.substr(at + 1, end - at - 2));
    } else {
      append_plain(segment.text, name[end - 1]);
      segment.runs.back() += name[end - 1];
      continue;
    }
    segment.runs.emplace_back();
  }
  if (segment.runs.size() == 1) return {Kind::literal, std::move(segment.runs.front()), {}};
  segment.text += '$';
  return segment;
}

GlobPath parse_path(std::string_view glob) {
  GlobPath path{{}, glob.ends_with('/')};
  for (std::size_t begin = 0, end = 0; begin < glob.size(); begin = end + 1) {
    end = std::min(glob.find('/', begin), glob.size());
    const std::string_view name = glob.substr(begin, end - begin);
    if (name.empty() || name == ".") continue;
    path.segments.push_back(parse_segment(name));
    if (path.segments.back().text == "..")
      throw std::invalid_argument(".. cannot stand in a pattern; name a directory further up");
  }
  return path;
}

}  // namespace

std::vector<GlobPath> parse_glob(std::string_view glob) {
  if (glob.size() > max_glob_bytes) throw std::invalid_argument("it is longer than 4,096 bytes");
  std::vector<std::string> choices;
  expand(glob, 0, choices);
  std::vector<GlobPath> paths;
  paths.reserve(choices.size());
  for (const std::string& choice : choices) paths.push_back(parse_path(choice));
  return paths;
}

void refuse_doubtful_syntax(std::string_view glob) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < glob.size(); at = after(glob, at)) {
    const char byte = glob[at];
    const char* fault = nullptr;
    if (byte == '\\' && (at + 1 == glob.size() || (!is_glob_syntax(glob[at + 1]) &&
                                                   glob[at + 1] != '!' && glob[at + 1] != ' '))) {
      fault = "separate directories with /, and give a regular expression to --match";
    } else if (byte == '[' && class_end(glob, at) == npos) {
      fault = "a [ is not closed; write \\[ for a plain one";
    } else if ((byte == '{' && choice_marks(glob, at).empty()) || (byte == '}' && depth == 0)) {
      fault = "braces hold choices, as in {a,b}; write \\{ and \\} for plain ones";
    } else if (byte == ',' && depth == 0) {
      fault = "give the option once for each pattern, or write {a,b}; a plain comma is \\,";
    } else if (byte == ';' || (byte == ' ' && glob.substr(at + 1).starts_with("*."))) {
      fault = "give the option once for each pattern; a plain semicolon is [;]";
    } else if (at == 0 && glob.rfind('.') == 0 && parse::has_data_extension(glob)) {
      fault = "an ending needs a * in front of it; a file of just that name is **/ and the name";
    } else if (byte == '!' && at == 0) {
      fault = "a pattern cannot be negated; use --include and --exclude, or \\! for a plain one";
    }
    if (fault != nullptr) throw std::invalid_argument(fault);
    if (byte == '{') ++depth;
    if (byte == '}') --depth;
  }
}

std::size_t first_wildcard(std::string_view glob) {
  for (std::size_t at = 0; at < glob.size(); at = after(glob, at)) {
    if (glob[at] == '*' || glob[at] == '?' || class_end(glob, at) != npos ||
        !choice_marks(glob, at).empty()) {
      return at;
    }
  }
  return npos;
}

bool is_glob_syntax(char byte) {
  return std::string_view("*?[]{},\\").find(byte) != npos;
}

std::string escape_glob(std::string_view text) {
  std::string glob;
  for (const char byte : text) {
    if (is_glob_syntax(byte)) glob += '\\';
    glob += byte;
  }
  return glob;
}

std::string unescape_glob(std::string_view glob) {
  std::string text;
  for (std::size_t at = 0; at < glob.size(); ++at) {
    if (glob[at] == '\\' && at + 1 < glob.size()) ++at;
    text += glob[at];
  }
  return text;
}

}  // namespace sluice::engine
