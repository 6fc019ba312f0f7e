#pragma once

#include <optional>

#include "io/environment.h"
#include "io/http/url.h"

namespace sluice::io::http {

// HTTPS_PROXY and NO_PROXY, in either case.
class ProxyRules {
 public:
  // Throws UsageError if the proxy is not an http:// address.
  explicit ProxyRules(const Environment& environment);

  // Null if `origin` is reached directly.
  const Url* proxy_for(const Origin& origin) const;

 private:
  std::optional<Url> proxy_;
  std::string exceptions_;
};

}  // namespace sluice::io::http
