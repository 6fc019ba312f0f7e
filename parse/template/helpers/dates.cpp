#include <array>

#include <fmt/core.h>

#include "parse/template/dates/format.h"
#include "parse/template/dates/tokens.h"
#include "parse/template/dates/zone.h"
#include "parse/template/fault.h"
#include "parse/template/helpers/helper.h"

namespace sluice::parse::templates {
namespace {

bool reads_a_zone(std::string_view format) {
  bool found = false;
  for_each_token(format, [&](const FormatToken& token) {
    found = found || token.letter == 'Z' || token.letter == 'X' || token.letter == 'x';
  });
  return found;
}

// A result that is shown in the run's zone reads a date without one in that zone too, or else it
// could show another day than was written.
values::Instant instant_of(const Call& call, const Value& date, std::string_view format,
                           std::string_view shown_in) {
  if (format.empty() && date.kind == Value::Kind::number)
    return instant_after({}, integer_of(date.text));
  values::ParsedInstant parsed;
  if (format.empty()) {
    parsed = values::parse_instant(date.text, call.run().date_order);
  } else {
    parsed.instant = parse_date(date.text, format);
  }
  if (!parsed.fault.empty()) throw Fault(fmt::format("{} {}", excerpt(date.text), parsed.fault));
  const std::string& zone = call.run().zone;
  if (!zone.empty() && shown_in.empty() && !parsed.has_zone && !reads_a_zone(format))
    parsed.instant.seconds = seconds_at_local_time(zone, parsed.instant.seconds);
  return parsed.instant;
}

// All the punctuation of the result comes from the format.
Value formatted(const Call& call, values::Instant instant, const Value& format,
                std::string_view zone) {
  if (zone.empty()) zone = call.run().zone;
  const std::int32_t offset = zone_offset(zone, instant.seconds);
  if (format.is_blank()) {
    const auto shown = zone.empty() ? std::nullopt : std::optional(offset);
    return {iso_text(instant, shown, call.arena()), Value::Kind::text, true};
  }
  return {call.arena().keep(format_date(instant, offset, format.text)), Value::Kind::text,
          format.is_trusted};
}

Value now(const Call& call) {
  return formatted(call, call.run().started, call[0], call.text(1));
}

Value reformat(const Call& call) {
  if (call[1].is_blank()) return {};
  const std::string_view zone = call.text(3);
  return formatted(call, instant_of(call, call[1], call.text(2), zone), call[0], zone);
}

Value add(const Call& call) {
  if (call[0].is_blank()) return {};
  const std::string_view zone = call.text(2);
  return formatted(call, instant_after(instant_of(call, call[0], {}, zone), call.integer(1)), {},
                   zone);
}

constexpr std::array helpers = {
    Helper{"date format [zone]", now},
    Helper{"timestamp [format] [zone]", now},
    Helper{"dateFormat format date [inFormat] [zone]", reformat},
    Helper{"dateAdd date [MILLISECONDS] [zone]", add},
};

}  // namespace

std::span<const Helper> date_helpers() {
  return helpers;
}

}  // namespace sluice::parse::templates
