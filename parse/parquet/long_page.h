#pragma once

#include <memory>

#include "parse/byte_source.h"
#include "parse/parquet/page.h"

// DuckDB and fastparquet write a column's part of a row group as one page, or as pages of 100 MB.
namespace sluice::parse::parquet {

// A data page that is decompressed as it arrives, and handed on as small ones. Besides FormatError
// its calls throw Damage.
class LongPage : public Pages {
 public:
  virtual std::size_t retained_bytes() const = 0;
};

bool can_stream(const StoredPage& page);

// `page` has no bytes: they come from `stored`, which is read to its end.
std::unique_ptr<LongPage> stream_page(StoredPage page, std::unique_ptr<ByteSource> stored,
                                      const ReadLimits& limits, PageMemory& memory);

}  // namespace sluice::parse::parquet
