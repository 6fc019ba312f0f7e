#include "tools/lake/conditions.h"

#include "tools/lake/dates.h"
#include "tools/lake/errors.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

std::optional<std::time_t> date_condition(const Call& call, std::string_view name) {
  const std::string_view text = call.header(name);
  if (text.empty()) return std::nullopt;
  const auto date = parse_http_date(text);
  if (!date) throw bad_header(name, text);
  return date;
}

}  // namespace

bool names_etag(std::string_view condition, const Properties& properties, Api api) {
  if (condition == "*" || contains(condition, properties.quoted_etag())) return true;
  // Blob clients pass on the bare ETag of a listing; DFS is documented to need the quotes.
  return api == Api::blob && condition == properties.etag();
}

void check_read_conditions(const Call& call, const Properties& properties) {
  const std::string_view match = call.header("if-match");
  const auto unmodified_since = date_condition(call, "if-unmodified-since");
  if ((!match.empty() && !names_etag(match, properties, call.api)) ||
      (unmodified_since && properties.modified > *unmodified_since)) {
    throw Refusal{errors::condition_not_met};
  }
  // Given both of these, the service answers in full if either is met.
  const std::string_view none_match = call.header("if-none-match");
  const auto modified_since = date_condition(call, "if-modified-since");
  const bool has_other_etag = !none_match.empty() && !names_etag(none_match, properties, call.api);
  const bool is_newer = modified_since && properties.modified > *modified_since;
  if ((!none_match.empty() || modified_since) && !has_other_etag && !is_newer) {
    throw Refusal{errors::not_modified};
  }
}

void check_write_conditions(const Call& call, const std::optional<Properties>& properties) {
  if (!properties) {
    if (call.header("if-match").empty() || call.request.method == "DELETE") return;
    throw Refusal{errors::condition_not_met};
  }
  if (call.header("if-none-match") == "*" && call.request.method == "PUT") {
    throw Refusal{call.api == Api::dfs ? errors::path_exists : errors::blob_exists};
  }
  try {
    check_read_conditions(call, *properties);
  } catch (const Refusal& refusal) {
    if (refusal.error.status != errors::not_modified.status) throw;
    throw Refusal{errors::condition_not_met};
  }
}

}  // namespace sluice::lake
