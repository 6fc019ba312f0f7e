#pragma once

#include <future>

#include <boost/json/parse.hpp>

#include "tests/support/export_fixture.h"
#include "tests/support/webhook.h"

namespace sluice::test {

namespace json = boost::json;
using testing::Not;

// Throws unless each line is JSON.
inline std::vector<json::value> log_of(std::string_view errors) {
  std::vector<json::value> entries;
  for (const std::string& line : split_lines(errors)) entries.push_back(json::parse(line));
  return entries;
}

inline std::string text_at(const json::value& value, std::string_view pointer) {
  return std::string(value.at_pointer(pointer).as_string());
}

// An endpoint that answers nothing until it is released, which keeps an export to it running.
class HeldEndpoint {
 public:
  HeldEndpoint() {
    webhook_.answer_with([released = release_.get_future().share()](const Webhook::Post&) {
      released.wait();
      return Webhook::Reply{};
    });
  }
  ~HeldEndpoint() { release(); }

  std::string url() const { return webhook_.url(); }
  void release() { release_ = {}; }

 private:
  std::promise<void> release_;
  Webhook webhook_;
};

}  // namespace sluice::test
