#include "parse/xml/reader.h"

#include "parse/format_error.h"

namespace sluice::parse::xml {

std::unique_ptr<PieceSource> open(Text /*text*/, const ReadContext& /*context*/) {
  throw FormatError("Sluice does not read xml files yet");
}

}  // namespace sluice::parse::xml
