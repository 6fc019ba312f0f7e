#pragma once

#include <optional>
#include <string>

#include "engine/options.h"
#include "parse/template/template.h"

namespace sluice::engine {

// SOURCE at one instant, taken apart.
struct SpelledSource {
  std::string container;  // A URL up to the slash after its container. Empty for a local path.
  std::string glob;       // The path, decoded. All that a template's values gave is escaped.
  std::string query;      // With its question mark.

  // What opens this plain path in the same container.
  std::string location_of(std::string_view path) const;

  // The glob for more of the path, which is spelled in the same way and has these values in it.
  std::string glob_of(std::string_view text,
                      const std::vector<parse::templates::ValueSpan>& values) const;
};

// SOURCE as it was typed. It throws UsageError.
class SourceText {
 public:
  explicit SourceText(const Options& options);

  SpelledSource at(const parse::templates::RunFacts& run) const;

  // Quicker, and enough to tell whether two instants give the same source.
  std::string rendered_at(const parse::templates::RunFacts& run) const {
    return render(run, nullptr);
  }

 private:
  std::string render(const parse::templates::RunFacts& run,
                     std::vector<parse::templates::ValueSpan>* values) const;

  std::string text_;
  bool exists_as_typed_ = false;
  std::optional<parse::templates::Template> template_;
};

}  // namespace sluice::engine
