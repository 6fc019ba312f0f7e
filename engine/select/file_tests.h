#pragma once

#include <optional>

#include "engine/options.h"
#include "io/entry.h"
#include "parse/template/condition.h"
#include "parse/template/regex.h"
#include "parse/template/template.h"

namespace sluice::engine {

// The selectors that judge each file by itself: --match, sizes, times, --filter and --settle.
class FileTests {
 public:
  enum class Verdict : std::uint8_t { selected, left_out, unsettled };

  // Throws UsageError.
  FileTests(const Selectors& selectors, const parse::templates::RunFacts& run,
            std::chrono::milliseconds usual_settle);

  // `path` is relative to the base.
  bool matches(std::string_view path) const { return !match_ || match_->occurs_in(path); }

  // By all but --match. Throws StoreError if the answer hangs on what is not known of the file.
  Verdict judge(const io::FileEntry& file, std::string_view path) const;

  // Whether any but --settle was given.
  bool narrows() const { return match_ || has_bounds() || !filters_.empty(); }

 private:
  bool has_bounds() const { return min_size_ || max_size_ || since_ || before_; }

  std::optional<parse::templates::Regex> match_;
  std::optional<std::uint64_t> min_size_;
  std::optional<std::uint64_t> max_size_;
  std::optional<std::int64_t> since_;
  std::optional<std::int64_t> before_;
  std::vector<parse::templates::Condition> filters_;
  std::optional<std::int64_t> settled_before_;
};

}  // namespace sluice::engine
