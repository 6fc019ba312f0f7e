#include "io/http/client.h"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include "io/error.h"
#include "io/http/observer.h"
#include "io/http/pool.h"
#include "io/http/throttle.h"

namespace sluice::io::http {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Kind = TransportError::Kind;

constexpr std::chrono::milliseconds probe_timeout = 2s;
constexpr int probe_retries = 2;
// A host that has never answered is more likely misspelt than down.
constexpr int first_contact_retries = 5;

// A service drops a transfer that trickles, so a small bandwidth is shared among few connections.
Settings fitted_to_bandwidth(Settings settings) {
  constexpr std::uint64_t least_rate_of_connection = 64 << 10;
  if (settings.byte_rate) {
    const std::size_t most = settings.byte_rate->per_second() / least_rate_of_connection;
    settings.max_connections = std::min(settings.max_connections, most + 1);
  }
  return settings;
}

std::unique_ptr<Throttle> throttle_for(EventLoop& loop, const std::shared_ptr<RateLimit>& limit) {
  return limit ? std::make_unique<Throttle>(loop, limit) : nullptr;
}

}  // namespace

Client::Client(EventLoop& loop, const Settings& settings, const Environment& environment,
               Manners manners)
    : loop_(loop),
      settings_(fitted_to_bandwidth(settings)),
      manners_(manners),
      pool_(std::make_unique<Pool>(loop, settings, environment)),
      byte_throttle_(throttle_for(loop, settings.byte_rate)),
      request_throttle_(throttle_for(loop, settings.request_rate)),
      limit_(settings_.max_connections, manners.first_connections),
      turns_(loop, settings.adaptive ? limit_.value() : settings_.max_connections) {}

Client::~Client() = default;

Async<Response> Client::perform(Call& call) {
  std::uint64_t replies_at_last_retry = final_replies_;
  for (int retry = 0, attempts = 0;; ++settings_.tally->retries) {
    const std::uint64_t progress = call.progress();
    Attempt last = co_await attempt(call, ++attempts);
    if (last.response && !call.should_retry(*last.response)) {
      ++final_replies_;
      co_return std::move(*last.response);
    }
    const bool is_in_doubt = last.kind == Kind::broken || last.kind == Kind::stale;
    if (!last.response && is_in_doubt && !call.may_repeat()) {
      throw StoreError(Failure::this_path, fmt::format("no whole reply from {}: {}",
                                                       last.origin.authority(), last.cause));
    }
    if (!last.response && (last.kind == Kind::stale || call.progress() > progress)) {
      if (last.kind != Kind::stale) retry = 0;
      continue;
    }

    if (last.kind == Kind::hopeless || retry >= retries_allowed(call.role(), last)) {
      if (last.response) co_return std::move(*last.response);
      // If nothing else got through either, the fault is not this file's.
      const bool is_outage = last.kind == Kind::hopeless || !reached_.contains(last.origin) ||
                             (retry > 0 && final_replies_ == replies_at_last_retry);
      throw StoreError(
          is_outage ? Failure::whole_run : Failure::this_path,
          fmt::format("no reply from {}: {}{}", last.origin.authority(), last.cause,
                      last.kind == Kind::hopeless
                          ? ""
                          : "; check the address, the network and any proxy, then run again"),
          last.kind != Kind::hopeless);
    }
    replies_at_last_retry = final_replies_;
    const auto asked = last.response ? pause_after(*last.response) : 0ms;
    co_await sleep(std::max(asked, backoff_delay(retry++, random_)));
  }
}

Async<Client::Attempt> Client::attempt(Call& call, int number) {
  Semaphore::Permit turn;
  const bool is_sign_in = call.role() == Call::Role::sign_in;
  if (!is_sign_in) turn = co_await turns_.acquire(1);
  for (auto now = Clock::now(); now < paused_until_; now = Clock::now()) {
    co_await sleep(std::chrono::ceil<std::chrono::milliseconds>(paused_until_ - now));
  }
  const std::uint64_t waits_before = throttle_waits();
  if (request_throttle_ && !is_sign_in) co_await request_throttle_->spend(1);
  const Request request = co_await call.prepare();
  const auto timeout = std::min(settings_.timeout,
                                call.role() == Call::Role::probe ? probe_timeout : call.patience());
  Throttle* const throttle = is_sign_in ? nullptr : byte_throttle_.get();
  Attempt result;
  result.origin = request.origin;
  ++settings_.tally->requests;
  const auto sent = Clock::now();
  const auto tell = [&](std::string_view fault) {
    if (!settings_.observer) return;
    settings_.observer->note({request, result.response ? &*result.response : nullptr, fault, number,
                              Clock::now() - sent, is_sign_in});
  };
  try {
    result.response = co_await pool_->send(request, call.sink(), timeout, throttle);
    reached_.insert(request.origin);
    adapt(call.role(), *result.response, throttle_waits() != waits_before);
  } catch (const TransportError& error) {
    result.kind = error.kind();
    result.cause = error.what();
  } catch (const std::exception& error) {
    tell(error.what());
    throw;
  }
  tell(result.cause);
  co_return result;
}

void Client::adapt(Call::Role role, const Response& response, bool was_held_back) {
  if (manners_.pauses_together && (is_transient(response.status) || response.status >= 500)) {
    paused_until_ = std::max(paused_until_, Clock::now() + pause_after(response));
  }
  if (is_throttling(response.status)) {
    ++settings_.tally->throttled;
    limit_.on_throttled();
  } else if (role == Call::Role::transfer) {
    // More turns are of no use while a rate limit is what requests wait for.
    limit_.on_reply(response.latency, turns_.has_waiters() && !was_held_back);
  }
  if (settings_.adaptive) turns_.set_capacity(limit_.value());
}

int Client::retries_allowed(Call::Role role, const Attempt& last) const {
  if (reached_.contains(last.origin)) return settings_.max_retries;
  return std::min(settings_.max_retries,
                  role == Call::Role::probe ? probe_retries : first_contact_retries);
}

std::chrono::milliseconds Client::pause_after(const Response& response) const {
  return std::min<std::chrono::milliseconds>(requested_delay(response), manners_.longest_pause);
}

std::uint64_t Client::throttle_waits() const {
  return (byte_throttle_ ? byte_throttle_->waits() : 0) +
         (request_throttle_ ? request_throttle_->waits() : 0);
}

Async<> Client::sleep(std::chrono::milliseconds delay) {
  if (cancelled_) throw Cancelled();
  boost::asio::steady_timer timer(loop_, delay);
  boost::system::error_code woken;
  sleepers_.insert(&timer);
  co_await timer.async_wait(boost::asio::redirect_error(boost::asio::use_awaitable, woken));
  sleepers_.erase(&timer);
  if (cancelled_) throw Cancelled();
}

void Client::cancel() {
  cancelled_ = true;
  turns_.close();
  pool_->cancel();
  if (byte_throttle_) byte_throttle_->cancel();
  if (request_throttle_) request_throttle_->cancel();
  for (boost::asio::steady_timer* timer : sleepers_) timer->cancel();
}

}  // namespace sluice::io::http
