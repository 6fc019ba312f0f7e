#include "io/azure/token_source.h"

#include "io/azure/token_providers.h"
#include "io/error.h"

namespace sluice::io::azure {
namespace {

constexpr std::chrono::seconds pause_after_failed_renewal{10};

}  // namespace

Async<std::string> TokenSource::token() {
  const auto now = Clock::now();
  if (now >= refresh_at_ && !renewing_) {
    renewing_ = true;
    spawn(loop_, renew());
  }
  if (now >= expires_at_) {
    if (renewing_) co_await renewed_.wait();
    if (failure_) std::rethrow_exception(failure_);
  }
  co_return token_;
}

void TokenSource::discard(std::string_view token) {
  if (token == token_) refresh_at_ = expires_at_ = {};
}

Async<> TokenSource::renew() {
  failure_ = nullptr;
  try {
    const auto asked = Clock::now();
    const auto fetch = [this](const auto& identity) {
      return fetch_token(client_, identity, scope_);
    };
    AccessToken fresh = co_await std::visit(fetch, identity_);
    token_ = std::move(fresh.value);
    refresh_at_ = asked + fresh.refresh_after;
    expires_at_ = asked + fresh.lifetime;
  } catch (const StoreError& error) {
    // Without a token nothing can be read, whichever request happened to ask for it.
    failure_ =
        std::make_exception_ptr(StoreError(Failure::whole_run, error.what(), error.is_passing()));
  } catch (const Cancelled&) {
    failure_ = std::current_exception();
  }
  if (failure_) refresh_at_ = std::min(expires_at_, Clock::now() + pause_after_failed_renewal);
  renewing_ = false;
  renewed_.notify();
}

}  // namespace sluice::io::azure
