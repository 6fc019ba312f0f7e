#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "tools/lake/call.h"

namespace sluice::lake {

// A JSON line per request. It leaves out the query and the credentials, so it holds no secrets.
class RequestLog {
 public:
  // An empty path turns the log off.
  explicit RequestLog(const std::string& path);

  void add(const Call& call, std::string_view operation, std::string_view fault,
           const Transmission& transmission);

 private:
  std::ofstream file_;
};

}  // namespace sluice::lake
