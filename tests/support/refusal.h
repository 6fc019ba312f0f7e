#pragma once

#include <functional>
#include <string>

#include "io/error.h"

namespace sluice::test {

// The message of the UsageError that `action` throws.
inline std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const io::UsageError& error) {
    return error.what();
  }
  return "not refused";
}

}  // namespace sluice::test
