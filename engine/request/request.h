#pragma once

#include <functional>

#include "engine/options.h"
#include "io/environment.h"
#include "io/http/message.h"

namespace sluice::engine {

// Takes the final reply, and nothing of the attempts before it. Either may throw to abandon it.
struct ReplyHooks {
  std::function<void(const io::http::Response&)> on_head;
  // Not called for a refusal, whose body can repeat the request's secrets.
  std::function<void(std::string_view)> on_body;
};

// Makes the storage call that `options` describe. Throws UsageError before anything is sent, and
// StoreError for a refusal or a reply that did not arrive whole.
void send_request(const Options& options, const io::Environment& environment,
                  const ReplyHooks& hooks);

}  // namespace sluice::engine
