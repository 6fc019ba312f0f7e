#pragma once

#include <optional>
#include <string>

#include "engine/deliver/receiver.h"
#include "engine/options.h"
#include "io/environment.h"

namespace sluice::engine {

// The receiver that --notify names. Every part of its URL is taken for a secret.
class Hook {
 public:
  // Nothing if there is none. Throws UsageError.
  static std::optional<Hook> of(const Options& options, const io::Environment& environment);

  // Returns within a few seconds, with the reason if `json` was not acknowledged.
  std::optional<std::string> post(std::string_view json) const;

 private:
  Hook(Receiver receiver, std::string ca_file, io::Environment environment)
      : receiver_(std::move(receiver)),
        ca_file_(std::move(ca_file)),
        environment_(std::move(environment)) {}

  Receiver receiver_;
  std::string ca_file_;
  io::Environment environment_;
};

}  // namespace sluice::engine
