#pragma once

#include <memory>

#include "parse/parquet/page.h"
#include "parse/random_access.h"

namespace sluice::parse::parquet {

// A row needs a page and a dictionary of every column, which for a wide file is more than fits in
// memory. Its columns are then decoded one at a time into scratch storage, as small pages.
//
// Spills `first`, if given, and the rest of `pages`. The result reads them back, once nothing more
// is being spilled.
std::unique_ptr<Pages> spill(std::shared_ptr<Page> first, Pages& pages, std::size_t page_bytes,
                             Scratch& scratch, PageMemory& memory);

}  // namespace sluice::parse::parquet
