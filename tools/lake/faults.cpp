#include "tools/lake/faults.h"

#include <algorithm>
#include <array>

namespace sluice::lake {

std::span<const Fault> known_faults() {
  static constexpr auto faults = std::to_array<Fault>({
      {.name = "busy", .error = &errors::busy},
      {.name = "error", .error = &errors::internal},
      {.name = "reset", .withholds_reply = true, .ending = Ending::reset},
      {.name = "cut", .truncates_body = true, .ending = Ending::close},
      {.name = "close", .ending = Ending::close},
      {.name = "empty-page", .empties_page = true},
      {.name = "timeout", .error = &errors::timed_out, .follows_write = true},
      {.name = "corrupt", .corrupts_upload = true},
      {.name = "stall", .is_default = false, .truncates_body = true, .ending = Ending::stall},
  });
  return faults;
}

Faults::Faults(const Settings& settings) : strikes_(settings.faults), random_(settings.seed) {
  const auto& chosen = settings.fault_kinds;
  for (const Fault& fault : known_faults()) {
    if (chosen.empty() ? fault.is_default : std::ranges::count(chosen, fault.name) > 0) {
      enabled_.push_back(&fault);
    }
  }
}

const Fault* Faults::draw(const Request& request, bool is_listing) {
  if (!strikes_(random_)) return nullptr;
  const bool is_write =
      request.method == "PUT" || request.method == "PATCH" || request.method == "DELETE";
  std::vector<const Fault*> fitting = enabled_;
  std::erase_if(fitting, [&](const Fault* fault) {
    return (fault->empties_page && !is_listing) || (fault->follows_write && !is_write) ||
           (fault->corrupts_upload && (!is_write || request.body.empty())) ||
           (fault->truncates_body && request.method == "HEAD");
  });
  return fitting.empty() ? nullptr : fitting[random_() % fitting.size()];
}

bool Faults::apply(const Fault& fault, Transmission& transmission) {
  if ((fault.empties_page || fault.truncates_body) && transmission.status >= 300) return false;
  if (fault.truncates_body) {
    if (transmission.length < 2) return false;
    // At least one byte arrives, so a client that resumes always finishes.
    transmission.length = 1 + random_() % (transmission.length - 1);
  }
  if (fault.withholds_reply) transmission = {};
  if (fault.ending != Ending::keep_alive) transmission.ending = fault.ending;
  return true;
}

}  // namespace sluice::lake
