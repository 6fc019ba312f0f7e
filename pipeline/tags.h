#pragma once

#include <optional>
#include <string>

#include "parse/template/template.h"

namespace sluice::pipeline {

// --trace-key and --data-uri, which name a record in pages and among rejects.
struct Tags {
  std::optional<parse::templates::Template> trace_key;
  std::optional<parse::templates::Template> data_uri;

  bool any() const { return trace_key || data_uri; }
  bool need_positions() const;
};

// Replaces `out`. It is left empty if there is no template, or if that needs a record
// and there is none. Throws TemplateError.
void render_tag(const std::optional<parse::templates::Template>& tag,
                const parse::templates::Scope& scope, std::string& out);

// What stands in for an empty trace key is the source, this mark and the record's number. For an
// empty data URI it is the source.
inline constexpr char number_mark = '#';

}  // namespace sluice::pipeline
