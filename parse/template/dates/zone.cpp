#include "parse/template/dates/zone.h"

#include <dlfcn.h>
#include <unicode/ucal.h>
#include <unicode/uenum.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "parse/template/fault.h"
#include "parse/template/letters.h"
#include "parse/values/instant.h"
#include "parse/values/text.h"

// ICU's names are macros that add its version.
#define SLUICE_QUOTE(name) #name
#define SLUICE_ICU(function) find<decltype(function)>(SLUICE_QUOTE(function))

namespace sluice::parse::templates {
namespace {

// The part of ICU that has the zones. Linking it, even statically, would slow every start.
class ZoneLibrary {
 public:
  static const ZoneLibrary& get() {
    static const ZoneLibrary library;
    return library;
  }

  using Calendar = std::unique_ptr<UCalendar, decltype(&ucal_close)>;

  Calendar open(std::string_view zone) const {
    const auto known = std::ranges::find_if(
        names_, [&](std::string_view name) { return values::equals_in_any_case(name, zone); });
    if (known == names_.end()) {
      const std::vector<std::string_view> names(names_.begin(), names_.end());
      constexpr std::string_view cure = "use a name such as America/New_York, or +05:30";
      throw Fault(fmt::format("there is no time zone {}; {}", excerpt(zone),
                              zone.size() > 4 ? suggest(zone, names, cure) : std::string(cure)));
    }
    const std::u16string id(known->begin(), known->end());
    UErrorCode status = U_ZERO_ERROR;
    Calendar calendar(open_(id.c_str(), -1, "", UCAL_GREGORIAN, &status), close_);
    if (!calendar) throw Fault(fmt::format("the time zone {} cannot be loaded", excerpt(zone)));
    return calendar;
  }

  std::int32_t offset(const Calendar& calendar, std::int64_t seconds) const {
    UErrorCode status = U_ZERO_ERROR;
    set_time_(calendar.get(), static_cast<double>(seconds) * 1000, &status);
    const std::int32_t standard = get_(calendar.get(), UCAL_ZONE_OFFSET, &status);
    return (standard + get_(calendar.get(), UCAL_DST_OFFSET, &status)) / 1000;
  }

 private:
  static constexpr const char* file = "libicui18n.so." U_ICU_VERSION_SHORT;

  ZoneLibrary() {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUEnumerationPointer all(SLUICE_ICU(ucal_openTimeZones)(&status));
    while (const char* next = uenum_next(all.getAlias(), nullptr, &status)) {
      // ICU has Java's abbreviations, in which BST is Bangladesh and EST has no summer.
      const std::string_view name = next;
      if (name.size() != 3 || name == "GMT" || name == "CET") names_.emplace_back(name);
    }
  }

  template <class Function>
  Function* find(const char* name) const {
    void* const function = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    if (function == nullptr) {
      throw Fault(fmt::format("time zones need {}; install ICU, or use an offset", file));
    }
    return reinterpret_cast<Function*>(function);
  }

  void* handle_ = dlopen(file, RTLD_LAZY);
  decltype(&ucal_open) open_ = SLUICE_ICU(ucal_open);
  decltype(&ucal_close) close_ = SLUICE_ICU(ucal_close);
  decltype(&ucal_setMillis) set_time_ = SLUICE_ICU(ucal_setMillis);
  decltype(&ucal_get) get_ = SLUICE_ICU(ucal_get);
  std::vector<std::string> names_;
};

}  // namespace

std::int32_t zone_offset(std::string_view zone, std::int64_t seconds) {
  if (zone.empty() || values::equals_in_any_case(zone, "UTC")) return 0;
  if (zone.starts_with('+') || zone.starts_with('-')) {
    const auto parsed = values::parse_instant(fmt::format("1970-01-01T00:00{}", zone), {});
    if (parsed.fault.empty()) return parsed.offset_seconds;
  }
  // A calendar changes when it is read, so each thread has its own.
  constexpr std::size_t max_calendars = 1024;
  thread_local std::map<std::string, ZoneLibrary::Calendar, std::less<>> calendars;
  const ZoneLibrary& library = ZoneLibrary::get();
  auto found = calendars.find(zone);
  if (found == calendars.end()) {
    if (calendars.size() == max_calendars) calendars.clear();
    found = calendars.emplace(zone, library.open(zone)).first;
  }
  return library.offset(found->second, seconds);
}

}  // namespace sluice::parse::templates
