#include "engine/state/location.h"

#include "engine/fingerprint.h"
#include "io/error.h"

namespace sluice::engine {

std::filesystem::path default_state_directory(std::string_view identity,
                                              const io::Environment& environment) {
  std::filesystem::path base = environment.get("XDG_STATE_HOME");
  if (base.empty()) {
    if (environment.get("HOME").empty())
      throw io::UsageError("HOME is not set, so name a folder for the journal with --state");
    base = std::filesystem::path(environment.get("HOME")) / ".local/state";
  }
  return base / "sluice" / fingerprint({identity}).hex().substr(0, 16);
}

}  // namespace sluice::engine
