#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "parse/edi/opening.h"
#include "parse/edi/segment_writer.h"

namespace sluice::parse::edi {

// Why a trailer does not agree with its header, or with the `count` of `things` that it closes.
std::optional<std::string> trailer_fault(const Wrapper& wrapper, const Values& trailer,
                                         std::string_view control, std::uint64_t count,
                                         std::string_view things);

inline constexpr std::string_view lenient_cure =
    "ask the sender to correct it, or pass --lenient to take it as it is";

inline constexpr std::string_view encoding_cause =
    "the segment holds bytes that are not valid in its character set; name the file's encoding, as "
    "in --encoding windows-1252";

// Follows the interchange and the group that a file is in, and checks their trailers. Throws
// FormatError, without a position.
class Envelopes {
 public:
  // `deliver` takes a record, with its line feed, of service segments that no message carries.
  Envelopes(bool lenient, std::function<void(std::string_view)> deliver)
      : lenient_(lenient), deliver_(std::move(deliver)) {}

  bool is_open() const { return interchange_.is_open; }

  void open_interchange(const Isa& isa);
  void open_interchange(const Values& unb, std::string_view decimal_mark);
  // For messages that come without an interchange's header.
  void open_missing_interchange(const Standard& standard);
  void open_group(const Values& header);
  void open_message();
  void count_message() { ++(group_.is_open ? group_ : interchange_).count; }
  void add_service(const Segment& segment, const SegmentWriter& writer);
  void close_group(const Values& trailer);
  void close_interchange(const Values& trailer);

  // At `event`, such as "the file ends", by which the interchange should have been closed.
  void abandon(std::string_view event, std::string_view cure = lenient_cure);

  // The members "interchange" and "group" of a record, each with its comma.
  std::string json() const;
  // Changes whenever `json` does.
  std::uint64_t revision() const { return revision_; }

  // Throws unless reading is lenient.
  void doubt(std::string_view cause, std::string_view cure = lenient_cure) const;

 private:
  struct Level {
    bool is_open = false;
    bool has_messages = false;
    std::string members;  // Of its JSON object, each with a comma before it.
    std::string control;
    std::uint64_t count = 0;
    std::string service;  // Segments that are in no record yet, each with a comma after it.
    Tag first_service = 0;
  };

  void open(Level& level);
  void describe(Level& level, const Wrapper& wrapper, Values header);
  void close(Level& level);
  void abandon(Level& level, const Wrapper& wrapper, std::string_view event, std::string_view cure);
  void deliver_service(Level& level);

  bool lenient_;
  std::function<void(std::string_view)> deliver_;
  const Standard* standard_ = nullptr;
  Level interchange_;
  Level group_;
  bool has_groups_ = false;
  std::uint64_t revision_ = 0;
};

}  // namespace sluice::parse::edi
