#pragma once

#include "engine/options.h"
#include "io/azure/refusal.h"
#include "io/azure/session.h"

// What `sluice request` is to send, and what can be told about a call from its form.
namespace sluice::engine {

struct RequestPlan {
  io::azure::Account account;
  io::azure::StorageRequest request;  // Without its body.
};

// Throws UsageError, which holds no header's value and nothing of the query.
RequestPlan plan_request(const Options& options, const io::Environment& environment);

// Of NAME=VALUE in a query that has a signature, by how the names in a SAS begin.
bool is_of_sas(std::string_view parameter);

// Whether it changes nothing.
bool is_read(const io::azure::StorageRequest& request);

// Whether it is the download of a file, and not a listing or the like.
bool reads_file(const io::azure::StorageRequest& request);

// Whether a second attempt has the outcome that the first would have had, even if that took effect.
bool is_safe_to_repeat(const io::azure::StorageRequest& request);

// The nearest of the operations that refusals are explained for.
io::azure::Operation operation_of(const io::azure::StorageRequest& request);

}  // namespace sluice::engine
