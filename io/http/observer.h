#pragma once

#include <chrono>
#include <string_view>

#include "io/http/message.h"

namespace sluice::io::http {

// One attempt at a request, as it was sent: with every secret in it.
struct Exchange {
  const Request& request;
  const Response* response;  // Null if no whole reply came, and then `fault` says why.
  std::string_view fault;
  int attempt;  // From 1.
  std::chrono::steady_clock::duration duration;
  bool is_sign_in;
};

// Is told of each attempt once it has ended, on the thread of whichever client made it.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void note(const Exchange& exchange) = 0;
};

}  // namespace sluice::io::http
