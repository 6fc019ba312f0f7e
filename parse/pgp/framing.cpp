// Packet headers are those of RFC 4880, section 4.2.
#include "parse/pgp/framing.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "parse/format_error.h"

namespace sluice::parse::pgp {
namespace {

constexpr std::string_view armour_end = "-----END PGP ";
constexpr std::size_t max_header_bytes = 6;
constexpr std::size_t armour_line_bytes = 80;
constexpr std::uint64_t unknown_length = std::numeric_limits<std::uint64_t>::max();

enum Tag {
  public_session_key = 1,
  signature = 2,
  symmetric_session_key = 3,
  one_pass_signature = 4,
  compressed = 8,
  unprotected_data = 9,
  marker = 10,
  literal = 11,
  protected_data = 18,
  ocb_data = 20,
};

struct Header {
  int tag = 0;
  std::size_t size = 0;
  std::uint64_t body_bytes = 0;
  bool is_partial = false;
};

// Reads as zero past the end of `bytes`.
std::uint64_t big_endian(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint64_t value = 0;
  for (std::size_t index = offset; index < offset + size; ++index) {
    value = (value << 8) | (index < bytes.size() ? static_cast<unsigned char>(bytes[index]) : 0);
  }
  return value;
}

Header new_length(std::string_view bytes, std::size_t at, int tag) {
  const std::uint64_t first = big_endian(bytes, at, 1);
  if (first < 192) return {tag, at + 1, first};
  if (first < 224) return {tag, at + 2, big_endian(bytes, at, 2) - (192 << 8) + 192};
  if (first < 255) return {tag, at + 1, std::uint64_t{1} << (first & 31), true};
  return {tag, at + 5, big_endian(bytes, at + 1, 4)};
}

// The tag is 0 if this is not a header.
Header header_of(std::string_view bytes) {
  const auto first = static_cast<int>(big_endian(bytes, 0, 1));
  if (first < 0x80) return {};
  if (first >= 0xc0) return new_length(bytes, 1, first & 0x3f);
  const int tag = (first >> 2) & 15;
  if ((first & 3) == 3) return {tag, 1, unknown_length};
  const std::size_t size = std::size_t{1} << (first & 3);
  return {tag, 1 + size, big_endian(bytes, 1, size)};
}

std::size_t leading_space(std::string_view bytes) {
  const std::size_t mark = bytes.starts_with("\xef\xbb\xbf") ? 3 : 0;
  return std::min(bytes.find_first_not_of(" \t\r\n", mark), bytes.size());
}

}  // namespace

// A version byte is a control character, which keeps text such as "É" from passing for a packet.
bool starts_message(std::string_view bytes) {
  const std::string_view text = bytes.substr(leading_space(bytes));
  if (text.starts_with("-----BEGIN PGP MESSAGE-") || text.starts_with("-----BEGIN PGP SIGNED ")) {
    return true;
  }
  const Header header = header_of(bytes);
  const std::uint64_t version = big_endian(bytes, header.size, 1);
  switch (header.tag) {
    case public_session_key:
    case signature:
    case symmetric_session_key:
    case one_pass_signature:
      return version >= 3 && version <= 6;
    case compressed:
      return version >= 1 && version <= 3;
    case marker:
      return big_endian(bytes, header.size, 3) == big_endian("PGP", 0, 3);
    default:
      return false;
  }
}

bool skip_to_message(Lookahead& input) {
  while (const std::size_t space = leading_space(input.need(4))) input.skip(space);
  return !input.need(1).empty();
}

MessageBytes::MessageBytes(Lookahead& input)
    : input_(input), is_armoured_(input.need(1).starts_with('-')) {}

std::size_t MessageBytes::read(std::span<char> into) {
  if (framed_ == 0 && !is_last_frame_) is_armoured_ ? frame_armour() : frame_packet();
  if (framed_ == 0) return 0;
  const std::string_view available = input_.need(1);
  if (available.empty() && !runs_to_end_) fail_cut_short();
  const std::size_t size =
      available.copy(into.data(), std::min<std::uint64_t>(into.size(), framed_));
  input_.skip(size);
  framed_ -= size;
  position_ += size;
  return size;
}

void MessageBytes::frame_armour() {
  const std::string_view text = input_.need(2 * armour_line_bytes);
  std::size_t at = text.find(armour_end);
  // In a signed text, a line that only looks like the last starts with "- ".
  while (at != std::string_view::npos && (at == 0 || text[at - 1] != '\n')) {
    at = text.find(armour_end, at + 1);
  }
  const std::size_t dashes =
      at == std::string_view::npos ? at : text.find("-----", at + armour_end.size());
  if (dashes != std::string_view::npos) {
    framed_ = dashes + 5;
    is_last_frame_ = true;
  } else if (text.size() < 2 * armour_line_bytes) {
    position_ += text.size();
    fail_cut_short();
  } else {
    framed_ = text.size() - armour_line_bytes;
  }
}

void MessageBytes::frame_packet() {
  const std::string_view bytes = input_.need(max_header_bytes);
  if (bytes.empty()) fail_cut_short();
  const Header header = in_partial_packet_ ? new_length(bytes, 0, literal) : header_of(bytes);
  // rnp says what is wrong with bytes that are no packet.
  runs_to_end_ = header.tag == 0 || header.body_bytes == unknown_length;
  framed_ = runs_to_end_ ? unknown_length : header.size + header.body_bytes;
  in_partial_packet_ = header.is_partial;

  if (header.tag == one_pass_signature) ++signatures_due_;
  if (header.tag == signature && has_data_) --signatures_due_;
  has_data_ = has_data_ || header.tag == compressed || header.tag == unprotected_data ||
              header.tag == literal || header.tag == protected_data || header.tag == ocb_data;
  is_last_frame_ = has_data_ && !in_partial_packet_ && signatures_due_ <= 0;
}

void MessageBytes::fail_cut_short() const {
  throw FormatError(fmt::format(
      "the OpenPGP message is cut short (near byte {}); have the file written or uploaded again",
      position_));
}

}  // namespace sluice::parse::pgp
