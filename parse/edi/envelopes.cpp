#include "parse/edi/envelopes.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "parse/format_error.h"
#include "parse/json_text.h"

namespace sluice::parse::edi {
namespace {

// Every message repeats its envelopes, so only this much of service segments goes with them.
constexpr std::size_t max_carried_bytes = 4096;

using Names = std::array<std::string_view, 5>;  // Of an element's components.

constexpr std::array<std::string_view, 15> isa_names{"authorization_qualifier",
                                                     "authorization",
                                                     "security_qualifier",
                                                     "security",
                                                     "sender_qualifier",
                                                     "sender",
                                                     "receiver_qualifier",
                                                     "receiver",
                                                     "date",
                                                     "time",
                                                     "standard",
                                                     "version",
                                                     "control",
                                                     "acknowledgment_requested",
                                                     "usage"};

constexpr std::array<Names, 8> gs_names{
    {{"type"}, {"sender"}, {"receiver"}, {"date"}, {"time"}, {"control"}, {"agency"}, {"version"}}};

constexpr std::array<Names, 11> unb_names{{
    {"syntax", "version", "code_list_version", "encoding", "release"},
    {"sender", "sender_qualifier", "sender_routing", "sender_sub_routing"},
    {"receiver", "receiver_qualifier", "receiver_routing", "receiver_sub_routing"},
    {"date", "time"},
    {"control"},
    {"password", "password_qualifier"},
    {"application"},
    {"priority"},
    {"acknowledgment_requested"},
    {"agreement"},
    {"test"},
}};

constexpr std::array<Names, 8> ung_names{{
    {"type"},
    {"sender", "sender_qualifier"},
    {"receiver", "receiver_qualifier"},
    {"date", "time"},
    {"control"},
    {"agency"},
    {"version", "release", "association"},
    {"password"},
}};

std::span<const Names> names_of(Tag header) {
  if (header == x12.group.header) return gs_names;
  if (header == edifact.group.header) return ung_names;
  return unb_names;
}

std::string& add_key(std::string& members, std::string_view name) {
  return members.append(",\"").append(name).append("\":");
}

void add_string(std::string& members, std::string_view escaped) {
  ((members += '"') += escaped) += '"';
}

void require_utf8(std::string_view text) {
  if (!is_utf8(text)) throw FormatError(std::string(encoding_cause));
}

}  // namespace

std::optional<std::string> trailer_fault(const Wrapper& wrapper, const Values& trailer,
                                         std::string_view control, std::uint64_t count,
                                         std::string_view things) {
  const std::string stated_count = element_of(trailer, 1);
  if (number_in(stated_count) != count) {
    return fmt::format("{} gives {} as the count of {}, but {} {} has {}", text_of(wrapper.trailer),
                       shown(stated_count), things, wrapper.noun, shown(control), count);
  }
  const std::string stated = element_of(trailer, 2);
  if (stated == control || (wrapper.has_numeric_control && number_in(stated) &&
                            number_in(stated) == number_in(control))) {
    return std::nullopt;
  }
  return fmt::format("{} gives {} as the control number, but its {} gives {}",
                     text_of(wrapper.trailer), shown(stated), text_of(wrapper.header),
                     shown(control));
}

void Envelopes::doubt(std::string_view cause, std::string_view cure) const {
  if (!lenient_) throw FormatError(fmt::format("{}; {}", cause, cure));
}

void Envelopes::open(Level& level) {
  level.is_open = true;
  level.has_messages = false;
  level.count = 0;
  level.control.clear();
  if (&level == &interchange_) has_groups_ = standard_ == &x12;
  ++revision_;
}

void Envelopes::describe(Level& level, const Wrapper& wrapper, Values header) {
  level.control = element_of(header, wrapper.control_element);
  const std::span<const Names> names = names_of(wrapper.header);
  Role end = header.next(Role::element).end;
  for (std::size_t element = 0; end != Role::terminator; ++element) {
    const Names own = element < names.size() ? names[element] : Names{};
    std::size_t component = 0;
    do {
      const Value value = header.next(own[1].empty() ? Role::element : Role::component);
      end = value.end;
      if (const std::string_view text = without_spaces(value.text); !text.empty()) {
        if (component < own.size() && !own[component].empty()) {
          add_key(level.members, own[component]);
        } else {
          level.members += ',' + unnamed_key(element + 1, own[1].empty() ? 0 : component + 1);
        }
        add_string(level.members, text);
      }
      ++component;
    } while (end < Role::element);
  }
  require_utf8(level.members);
}

void Envelopes::open_interchange(const Isa& isa) {
  standard_ = &x12;
  open(interchange_);
  for (std::size_t index = 0; index < isa_names.size(); ++index) {
    const std::string_view text = without_spaces(isa.elements[index]);
    if (text.empty()) continue;
    std::array<char, max_escape_bytes * opening_bytes> escaped;
    char* end = escaped.data();
    for (const char byte : text) end = write_escaped(end, byte);
    add_string(add_key(interchange_.members, isa_names[index]), {escaped.data(), end});
  }
  require_utf8(interchange_.members);
  interchange_.control = without_spaces(isa.elements[x12.interchange.control_element - 1]);
}

void Envelopes::open_interchange(const Values& unb, std::string_view decimal_mark) {
  standard_ = &edifact;
  open(interchange_);
  describe(interchange_, edifact.interchange, unb);
  if (!decimal_mark.empty()) {
    append_json_string(add_key(interchange_.members, "decimal_mark"), decimal_mark);
  }
}

void Envelopes::open_missing_interchange(const Standard& standard) {
  standard_ = &standard;
  open(interchange_);
}

void Envelopes::open_group(const Values& header) {
  abandon(group_, standard_->group, "another group starts", lenient_cure);
  has_groups_ = true;
  ++interchange_.count;
  open(group_);
  describe(group_, standard_->group, header);
}

void Envelopes::open_message() {
  if (!group_.is_open && standard_ == &x12) doubt("ST stands outside any group, as GS is missing");
  count_message();
  for (Level* const level : {&interchange_, &group_}) {
    if (!level->service.empty() && !level->has_messages) {
      level->service.back() = ']';
      add_key(level->members, "segments").append(1, '[') += std::exchange(level->service, {});
      ++revision_;
    }
    deliver_service(*level);
    level->has_messages = true;
  }
}

void Envelopes::add_service(const Segment& segment, const SegmentWriter& writer) {
  // Enough for a segment that is nothing but empty repetitions.
  const std::size_t room = 10 * (segment.end - segment.begin) + 64;
  PaddedBuffer text;
  text.reserve(room);
  JsonOut out(text.data(), room);
  writer.write_plain({&segment, 1}, out);
  const std::string_view written(text.data(), out.position());
  require_utf8(written);

  Level& level = group_.is_open ? group_ : interchange_;
  if (level.service.empty()) level.first_service = segment.tag;
  level.service += written;
  // A package counts as a message does, and is a record of its own.
  if (segment.tag == package_tag) count_message();
  if (segment.tag == tag_of("UNP") ||
      (level.service.size() > max_carried_bytes && segment.tag != package_tag)) {
    deliver_service(level);
  }
}

void Envelopes::deliver_service(Level& level) {
  if (level.service.empty()) return;
  level.service.pop_back();
  deliver_(fmt::format(R"({{"type":"{}","control":null,{}"segments":[{}]}})"
                       "\n",
                       text_of(level.first_service), json(), std::exchange(level.service, {})));
}

void Envelopes::close(Level& level) {
  deliver_service(level);
  level.is_open = false;
  level.members.clear();
  ++revision_;
}

void Envelopes::close_group(const Values& trailer) {
  const Wrapper& group = standard_->group;
  if (!group_.is_open) {
    doubt(fmt::format("{} has no {} before it", text_of(group.trailer), text_of(group.header)));
  } else if (const auto fault =
                 trailer_fault(group, trailer, group_.control, group_.count, "messages")) {
    doubt(*fault);
  }
  close(group_);
}

void Envelopes::close_interchange(const Values& trailer) {
  abandon(group_, standard_->group, "the interchange ends", lenient_cure);
  if (const auto fault = trailer_fault(standard_->interchange, trailer, interchange_.control,
                                       interchange_.count, has_groups_ ? "groups" : "messages")) {
    doubt(*fault);
  }
  close(interchange_);
}

void Envelopes::abandon(Level& level, const Wrapper& wrapper, std::string_view event,
                        std::string_view cure) {
  if (!level.is_open) return;
  doubt(fmt::format("{} before the {} of {} {}", event, text_of(wrapper.trailer), wrapper.noun,
                    shown(level.control)),
        cure);
  close(level);
}

void Envelopes::abandon(std::string_view event, std::string_view cure) {
  if (!is_open()) return;
  abandon(group_, standard_->group, event, cure);
  abandon(interchange_, standard_->interchange, event, cure);
}

std::string Envelopes::json() const {
  std::string text;
  text.reserve(interchange_.members.size() + group_.members.size() + 64);
  for (const Level* const level : {&interchange_, &group_}) {
    text += level == &group_ ? R"("group":)" : R"("interchange":)";
    if (level->members.empty()) {
      text += "null,";
    } else {
      text.append(1, '{').append(level->members, 1).append("},");
    }
  }
  return text;
}

}  // namespace sluice::parse::edi
