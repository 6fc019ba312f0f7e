#include "parse/xlsx/reader.h"

#include "parse/format_error.h"

namespace sluice::parse::xlsx {

std::unique_ptr<PieceSource> open(zip::Archive& /*archive*/, const ReadContext& /*context*/) {
  throw FormatError("Sluice does not read xlsx files yet");
}

}  // namespace sluice::parse::xlsx
