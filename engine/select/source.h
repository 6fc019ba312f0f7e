#pragma once

#include <string>
#include <vector>

#include "engine/options.h"
#include "io/store.h"
#include "parse/template/template.h"

namespace sluice::engine {

// SOURCE with its templates rendered and its store open.
struct OpenSource {
  std::unique_ptr<io::Store> store;
  std::string root;                // As far as it is free of wildcards and of a backfill's dates.
  std::vector<std::string> globs;  // Below the root, one for each step. None for a plain source.
  bool is_backfill = false;

  std::size_t undated_size = 0;  // Of a backfill: what is cut from the front of its globs.

  bool is_local() const { return !store->is_lake(); }

  // Plans a backfill again, since its range may end now. Throws UsageError.
  void renew(const Options& options, const parse::templates::RunFacts& run);

  // A lake may hold a name with brackets or braces just as it is written, and then that is meant.
  // This asks it, and moves such names from the glob to the root. Throws StoreError.
  io::Async<> prefer_literal_names();
};

// Does not touch the network. Throws UsageError.
OpenSource open_selected_source(io::EventLoop& loop, const Options& options,
                                const io::Access& access, const io::Environment& environment,
                                const parse::templates::RunFacts& run);

// Whether a listing shows anything in `directory`. Throws StoreError.
io::Async<bool> holds_anything(io::Store& store, std::string directory);

// For a source that was taken as it is written, though it could be a glob. Throws UsageError.
void refuse_literal_name_if_deleting(const Options& options);

}  // namespace sluice::engine
