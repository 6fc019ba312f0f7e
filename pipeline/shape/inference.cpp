#include "pipeline/shape/inference.h"

#include <charconv>

#include <fmt/core.h>

#include "parse/fields/member_splitter.h"
#include "parse/format_error.h"
#include "parse/json_text.h"
#include "parse/values/number.h"
#include "parse/values/text.h"
#include "pipeline/record_buffer.h"

namespace sluice::pipeline {
namespace {

using namespace parse::values;

// What a value can be without loss. A column can be what all of its values can.
enum Fits : std::uint8_t { nothing = 0, integer = 1, floating = 2, boolean = 4, anything = 7 };

constexpr std::size_t exact_digits = 15;  // A double holds any number of this many.

// Only what is a JSON number as it stands, so that 007, +1 and 1. stay as they were written.
unsigned fits_of_number(std::string_view text) {
  const std::string_view bare = text.substr(text.starts_with('-') ? 1 : 0);
  if (bare.empty() || !is_digit(bare.front()) || !is_digit(bare.back()) || text == "-0" ||
      (bare.size() > 1 && bare[0] == '0' && is_digit(bare[1]))) {
    return nothing;
  }
  const std::optional<Number> number = parse_number(text);
  if (!number) return nothing;
  const std::size_t whole = std::max<std::size_t>(number->whole.size(), 1);
  const std::size_t digits = whole + number->fraction.size();
  const bool is_whole = whole == bare.size();
  const bool is_plain = is_whole || digits + 1 == bare.size();
  if (is_plain && digits <= exact_digits) return is_whole ? integer | floating : floating;

  // 12E345 is more often a code than a number.
  if (!is_plain && number->fraction.empty() && (bare[whole] == '.' || is_digit(bare[whole + 1]))) {
    return nothing;
  }
  std::int64_t value = 0;
  if (is_whole)
    return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc()
               ? integer
               : nothing;
  return survives_as_double(text, *number) ? floating : nothing;
}

unsigned fits_of(std::string_view json) {
  if (is_missing(json)) return anything;
  const std::string_view text = json.starts_with('"') ? json.substr(1, json.size() - 2) : json;
  if (is_digit(text.back())) return fits_of_number(text);
  return equals_in_any_case(text, "true") || equals_in_any_case(text, "false") ? boolean : nothing;
}

class Inference final : public RecordSink {
 public:
  Inference(RecordSink& next, const ColumnTypes& declared, const ScratchMaker& make_scratch,
            std::size_t max_bytes)
      : next_(next), spool_(make_scratch), max_bytes_(max_bytes) {
    for (const auto& type : declared) splitter_.number_of(type.first);
    fits_.resize(declared.size(), nothing);
  }

  void add(const Records& records) override {
    for (std::size_t index = 0; index < records.size(); ++index) {
      if (!records[index].starts_with('{')) continue;
      splitter_.split(records[index], [&](std::uint32_t number, std::string_view value) {
        if (number >= fits_.size()) fits_.resize(number + 1, anything);
        if (fits_[number] != nothing) fits_[number] &= fits_of(value);
        return true;
      });
      if (splitter_.retained_bytes() > max_bytes_) {
        throw parse::FormatError(
            fmt::format("--infer-types has met {} different fields, too many for --memory; raise "
                        "it, or name the types with --types",
                        splitter_.name_count()));
      }
    }
    spool_.append(records);
  }

  void finish() override {
    RecordBuffer typed;
    spool_.replay([&](const Records& records) {
      // "" grows most, into null.
      char* out = typed.text.room_for(2 * records.text.size());
      for (std::size_t index = 0; index < records.size(); ++index) {
        out = write_typed(out, records[index]);
        *out++ = '\n';
        typed.ends.push_back(static_cast<std::uint32_t>(out - typed.text.data()));
      }
      typed.text.end_at(out);
      typed.origins.assign(records.origins.begin(), records.origins.end());
      typed.pass_to(next_);
    });
  }

  std::size_t retained_bytes() const override {
    return spool_.retained_bytes() + splitter_.retained_bytes();
  }

 private:
  char* write_typed(char* out, std::string_view record) {
    const char* copied = record.data();
    if (record.starts_with('{')) {
      splitter_.split(record, [&](std::uint32_t number, std::string_view value) {
        const unsigned fits = fits_[number];
        if (fits == nothing || fits == anything || value.front() != '"') return true;
        out = parse::write_padded(out, {copied, value.data()});
        copied = value.data() + value.size();
        if (value.size() == 2 || fits == boolean) {
          const std::string_view word = value.size() == 2   ? "null"
                                        : value.size() == 6 ? "true"
                                                            : "false";
          out += word.copy(out, word.size());
        } else {
          out = parse::write_padded(out, value.substr(1, value.size() - 2));
        }
        return true;
      });
    }
    return parse::write_padded(out, {copied, record.data() + record.size()});
  }

  RecordSink& next_;
  RecordSpool spool_;
  std::size_t max_bytes_;
  parse::fields::MemberSplitter splitter_;
  std::vector<std::uint8_t> fits_;  // By the splitter's numbers.
};

}  // namespace

std::unique_ptr<RecordSink> make_inference(RecordSink& next, const ColumnTypes& declared,
                                           const ScratchMaker& make_scratch,
                                           std::size_t max_bytes) {
  return std::make_unique<Inference>(next, declared, make_scratch, max_bytes);
}

}  // namespace sluice::pipeline
