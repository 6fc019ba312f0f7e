#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "parse/json/faults.h"
#include "parse/json/structure.h"
#include "parse/piece.h"

namespace sluice::parse::json {

// Values as they stand in a document, to be checked and written without their white space.
class Values final : public Piece {
 public:
  Values(std::size_t expected_bytes, Kernel kernel) : kernel_(kernel) {
    text_.reserve(expected_bytes);
  }

  // Adds the values in `text`, which is at `start`. Each ends at one of `ends`, and the next
  // starts one byte on.
  void add(std::string_view text, std::span<const Block> blocks,
           std::span<const std::uint32_t> ends, Position start);

  std::size_t size() const { return text_.size() + spans_.size() * sizeof(Span); }

  bool read(Batch& batch) override;
  std::size_t footprint() const override { return size(); }

  std::uint64_t line() const override { return position_of(spans_[next_]).line; }

 private:
  struct Span {
    std::uint32_t begin;
    std::uint32_t end;
  };

  struct Run {
    std::uint32_t offset;
    Position start;
  };

  char* write_compact(char* out, Span span, bool& is_plain) const;
  void require_valid(std::span<const Span> spans) const;
  Position position_of(Span span) const;
  std::uint64_t count_lines_to(Span span);

  Kernel kernel_;
  PaddedBuffer text_;  // Each run starts on a block.
  std::vector<std::uint64_t> spaces_;
  std::vector<Span> spans_;
  std::vector<Run> runs_;
  Run counted_{};  // The last place whose line was worked out.
  std::size_t next_ = 0;
};

}  // namespace sluice::parse::json
