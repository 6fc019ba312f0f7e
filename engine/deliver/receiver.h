#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/http/message.h"

namespace sluice::engine {

// Where pages are posted and with which headers, and how to speak of it without its secrets.
class Receiver {
 public:
  // What errors call the URL, and how they say to write a header.
  struct Terms {
    std::string_view subject;
    std::string_view header_usage;
  };
  static constexpr Terms of_destination{"the destination",
                                        "--header 'Name: value' or --header-env Name=VARIABLE"};

  // Throws UsageError.
  Receiver(std::string_view url, io::http::Pairs headers, Terms terms = of_destination);

  // The URL without its user and its query.
  const std::string& name() const { return name_; }

  // The name, and a digest of those query parameters that are not credentials.
  const std::string& identity() const { return identity_; }

  // `page` must outlive the request.
  io::http::Request request_for(std::string_view id, std::string_view page) const;

  // The status and the start of the body, on one line and with any secret that it echoes hidden.
  std::string describe(const io::http::Response& response) const;

 private:
  void add_header(std::string name, std::string value, const Terms& terms);
  void add_secret(std::string_view secret);

  io::http::Request request_;
  std::string name_;
  std::string identity_;
  std::vector<std::string> secrets_;  // The longest first.
};

}  // namespace sluice::engine
