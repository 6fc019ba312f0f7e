#pragma once

#include <stdexcept>

namespace sluice::parse {

// A fault that makes a whole file unreadable. The message says what is wrong and what to try;
// the caller adds the file's name.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace sluice::parse
