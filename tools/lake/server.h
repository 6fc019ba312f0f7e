#pragma once

#include <cstdint>
#include <functional>

#include "tools/lake/certificates.h"
#include "tools/lake/service.h"

namespace sluice::lake {

struct Ports {
  std::uint16_t blob;
  std::uint16_t dfs;
  std::uint16_t proxy;
  std::uint16_t identity;
};

// Listens on 127.0.0.1, calls `ready`, and serves on this thread until SIGTERM or SIGINT.
void serve(Service& service, SSL_CTX* tls, const std::function<void(Ports)>& ready);

}  // namespace sluice::lake
