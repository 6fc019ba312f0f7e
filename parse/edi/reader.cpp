#include "parse/edi/reader.h"

#include "parse/format_error.h"

namespace sluice::parse::edi {

std::unique_ptr<PieceSource> open(Text /*text*/, FileType /*standard*/,
                                  const ReadContext& /*context*/) {
  throw FormatError("Sluice does not read edi files yet");
}

}  // namespace sluice::parse::edi
