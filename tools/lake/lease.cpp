#include "tools/lake/lease.h"

#include <algorithm>

#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr std::uint64_t min_lease_seconds = 15;
constexpr std::uint64_t max_lease_seconds = 60;

constexpr Error no_lease{409, "LeaseNotPresentWithLeaseOperation",
                         "There is currently no lease on the blob."};

bool is_uuid(std::string_view text) {
  return text.size() == 36 && std::ranges::count(text, '-') == 4 &&
         text.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos;
}

std::time_t seconds_in(const Call& call, const char* name, std::uint64_t least) {
  const auto seconds = parse_number(call.required_header(name));
  if (!seconds || *seconds < least || *seconds > max_lease_seconds) {
    throw bad_header(name, call.header(name));
  }
  return static_cast<std::time_t>(*seconds);
}

Reply acquire(Lease& lease, const Call& call) {
  constexpr const char* proposal = "x-ms-proposed-lease-id";
  const bool chooses = call.api == Api::blob && call.header(proposal).empty();
  Lease wanted{chooses ? random_uuid() : std::string(call.required_header(proposal))};
  if (!is_uuid(wanted.id)) throw bad_header(proposal, wanted.id);
  if (call.header("x-ms-lease-duration") != "-1") {
    wanted.seconds = seconds_in(call, "x-ms-lease-duration", min_lease_seconds);
    wanted.end = now() + wanted.seconds;
  }
  if (lease.is_active() && (lease.id != wanted.id || lease.is_broken)) {
    throw Refusal{{409, "LeaseAlreadyPresent", "There is already a lease present."}};
  }
  lease = wanted;
  return {201, "Created", {{"x-ms-lease-id", lease.id}}};
}

void require_holder(const Lease& lease, const Call& call) {
  if (call.required_header("x-ms-lease-id") == lease.id) return;
  if (lease.id.empty()) throw Refusal{no_lease};
  throw Refusal{{409, "LeaseIdMismatchWithLeaseOperation",
                 "The lease ID specified did not match the lease ID for the blob."}};
}

Reply renew(Lease& lease, const Call& call) {
  require_holder(lease, call);
  if (lease.is_broken) {
    throw Refusal{{409, "LeaseIsBrokenAndCannotBeRenewed",
                   "The lease ID matched, but the lease has been broken and cannot be renewed."}};
  }
  if (lease.end != Lease::for_ever) lease.end = now() + lease.seconds;
  return {.headers = {{"x-ms-lease-id", lease.id}}};
}

Reply release(Lease& lease, const Call& call) {
  require_holder(lease, call);
  lease = {};
  return {};
}

Reply break_off(Lease& lease, const Call& call) {
  if (lease.id.empty()) throw Refusal{no_lease};
  constexpr const char* period = "x-ms-lease-break-period";
  const std::time_t current = now();
  if (!call.header(period).empty()) {
    lease.end = std::min(lease.end, current + seconds_in(call, period, 0));
  } else if (lease.end == Lease::for_ever) {
    lease.end = current;
  }
  lease.is_broken = true;
  return {202,
          "Accepted",
          {{"x-ms-lease-time", std::to_string(std::max(lease.end, current) - current)}}};
}

}  // namespace

bool Lease::is_active() const {
  return !id.empty() && now() < end;
}

std::string_view Lease::state() const {
  if (id.empty()) return "available";
  if (is_broken) return is_active() ? "breaking" : "broken";
  return is_active() ? "leased" : "expired";
}

std::string_view Lease::duration() const {
  if (!is_active() || is_broken) return {};
  return end == for_ever ? "infinite" : "fixed";
}

void Lease::require(const Call& call, std::string_view header) const {
  const std::string_view sent = call.header(header);
  const bool is_blob = call.api == Api::blob;
  if (!is_active()) {
    if (sent.empty()) return;
    throw Refusal{
        {412, is_blob ? "LeaseNotPresentWithBlobOperation" : "LeaseNotPresent", no_lease.message}};
  }
  if (sent.empty()) {
    throw Refusal{{412, "LeaseIdMissing",
                   "There is currently a lease on the resource and no lease ID was specified in "
                   "the request."}};
  }
  if (sent != id) {
    throw Refusal{{412, is_blob ? "LeaseIdMismatchWithBlobOperation" : "LeaseIdMismatch",
                   "The lease ID specified did not match the lease ID for the resource."}};
  }
}

Reply lease_path(Account& account, const Call& call) {
  const auto found = check_change_but_lease(account, call);
  if (!found) refuse_as_missing(account, call);
  const std::string_view action = call.required_header("x-ms-lease-action");
  const auto perform = action == "acquire"   ? acquire
                       : action == "renew"   ? renew
                       : action == "release" ? release
                       : action == "break"   ? break_off
                                             : nullptr;
  if (!perform) throw bad_header("x-ms-lease-action", action);
  return with_version(perform(account.edit_attributes(call.subject(), *found).lease, call), *found);
}

}  // namespace sluice::lake
