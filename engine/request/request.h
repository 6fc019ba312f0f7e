#pragma once

#include <functional>

#include "engine/options.h"
#include "io/async.h"
#include "io/environment.h"
#include "io/http/message.h"

namespace sluice::io::azure {
class Session;
struct StorageRequest;
}  // namespace sluice::io::azure

namespace sluice::engine {

// Takes the final reply, and nothing of the attempts before it. Either may throw to abandon it.
struct ReplyHooks {
  std::function<void(const io::http::Response&)> on_head;
  // Not called for a refusal, whose body can repeat the request's secrets.
  std::function<void(std::string_view)> on_body;
  // A reply that cannot be resumed is held back up to this size, so that it can be asked for again.
  // A listing page is smaller.
  std::size_t max_held_bytes = 32 << 20;
};

// Makes one call. Throws StoreError for a refusal or a reply that did not arrive whole.
io::Async<> perform_request(io::azure::Session& session, const io::azure::StorageRequest& request,
                            const ReplyHooks& hooks);

// Makes the storage call that `options` describe. Throws UsageError before anything is sent, and
// StoreError for a refusal or a reply that did not arrive whole.
void send_request(const Options& options, const io::Environment& environment,
                  const ReplyHooks& hooks);

}  // namespace sluice::engine
