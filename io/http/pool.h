#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "io/environment.h"
#include "io/http/connection.h"
#include "io/http/proxy.h"
#include "io/http/settings.h"

namespace sluice::io::http {

// Sends single requests over connections that it opens, keeps and reuses.
class Pool {
 public:
  Pool(EventLoop& loop, const Settings& settings, const Environment& environment);

  // `throttle`, which paces the bytes, may be null.
  Async<Response> send(const Request& request, BodySink* sink, std::chrono::milliseconds timeout,
                       Throttle* throttle);

  // Closes every connection; requests in progress and later ones throw Cancelled.
  void cancel();

 private:
  using Clock = std::chrono::steady_clock;

  struct Idle {
    std::unique_ptr<Connection> connection;
    Clock::time_point since;
  };

  struct Resolved {
    Addresses addresses;
    Clock::time_point when;
  };

  std::unique_ptr<Connection> take_idle(const Origin& origin);
  Async<> open(Connection& connection, const Origin& origin);
  Async<Addresses> resolve(const Origin& origin);

  EventLoop& loop_;
  ProxyRules proxies_;
  TlsContext tls_;
  std::map<Origin, std::deque<Idle>> idle_;
  std::map<Origin, Resolved> resolved_;
  std::set<Connection*> busy_;
  std::shared_ptr<Tally> tally_;
  bool cancelled_ = false;
};

}  // namespace sluice::io::http
