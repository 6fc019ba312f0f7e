#include "parse/parquet/reader.h"

#include "parse/format_error.h"

namespace sluice::parse::parquet {

std::unique_ptr<PieceSource> open(RandomAccess& /*bytes*/, const ReadContext& /*context*/) {
  throw FormatError("Sluice does not read parquet files yet");
}

}  // namespace sluice::parse::parquet
