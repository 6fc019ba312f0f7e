#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "io/error.h"

namespace sluice::engine::job_file {

struct Place {
  std::string file;
  int line = 0;  // From 1, or 0 for the file as a whole.
  int column = 0;

  std::string text() const {
    return line == 0 ? file : fmt::format("{}:{}:{}", file, line, column);
  }
};

// Its message starts with its place.
class Fault : public io::UsageError {
 public:
  Fault(Place place, std::string_view cause)
      : UsageError(io::redact(fmt::format("{}: {}", place.text(), cause))),
        place_(std::move(place)) {}

  const Place& place() const { return place_; }

 private:
  Place place_;
};

// What is wrong with a job, gathered so that all of it can be shown at once.
struct Findings {
  std::vector<Fault> faults;
  std::vector<Fault> notes;  // What could not be judged.

  // Returns whether `step` got to its end.
  template <class Step>
  bool attempt(Step step) {
    try {
      step();
      return true;
    } catch (const Fault& fault) {
      faults.push_back(fault);
      return false;
    }
  }
};

}  // namespace sluice::engine::job_file
