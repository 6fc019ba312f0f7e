#pragma once

#include <cstdint>
#include <string_view>

namespace sluice::pipeline {

// Takes finished output, always in whole lines.
class TextSink {
 public:
  virtual ~TextSink() = default;
  virtual void write(std::string_view lines) = 0;
};

class RejectSink {
 public:
  virtual ~RejectSink() = default;
  virtual void reject(std::uint64_t line, std::string_view cause, std::string_view raw) = 0;
};

}  // namespace sluice::pipeline
