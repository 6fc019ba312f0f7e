#include "parse/avro/reader.h"

#include "parse/format_error.h"

namespace sluice::parse::avro {

std::unique_ptr<PieceSource> open(std::unique_ptr<Lookahead> /*input*/,
                                  const ReadContext& /*context*/) {
  throw FormatError("Sluice does not read avro files yet");
}

}  // namespace sluice::parse::avro
