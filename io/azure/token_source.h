#pragma once

#include <exception>

#include "io/azure/identity.h"
#include "io/http/client.h"

namespace sluice::io::azure {

inline constexpr std::string_view storage_scope = "https://storage.azure.com/.default";

// An identity's token for one scope. It is renewed in the background well before it
// expires, so requests wait only for the first one.
class TokenSource {
 public:
  TokenSource(EventLoop& loop, http::Client& client, Identity identity, std::string_view scope)
      : loop_(loop),
        client_(client),
        identity_(std::move(identity)),
        scope_(scope),
        renewed_(loop) {}

  Async<std::string> token();

  bool has_had_token() const { return !token_.empty(); }

  // The service has refused this token, so it is not handed out again.
  void discard(std::string_view token);

 private:
  using Clock = std::chrono::steady_clock;

  Async<> renew();

  EventLoop& loop_;
  http::Client& client_;
  Identity identity_;
  std::string scope_;
  Signal renewed_;
  bool renewing_ = false;
  std::exception_ptr failure_;
  std::string token_;
  Clock::time_point refresh_at_;
  Clock::time_point expires_at_;
};

}  // namespace sluice::io::azure
