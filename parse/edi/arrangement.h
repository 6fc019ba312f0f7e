#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "parse/edi/definition.h"

namespace sluice::parse::edi {

struct Fault {
  std::size_t segment;  // Within the message, from 0.
  std::string cause;
};

// Gives each segment of a message its place in a definition, and writes them as nested objects.
class Arrangement {
 public:
  // The arguments must last until `write` has been called.
  std::optional<Fault> arrange(const Definition& definition, std::span<const Segment> segments,
                               const SegmentWriter& writer);

  void write(JsonOut& out) const;

 private:
  using Index = std::uint32_t;
  static constexpr Index none = Entry::none;

  // The segments that one occurrence of a loop has under one key.
  struct Run {
    const Entry* entry;
    Index first;
    Index last;
    Index count;
    Index next;
  };

  // One for each segment, and a last one for the message.
  struct Node {
    Index next = none;  // In its run.
    Index first_run = none;
    Index last_run = none;
  };

  // An occurrence of a loop that may still take segments.
  struct Open {
    const Entry* loop;
    Index node;
    Index reached = 0;  // The furthest member that has been seen.
    Index required_seen = 0;
  };

  struct Level {
    Index node;
    Index depth;
  };

  void place(Index segment);
  bool place_out_of_order(Index segment);
  void place_in(std::size_t depth, Index member, Index segment);
  void place_level(Index segment);
  void close_loop();
  Index run_of(Index node, const Entry& entry) const;
  bool is_full(const Open& open, Index member) const;
  void append(Index node, const Entry& entry, Index run, Index segment);
  [[noreturn]] void refuse_repeat(const Entry& entry, Index segment) const;
  void write_runs(Index node, JsonOut& out) const;

  const Definition* definition_ = nullptr;
  std::span<const Segment> segments_;
  const SegmentWriter* writer_ = nullptr;
  std::vector<Run> runs_;
  std::vector<Node> nodes_;
  std::vector<Open> open_;
  boost::unordered_flat_map<std::string, Level> levels_;  // Of the hierarchy, by id.
  Index level_count_ = 0;
};

}  // namespace sluice::parse::edi
