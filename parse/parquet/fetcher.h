#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "parse/padded_buffer.h"
#include "parse/parquet/metadata.h"
#include "parse/random_access.h"

namespace sluice::parse::parquet {

// Gives each column of a row group as a stream. It announces the bytes that will be needed next,
// across columns and row groups, and reads the file in just that order, holding back what arrives
// before its turn. Any read may suspend.
class Fetcher {
 public:
  // It looks about `ahead_bytes` ahead, or one page of each column if that is more. `groups`
  // outlive it.
  Fetcher(RandomAccess& file, std::span<const RowGroup> groups, std::size_t ahead_bytes)
      : file_(file), later_(groups), ahead_bytes_(ahead_bytes) {}

  // Moves to the first row group, and then to each of the others.
  void begin_group();

  // Says whether columns will be read side by side, or each to its end in `file_order`.
  void read_one_at_a_time(bool one_at_a_time);
  const std::vector<std::size_t>& file_order() const { return groups_.front().order; }

  // It may go past the stated end of the column, though not past that of the file.
  void read(std::size_t column, std::span<char> into);

  std::size_t retained_bytes() const { return held_bytes_; }

 private:
  struct Stream {
    Extent extent;
    std::uint64_t position = extent.offset;
    std::uint64_t announced = extent.offset;
    std::vector<PaddedBuffer> held{};
    std::size_t held_position = 0;  // In the first of them.
  };

  struct Group {
    std::vector<Stream> streams;
    std::vector<std::size_t> order;
    std::uint64_t bytes = 0;
  };

  struct Announced {
    Stream* stream;  // Null for a gap that is fetched to save a request.
    Extent extent;
  };

  void add_group();
  void catch_up(std::size_t column, std::size_t size);
  void look_ahead();
  // Returns whether all of the group is now announced.
  bool look_ahead_in(Group& group, std::uint64_t& room);
  void announce_lead(Stream& stream, std::uint64_t lead);
  void announce(Stream& stream, std::uint64_t end);
  void send_announcement();
  std::size_t take_held(Stream& stream, std::span<char> into);
  void read_announced(std::span<char> into);
  void hold_announced();

  RandomAccess& file_;
  std::span<const RowGroup> later_;
  std::size_t ahead_bytes_;
  std::deque<Group> groups_;
  std::deque<Announced> announced_;
  Extent unsent_;
  std::size_t held_bytes_ = 0;
  std::uint64_t unread_bytes_ = 0;  // Announced or held.
  std::uint64_t read_since_looking_ = 0;
  bool one_at_a_time_ = false;
};

}  // namespace sluice::parse::parquet
