#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parse/edi/cutter.h"
#include "parse/edi/options.h"
#include "parse/piece.h"

namespace sluice::parse::edi {

// What becomes one record or one reject.
struct Unit {
  enum class Kind : std::uint8_t {
    message,
    unclosed_message,  // Its group goes on without the message's trailer having come.
    cut_message,       // Its group does not.
    stray,             // Segments or text outside any message.
    record             // Already JSON.
  };

  Kind kind = Kind::message;
  std::uint32_t begin = 0;  // In the text.
  std::uint32_t end = 0;
  std::uint32_t first_segment = 0;
  std::uint32_t segment_count = 0;
  std::uint32_t json_begin = 0;  // The envelopes of a message, or the whole of a record.
  std::uint32_t json_size = 0;
  const Syntax* syntax = nullptr;
  std::uint64_t number = 0;  // Of its first segment in the file, from 1.
};

// A part of a file, and what the walk has found in it.
struct Stretch {
  PaddedBuffer text;
  std::uint64_t first_line = 1;
  std::vector<Segment> segments;
  std::vector<Unit> units;
  PaddedBuffer json;
  std::vector<std::shared_ptr<const Syntax>> syntaxes;  // Those that the units point to.
};

// `options` must outlive the piece.
std::unique_ptr<Piece> make_piece(Stretch stretch, const Options& options);

}  // namespace sluice::parse::edi
