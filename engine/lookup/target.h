#pragma once

#include <optional>
#include <string>

#include "engine/select/source_text.h"

namespace sluice::engine::lookup {

struct Question;

// The first `mark` that is not inside a tag, or npos.
std::size_t find_outside_tags(std::string_view text, char mark);

// A template that names a path for each record. Its fixed part is the directory in which the first
// value of a record, or the first wildcard, stands. No record can name anything outside that.
class TargetTemplate {
 public:
  // Throws UsageError.
  TargetTemplate(std::string_view option, const std::string& text, const Options& options,
                 const parse::templates::RunFacts& run);

  // What opens the fixed part.
  const std::string& location() const { return location_; }

  // Sets the glob, in which all that the record gave is escaped. Throws TemplateError and
  // StoreError.
  void render(const parse::templates::Scope& scope, Question& question) const;

  // Whether a record has a say in or after the first name with a wildcard, so that different
  // records would list the same directory.
  bool shares_listings() const { return shares_listings_; }

 private:
  void check(std::string_view path) const;

  SpelledSource fixed_;
  std::string location_;
  std::size_t fixed_characters_ = 0;
  std::string start_;  // Of every glob.
  std::optional<parse::templates::Template> rest_;
  bool encodes_values_ = false;
  bool shares_listings_ = false;
};

}  // namespace sluice::engine::lookup
