#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace sluice::parse::binary {

// Learns from finished pieces how much JSON a unit of input makes, so that the walk can size the
// next ones. Compression and dictionaries put that beyond knowing beforehand.
class OutputGauge {
 public:
  explicit OutputGauge(double first_guess) : json_per_unit_(first_guess) {}

  // From any thread.
  void note(std::size_t units, std::size_t json_bytes) {
    if (units == 0 || json_bytes == 0) return;
    json_per_unit_.store(static_cast<double>(json_bytes) / static_cast<double>(units),
                         std::memory_order_relaxed);
  }

  // From 1 to `most`.
  std::size_t input_for(std::size_t json_bytes, std::size_t most) const {
    const double units =
        static_cast<double>(json_bytes) / json_per_unit_.load(std::memory_order_relaxed);
    return std::max<std::size_t>(1, std::min(static_cast<std::size_t>(units), most));
  }

 private:
  std::atomic<double> json_per_unit_;
};

}  // namespace sluice::parse::binary
