#pragma once

#include <exception>

#include "io/azure/account.h"
#include "io/http/client.h"

namespace sluice::io::azure {

// A service principal's token for storage. It is renewed in the background well before it
// expires, so requests wait only for the first one.
class TokenSource {
 public:
  TokenSource(EventLoop& loop, http::Client& client, ServicePrincipal principal)
      : loop_(loop), client_(client), principal_(std::move(principal)), renewed_(loop) {}

  Async<std::string> token();

  // The service has refused this token, so it is not handed out again.
  void discard(std::string_view token);

 private:
  using Clock = std::chrono::steady_clock;

  Async<> renew();

  EventLoop& loop_;
  http::Client& client_;
  ServicePrincipal principal_;
  Signal renewed_;
  bool renewing_ = false;
  std::exception_ptr failure_;
  std::string token_;
  Clock::time_point refresh_at_;
  Clock::time_point expires_at_;
};

}  // namespace sluice::io::azure
