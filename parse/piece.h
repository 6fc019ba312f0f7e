#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "parse/batch.h"

// For formats whose records can be found only by walking the file from its start. The walk does
// as little as it can and cuts off pieces, which the workers turn into records at the same time.
namespace sluice::parse {

// How a file is being read, for `sluice preview`.
struct Description {
  std::vector<std::pair<std::string, std::string>> facts;  // Such as {"sheet", "Orders"}.
  std::vector<std::string> flags;  // The arguments that pin this reading: "--sheet", "Orders".
};

// A run of whole records. It owns its bytes, and may use what never changes in its source.
class Piece {
 public:
  virtual ~Piece() = default;

  // Adds records until the next does not fit, and returns whether none is left. It is then called
  // again with an empty batch, and with a larger one if that stayed empty too. Never waits. Throws
  // FormatError to fail the whole file.
  virtual bool read(Batch& batch) = 0;

  // Where the next record is, counted from 1: its line, or its row in a format without lines.
  virtual std::uint64_t line() const = 0;

  // Roughly the memory that reading it takes, where long records or wide rows can make that much.
  virtual std::size_t footprint() const { return 0; }
};

// Walks one file on a Fiber, and outlives its pieces.
class PieceSource {
 public:
  virtual ~PieceSource() = default;

  // Records that come to about `json_bytes` as JSON, or null after the last. Throws FormatError.
  virtual std::unique_ptr<Piece> next(std::size_t json_bytes) = 0;

  // The memory held between pieces, input included. A source that is about to take much reports
  // it here beforehand, and `next` is not called until there is room.
  virtual std::size_t retained_bytes() const = 0;

  // Lines of text that were passed over above a header.
  virtual std::uint64_t title_lines() const { return 0; }

  // Called after the first pieces.
  virtual void describe(Description& description) const = 0;
};

}  // namespace sluice::parse
