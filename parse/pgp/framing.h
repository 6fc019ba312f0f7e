#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "parse/lookahead.h"

namespace sluice::parse::pgp {

// Whether these bytes start an OpenPGP message, binary or armoured.
bool starts_message(std::string_view bytes);

// Passes over the white space before a message, and returns whether anything follows. May suspend.
bool skip_to_message(Lookahead& input);

// The bytes of exactly one message. rnp stops at the end of the first and says nothing of what is
// left, so a second message in the same file would be lost.
class MessageBytes {
 public:
  explicit MessageBytes(Lookahead& input);

  // Returns 0 only at the end of the message. May suspend. Throws FormatError if it is cut short.
  std::size_t read(std::span<char> into);

  std::uint64_t position() const { return position_; }

 private:
  void frame_armour();
  void frame_packet();
  [[noreturn]] void fail_cut_short() const;

  Lookahead& input_;
  bool is_armoured_;
  std::uint64_t position_ = 0;
  std::uint64_t framed_ = 0;  // The bytes from here on that are known to be of this message.
  bool is_last_frame_ = false;
  bool runs_to_end_ = false;

  bool in_partial_packet_ = false;
  bool has_data_ = false;
  int signatures_due_ = 0;
};

}  // namespace sluice::parse::pgp
