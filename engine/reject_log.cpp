#include "engine/reject_log.h"

namespace sluice::engine {
namespace {

using parse::templates::Scope;

// A reject must be kept even if its template fails, and then has the default.
std::string tag_of(const std::optional<parse::templates::Template>& tag, const Scope& scope) {
  std::string text;
  try {
    pipeline::render_tag(tag, scope, text);
  } catch (const parse::templates::TemplateError&) {
    text.clear();
  }
  return text;
}

}  // namespace

Scope RejectLog::scope_of(const pipeline::Origin& origin) const {
  return {.run = &context_.plan.shaping.run,
          .file = &facts_of_(origin),
          .line = origin.line,
          .number = origin.number};
}

void RejectLog::reject_as(const pipeline::Origin& origin, std::string_view cause,
                          std::string_view raw, std::string_view record) {
  Scope scope = scope_of(origin);
  scope.record = record;
  const std::string& file = scope.file->source;
  const std::string trace_key = tag_of(context_.plan.tags.trace_key, scope);
  const std::string data_uri = tag_of(context_.plan.tags.data_uri, scope);
  Ledger& ledger = context_.ledger;
  if (!draft_.rejects) {
    ledger.report({file, origin.line, std::string(cause), std::string(raw), trace_key, data_uri});
  } else {
    draft_.rejects->add({file, origin, cause, raw, trace_key, data_uri});
    if (first.size() < max_reported) first.push_back({file, origin.line, std::string(cause)});
  }
  ++count_;
  ledger.count_errors(1);
  if (ledger.stopping()) throw io::Cancelled();
}

}  // namespace sluice::engine
