#pragma once

#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "tools/lake/errors.h"
#include "tools/lake/message.h"
#include "tools/lake/settings.h"

namespace sluice::lake {

// A way to misbehave, described by its effects. To add one, add a row in faults.cpp.
struct Fault {
  std::string_view name;
  bool is_default = true;
  const Error* error = nullptr;  // Sent in place of the real reply.
  bool follows_write = false;    // The error comes after a write has taken effect.
  bool corrupts_upload = false;
  bool empties_page = false;
  bool truncates_body = false;
  bool withholds_reply = false;
  Ending ending = Ending::keep_alive;
};

std::span<const Fault> known_faults();

class Faults {
 public:
  explicit Faults(const Settings& settings);

  // Null for a request that is left alone.
  const Fault* draw(const Request& request, bool is_listing);

  // False if the reply gave the fault nothing to work on, such as no body to cut.
  bool apply(const Fault& fault, Transmission& transmission);

 private:
  std::vector<const Fault*> enabled_;
  std::bernoulli_distribution strikes_;
  std::mt19937_64 random_;
};

}  // namespace sluice::lake
