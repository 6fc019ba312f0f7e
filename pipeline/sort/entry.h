#pragma once

#include <cstring>
#include <string_view>

#include "parse/json_text.h"
#include "parse/padded_buffer.h"
#include "pipeline/records.h"

namespace sluice::pipeline {

// A record as the sort holds it, in memory and on disk: a header, the key, and the record with its
// line feed. It is followed by another entry, or by `padding`.
class Entry {
 public:
  static constexpr std::size_t header_bytes = 28;

  explicit Entry(const char* at) : at_(at) {}

  // Both texts must be followed by `padding`.
  static void append(parse::PaddedBuffer& out, std::string_view key, std::string_view record,
                     const Origin& origin) {
    char* at = out.room_for(header_bytes + key.size() + record.size());
    const auto put = [&](auto value) {
      std::memcpy(at, &value, sizeof value);
      at += sizeof value;
    };
    put(origin.line);
    put(origin.number);
    put(origin.source);
    put(static_cast<std::uint32_t>(record.size()));
    put(static_cast<std::uint32_t>(key.size()));
    out.end_at(parse::write_padded(parse::write_padded(at, key), record));
  }

  Origin origin() const {
    return {get<std::uint32_t>(16), 1, get<std::uint64_t>(0), get<std::uint64_t>(8)};
  }
  std::string_view key() const { return {at_ + header_bytes, get<std::uint32_t>(24)}; }
  std::string_view record() const { return {key().data() + key().size(), get<std::uint32_t>(20)}; }
  std::string_view bytes() const { return {at_, record().data() + record().size()}; }

  // Eight bytes of the key as a number that compares as they do, with zeros past its end.
  std::uint64_t key_word(std::size_t offset) const { return word_of(key(), offset); }

  static std::uint64_t word_of(std::string_view key, std::size_t offset) {
    const std::size_t kept = std::min<std::size_t>(std::max(key.size(), offset) - offset, 8);
    std::uint64_t word = 0;
    std::memcpy(&word, key.data() + offset, sizeof word);
    // In two steps, since a shift by 64 is undefined.
    return __builtin_bswap64(word) & ~(~std::uint64_t{0} >> 4 * kept >> 4 * kept);
  }

 private:
  template <class Value>
  Value get(std::size_t offset) const {
    Value value;
    std::memcpy(&value, at_ + offset, sizeof value);
    return value;
  }

  const char* at_;
};

}  // namespace sluice::pipeline
