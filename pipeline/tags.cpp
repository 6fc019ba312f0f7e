#include "pipeline/tags.h"

namespace sluice::pipeline {

bool Tags::need_positions() const {
  return (trace_key && trace_key->uses().position) || (data_uri && data_uri->uses().position);
}

void render_tag(const std::optional<parse::templates::Template>& tag,
                const parse::templates::Scope& scope, std::string& out) {
  out.clear();
  if (tag && !(scope.record.empty() && tag->uses().record)) tag->render(scope, out);
}

}  // namespace sluice::pipeline
