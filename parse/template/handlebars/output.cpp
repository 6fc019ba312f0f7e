#include "parse/template/handlebars/output.h"

#include <algorithm>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/letters.h"
#include "parse/template/percent.h"

namespace sluice::parse::templates {
namespace {

bool is_dots(std::string_view segment, Place place) {
  if (segment.size() > std::string_view("%2E%2E").size()) return false;
  // A server reads %2E as a dot.
  const std::string name = place == Place::url ? percent_decoded(segment) : std::string(segment);
  return name == "." || name == "..";
}

}  // namespace

void require_for_path(const Value& value, const Expression& source) {
  if (value.is_absent() || (value.is_empty() && !value.is_trusted)) {
    throw Fault(fmt::format("{} is missing or empty, and a path needs it; check its spelling, or "
                            "give it a fallback, as in "
                            "{{{{default record.x 'none'}}}}",
                            excerpt(source.text)),
                source.offset);
  }
}

void Output::add_escaped(const Value& value, const Node& node, Arena& arena) {
  const std::string_view text = display_text(value, arena);
  if (place_ == Place::text) return append(text);
  check_text_size(text.size());
  const bool is_raw = node.kind == Node::Kind::raw_value;
  if (place_ != Place::header) first_value_ = std::min(first_value_, out_.size() - start_);
  if (place_ == Place::url && !is_raw) return append(percent_encoded(text, is_unreserved, arena));

  if (place_ == Place::path) {
    require_for_path(value, node.expression);
    if (value.is_container()) {
      throw Fault(
          fmt::format("{} is a list or an object, and a path needs one value; name an element "
                      "or a field of it",
                      excerpt(node.expression.text)),
          node.expression.offset);
    }
    // At the top of a container, {{file.directory}}/x must not become /x.
    drops_slash_ = text.empty() && (out_.size() == start_ || out_.ends_with('/'));
    if (!is_raw && !value.is_trusted)
      return append(percent_encoded(text, is_plain_in_a_name, arena));
  }
  if (std::ranges::any_of(text, is_control)) {
    throw Fault(
        fmt::format("{} has a line break or another control character, which cannot stand "
                    "here; wrap it in encodeURI or base64Encode",
                    excerpt(text)));
  }
  append(text);
}

// Looks at the whole result, since two values can each give one dot.
void Output::refuse_climbing() const {
  std::string_view path = std::string_view(out_).substr(start_);
  if (place_ == Place::url) path = path.substr(0, path.find_first_of("?#"));
  for (std::size_t begin = 0, end = 0; begin <= path.size(); begin = end + 1) {
    end = std::min(path.find_first_of("/\\", begin), path.size());
    const std::string_view segment = path.substr(begin, end - begin);
    // A local file's own path may start with ./
    const bool is_exempt = end < first_value_ || (begin == 0 && path.starts_with("./"));
    if (!is_exempt && is_dots(segment, place_)) {
      throw Fault(
          fmt::format("{} would leave its directory by {}; filter such values out, or put "
                      "text beside them, as in id={{{{record.id}}}}",
                      excerpt(path), excerpt(segment)));
    }
  }
}

}  // namespace sluice::parse::templates
