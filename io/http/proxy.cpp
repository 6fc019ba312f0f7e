#include "io/http/proxy.h"

#include <vector>

#include <boost/algorithm/string.hpp>

#include "io/error.h"

namespace sluice::io::http {

ProxyRules::ProxyRules(const Environment& environment)
    : exceptions_(boost::algorithm::to_lower_copy(environment.first_of({"no_proxy", "NO_PROXY"}))) {
  const std::string address = environment.first_of({"https_proxy", "HTTPS_PROXY"});
  if (address.empty()) return;
  proxy_ = parse_url(address.find("://") == std::string::npos ? "http://" + address : address);
  if (!proxy_ || proxy_->origin.tls) {
    throw UsageError(
        "HTTPS_PROXY must look like http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with any "
        "special character in the password percent-encoded");
  }
}

const Url* ProxyRules::proxy_for(const Origin& origin) const {
  if (!proxy_ || !origin.tls) return nullptr;
  std::vector<std::string> patterns;
  boost::algorithm::split(patterns, exceptions_,
                          [](char byte) { return byte == ',' || byte == ' '; });
  for (std::string& pattern : patterns) {
    if (pattern == "*") return nullptr;
    pattern.erase(0, pattern.find_first_not_of("*."));
    if (pattern.empty()) continue;
    for (const std::string& name : {origin.host, origin.host_and_port()}) {
      if (name == pattern || name.ends_with('.' + pattern)) return nullptr;
    }
  }
  return &*proxy_;
}

}  // namespace sluice::io::http
