#include "parse/edi/charset.h"

#include <mutex>
#include <utility>

#include "parse/encoding.h"
#include "parse/format_error.h"

namespace sluice::parse::edi {
namespace {

// The code list of ISO 9735's data element 0001.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> encodings{{
    {"UNOC", "ISO-8859-1"},
    {"UNOD", "ISO-8859-2"},
    {"UNOE", "ISO-8859-5"},
    {"UNOF", "ISO-8859-7"},
    {"UNOG", "ISO-8859-3"},
    {"UNOH", "ISO-8859-4"},
    {"UNOI", "ISO-8859-6"},
    {"UNOJ", "ISO-8859-8"},
    {"UNOK", "ISO-8859-9"},
    {"UNOL", "ISO-8859-15"},
}};

class OneByte final : public ByteSource {
 public:
  explicit OneByte(char byte) : byte_(byte) {}

  Pulled read(std::span<char> into) override {
    into.front() = byte_;
    return {1, true};
  }

 private:
  char byte_;
};

std::string decoded(char byte, std::string_view encoding) {
  const auto text = decode_text(std::make_unique<Lookahead>(std::make_unique<OneByte>(byte)),
                                std::string(encoding));
  try {
    return std::string(text->need(1));
  } catch (const FormatError&) {
    return "\xff";
  }
}

}  // namespace

const Charset* charset_of(std::string_view identifier) {
  static std::array<std::pair<std::once_flag, std::unique_ptr<Charset>>, encodings.size()> sets;
  for (std::size_t index = 0; index < encodings.size(); ++index) {
    if (encodings[index].first != identifier) continue;
    std::call_once(sets[index].first, [index] {
      auto set = std::make_unique<Charset>();
      set->name = encodings[index].second;
      for (std::size_t code = 0; code < set->upper_half.size(); ++code) {
        set->upper_half[code] = decoded(static_cast<char>(0x80 + code), set->name);
      }
      sets[index].second = std::move(set);
    });
    return sets[index].second.get();
  }
  return nullptr;
}

}  // namespace sluice::parse::edi
