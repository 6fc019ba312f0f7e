#include "pipeline/parquet/values.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include "parse/binary/byte_reader.h"
#include "parse/json_members.h"
#include "parse/json_text.h"
#include "parse/values/number.h"
#include "parse/values/text.h"
#include "pipeline/parquet/layout.h"
#include "pipeline/parquet/packing.h"

namespace sluice::pipeline::parquet {
namespace {

using Int128 = __int128;

// Fewer are smaller without the header of a delta encoding.
constexpr std::size_t fewest_for_deltas = 16;
constexpr std::size_t max_bound_bytes = 64;

// An integer, or a decimal with as many digits after its point as its type has.
std::int64_t read_digits(std::string_view json) {
  const bool is_negative = json.front() == '-';
  std::uint64_t value = 0;
  for (const char byte : json.substr(is_negative ? 1 : 0)) {
    if (byte != '.') value = 10 * value + static_cast<unsigned char>(byte - '0');
  }
  return static_cast<std::int64_t>(is_negative ? 0 - value : value);
}

Int128 read_decimal(std::string_view json, std::int32_t scale) {
  const parse::values::Number number = *parse::values::parse_number(json);
  const auto digits = number.significant();
  Int128 value = 0;
  for (std::size_t at = 0; std::cmp_less(at, digits.magnitude + scale); ++at) {
    value = 10 * value + (at < digits.size() ? digits[at] - '0' : 0);
  }
  return number.is_negative ? -value : value;
}

double read_double(std::string_view json) {
  double value = 0;
  std::from_chars(json.begin(), json.end(), value);
  return value;
}

parse::values::Instant read_instant(std::string_view json) {
  return parse_instant(json.substr(1, json.size() - 2), parse::values::DateOrder::unknown).instant;
}

template <std::uint32_t per_second>
Int128 read_ticks(std::string_view json) {
  const auto [seconds, nanoseconds] = read_instant(json);
  return Int128{seconds} * per_second + nanoseconds / (1'000'000'000 / per_second);
}

// A decimal of 16 bytes is the one value with its highest byte first.
template <class Stored, class Value>
char* write_plain(char* out, Value value) {
  write_fixed(out, static_cast<Stored>(value));
  if constexpr (std::is_same_v<Stored, Int128>) std::reverse(out, out + sizeof(Stored));
  return out + sizeof(Stored);
}

template <class Stored, class Read>
class Numbers final : public ValueEncoder {
  static constexpr bool has_deltas =
      std::is_same_v<Stored, std::int32_t> || std::is_same_v<Stored, std::int64_t>;
  using Value = std::conditional_t<has_deltas, std::int64_t, Stored>;

 public:
  explicit Numbers(Read read) : read_(read) {}

  void add(std::span<const std::string_view> values) override {
    held_.resize(held_.size() + values.size());
    std::ranges::transform(values, held_.end() - std::ssize(values),
                           [&](std::string_view json) { return static_cast<Value>(read_(json)); });
  }

  std::size_t held_bytes() const override { return held_.size() * sizeof(Value); }

  Encoding take(PaddedBuffer& page, bool must_be_plain) override {
    if (held_.empty()) return Encoding::plain;
    Value least = held_.front();
    Value greatest = least;
    for (const Value value : held_) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
    least_ = std::min(least, least_.value_or(least));
    greatest_ = std::max(greatest, greatest_.value_or(greatest));

    if constexpr (has_deltas) {
      if (!must_be_plain && held_.size() >= fewest_for_deltas &&
          Int128{greatest} - least < max_delta_range) {
        append_deltas(page, held_);
        held_.clear();
        return Encoding::delta_binary_packed;
      }
    }
    char* end = page.room_for(held_.size() * sizeof(Stored));
    for (const Value value : held_) end = write_plain<Stored>(end, value);
    page.end_at(end);
    held_.clear();
    return Encoding::plain;
  }

  std::optional<Bounds> bounds() const override {
    Bounds bounds{std::string(sizeof(Stored), '\0'), std::string(sizeof(Stored), '\0')};
    // A bound of zero must take in both of a double's zeros.
    write_plain<Stored>(bounds.least.data(), *least_ == 0 ? -Value{} : *least_);
    write_plain<Stored>(bounds.greatest.data(), *greatest_ == 0 ? Value{} : *greatest_);
    return bounds;
  }

 private:
  Read read_;
  std::vector<Value> held_;
  std::optional<Value> least_;
  std::optional<Value> greatest_;
};

template <class Stored, class Read>
std::unique_ptr<ValueEncoder> numbers(Read read) {
  return std::make_unique<Numbers<Stored, Read>>(read);
}

class Booleans final : public ValueEncoder {
 public:
  void add(std::span<const std::string_view> values) override {
    bits_.resize((count_ + values.size() + 7) / 8);
    for (const std::string_view json : values) {
      const bool value = json.front() == 't';
      bits_[count_ / 8] = static_cast<char>(bits_[count_ / 8] | value << count_ % 8);
      ++count_;
      least_ &= value;
      greatest_ |= value;
    }
  }

  std::size_t held_bytes() const override { return bits_.size(); }

  Encoding take(PaddedBuffer& page, bool /*must_be_plain*/) override {
    page.append(bits_);
    bits_.clear();
    count_ = 0;
    return Encoding::plain;
  }

  std::optional<Bounds> bounds() const override {
    return Bounds{std::string(1, least_ ? 1 : 0), std::string(1, greatest_ ? 1 : 0)};
  }

 private:
  std::string bits_;
  std::size_t count_ = 0;
  bool least_ = true;
  bool greatest_ = false;
};

// One end of a range of texts. It keeps just enough of a long one to know that it was cut.
struct TextBound {
  std::string text;
  std::uint64_t prefix;

  // Orders as the padded text does, as far as eight bytes tell.
  static std::uint64_t prefix_of(std::string_view text) {
    const std::uint64_t word = __builtin_bswap64(parse::binary::load<std::uint64_t>(text.data()));
    return text.size() >= sizeof word ? word : word & ~(UINT64_MAX >> 8 * text.size());
  }

  bool is_exact() const { return text.size() <= max_bound_bytes; }

  std::string rounded_down() const {
    std::size_t bytes = std::min(text.size(), max_bound_bytes);
    while (!is_exact() && bytes > 0 && U8_IS_TRAIL(text[bytes])) --bytes;
    return text.substr(0, bytes);
  }

  // Raises the last character that stays a character when its last byte is raised.
  std::optional<std::string> rounded_up() const {
    std::string bound = rounded_down();
    if (is_exact()) return bound;
    while (!bound.empty()) {
      if (bound.back() != '\x7f' && bound.back() != '\xbf') {
        ++bound.back();
        return bound;
      }
      while (bound.size() > 1 && U8_IS_TRAIL(bound.back())) bound.pop_back();
      bound.pop_back();
    }
    return std::nullopt;
  }
};

class Texts final : public ValueEncoder {
 public:
  void add(std::span<const std::string_view> values) override {
    std::size_t bytes = 0;
    for (const std::string_view json : values) bytes += json.size();
    char* end = bytes_.room_for(bytes);
    lengths_.resize(lengths_.size() + values.size());
    std::int64_t* length = lengths_.data() + lengths_.size() - values.size();
    for (const std::string_view json : values) {
      char* const start = end;
      end = write_text(end, json);
      *length++ = end - start;
    }
    bytes_.end_at(end);
  }

  std::size_t held_bytes() const override {
    return bytes_.size() + lengths_.size() * sizeof(std::int64_t);
  }

  Encoding take(PaddedBuffer& page, bool must_be_plain) override {
    const bool is_plain = must_be_plain || lengths_.size() < fewest_for_deltas;
    const char* next = bytes_.data();
    for (const std::int64_t length : lengths_) {
      const std::string_view text(next, next + length);
      next += length;
      widen_bounds(text);
      if (!is_plain) continue;
      append_fixed(page, static_cast<std::uint32_t>(length));
      page.append(text);
    }
    if (!is_plain) {
      append_deltas(page, lengths_);
      page.append(bytes_.view());
    }
    lengths_.clear();
    bytes_.set_size(0);
    return is_plain ? Encoding::plain : Encoding::delta_length_byte_array;
  }

  std::optional<Bounds> bounds() const override {
    const std::optional<std::string> greatest = greatest_.rounded_up();
    if (!greatest) return std::nullopt;
    return Bounds{least_.rounded_down(), *greatest, least_.is_exact(), greatest_.is_exact()};
  }

 private:
  // What a string stands for, and any other value as it is written.
  char* write_text(char* out, std::string_view json) {
    if (json.front() != '"') return parse::write_padded(out, json);
    for (const char* from = json.data() + 1;; from += sizeof(parse::InlineBytes)) {
      const parse::InlineBytes bytes = parse::load_inline(from);
      char* const to = out + (from - json.data() - 1);
      write_fixed(to, bytes);
      const std::size_t plain = parse::unmarked_prefix((bytes == '"') | (bytes == '\\'));
      if (plain == sizeof bytes) continue;
      if (from[plain] == '"') return to + plain;
      parse::values::unescape(json, unescaped_);
      return std::ranges::copy(unescaped_, out).out;
    }
  }

  void widen_bounds(std::string_view text) {
    const std::uint64_t prefix = TextBound::prefix_of(text);
    text = text.substr(0, max_bound_bytes + 1);
    if (prefix <= least_.prefix && text < least_.text) [[unlikely]] {
      least_.text = text;
      least_.prefix = prefix;
    }
    if (prefix >= greatest_.prefix && text > greatest_.text) [[unlikely]] {
      greatest_.text = text;
      greatest_.prefix = prefix;
    }
  }

  PaddedBuffer bytes_;
  std::vector<std::int64_t> lengths_;
  std::string unescaped_;
  TextBound least_{"\xff", UINT64_MAX};  // Above all UTF-8.
  TextBound greatest_{"", 0};
};

}  // namespace

std::unique_ptr<ValueEncoder> make_value_encoder(const ColumnType& type) {
  using enum ColumnType::Kind;
  using std::int32_t, std::int64_t, std::string_view;
  if (type.kind == text) return std::make_unique<Texts>();
  if (type.kind == boolean) return std::make_unique<Booleans>();
  if (type.kind == floating) return numbers<double>(&read_double);
  if (type.kind == date) {
    return numbers<int32_t>([](string_view json) { return read_instant(json).seconds / 86'400; });
  }
  if (type.kind == timestamp) {
    return numbers<int64_t>(type.scale == 3   ? &read_ticks<1000>
                            : type.scale == 6 ? &read_ticks<1'000'000>
                                              : &read_ticks<1'000'000'000>);
  }
  const Physical physical = physical_of(type);
  if (physical == Physical::fixed_bytes) {
    return numbers<Int128>([type](string_view json) { return read_decimal(json, type.scale); });
  }
  const auto digits = [](string_view json) { return read_digits(json); };
  return physical == Physical::int32 ? numbers<int32_t>(digits) : numbers<int64_t>(digits);
}

bool fits_in_nanoseconds(std::string_view json) {
  const Int128 ticks = read_ticks<1'000'000'000>(json);
  return ticks >= INT64_MIN && ticks <= INT64_MAX;
}

}  // namespace sluice::pipeline::parquet
