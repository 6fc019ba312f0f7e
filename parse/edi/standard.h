#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// What differs between X12 and EDIFACT once the separators are known.
namespace sluice::parse::edi {

// A segment's tag of up to three characters, the first in the lowest byte. 0 stands for any other.
using Tag = std::uint32_t;

constexpr Tag tag_of(std::string_view text) {
  Tag tag = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    tag |= Tag{static_cast<unsigned char>(text[index])} << (8 * index);
  }
  return tag;
}

inline std::string text_of(Tag tag) {
  std::string text;
  for (; tag != 0; tag >>= 8) text += static_cast<char>(tag & 0xff);
  return text;
}

// A header and a trailer. Every trailer holds a count and then the header's control number.
struct Wrapper {
  std::string_view noun;
  Tag header;
  Tag trailer;
  std::size_t control_element;
  bool has_numeric_control = false;
};

struct Standard {
  std::string_view name;
  Wrapper interchange;
  Wrapper group;
  Wrapper message;
  std::size_t type_element;  // Of the message's header.
  // The other segments that cannot be passed over by looking for their terminator.
  std::array<Tag, 2> irregular;
  // The segments that may stand outside a message.
  std::string_view service_tags;

  // The segments that the walk has to look into.
  std::array<Tag, 8> notable{interchange.header, interchange.trailer, group.header, group.trailer,
                             message.header,     message.trailer,     irregular[0], irregular[1]};

  // Without a branch, since the tags of a message follow no pattern.
  bool is_plain(Tag tag) const {
    unsigned matches = 0;
    for (const Tag other : notable) matches += tag == other ? 1 : 0;
    return matches == 0;
  }

  bool is_service(Tag tag) const {
    return service_tags.find(std::string(1, ' ').append(text_of(tag)).append(1, ' ')) !=
           std::string_view::npos;
  }
};

inline constexpr Tag advice_tag = tag_of("UNA");
inline constexpr Tag package_tag = tag_of("UNO");
inline constexpr Tag binary_tag = tag_of("BIN");
inline constexpr Tag filtered_binary_tag = tag_of("BDS");

inline constexpr Standard x12{"X12",
                              {"interchange", tag_of("ISA"), tag_of("IEA"), 13, true},
                              {"group", tag_of("GS"), tag_of("GE"), 6, true},
                              {"message", tag_of("ST"), tag_of("SE"), 2},
                              1,
                              {binary_tag, filtered_binary_tag},
                              " ISB ISE ISX TA1 TA3 S1A S1E S1S S3A S3E S3S SVA "};

inline constexpr Standard edifact{"EDIFACT",
                                  {"interchange", tag_of("UNB"), tag_of("UNZ"), 5},
                                  {"group", tag_of("UNG"), tag_of("UNE"), 5},
                                  {"message", tag_of("UNH"), tag_of("UNT"), 1},
                                  2,
                                  {advice_tag, package_tag},
                                  " UNO UNP USA USC USH USR UST "};

}  // namespace sluice::parse::edi
