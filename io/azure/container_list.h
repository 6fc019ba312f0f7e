#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "io/access.h"
#include "io/async.h"
#include "io/entry.h"
#include "io/environment.h"

namespace sluice::io::azure {

class Session;

// Whether `location` is empty, or a lake URL that ends before its container.
bool names_an_account(std::string_view location);

// The containers of the account that such a location, or else the environment, names.
class ContainerList {
 public:
  // Throws UsageError.
  ContainerList(EventLoop& loop, std::string_view location, const Access& access,
                const Environment& environment);
  ~ContainerList();

  // Nothing if this principal may not list containers. Throws StoreError.
  Async<std::optional<ListPage>> page(std::string continuation);

  void cancel();

 private:
  std::unique_ptr<Session> session_;
};

}  // namespace sluice::io::azure
