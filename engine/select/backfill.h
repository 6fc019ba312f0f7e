#pragma once

#include <string>
#include <vector>

#include "engine/select/source_text.h"

namespace sluice::engine {

// The source at each step of --backfill.
struct Backfill {
  std::vector<std::string> globs;  // In the order of time, and each once.
  SpelledSource undated;           // Its glob is what comes before the first dated part.
};

bool changes_with_the_date(
    const std::function<std::string(const parse::templates::RunFacts&)>& render,
    parse::templates::RunFacts run);

// Throws UsageError.
Backfill plan_backfill(const SourceText& source, const Selectors& selectors,
                       const parse::templates::RunFacts& run);

}  // namespace sluice::engine
