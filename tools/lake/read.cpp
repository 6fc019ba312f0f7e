// Reading one file, directory or container: its bytes, its properties or its ACL.
#include <algorithm>

#include <fmt/core.h>

#include "tools/lake/conditions.h"
#include "tools/lake/dates.h"
#include "tools/lake/encryption.h"
#include "tools/lake/errors.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr std::uint64_t max_hashed_range = 4 << 20;

std::shared_ptr<const File> open_checked(const Account& account, const Call& call) {
  const std::string path = call.container + '/' + call.path;
  account.refuse_if_denied(path);
  auto file = account.folder.open(path);
  if (!file || (account.settings.flat && file->properties().is_directory)) {
    refuse_as_missing(account, call);
  }
  check_read_conditions(call, file->properties());
  return file;
}

Reply describe(const Properties& properties, const Lease& lease) {
  Reply reply = with_version({}, properties);
  reply.set("x-ms-lease-status", lease.status());
  reply.set("x-ms-lease-state", lease.state());
  reply.set_if_any("x-ms-lease-duration", lease.duration());
  return reply;
}

void add_ownership(Reply& reply, const Properties& properties, const Attributes& attributes) {
  reply.set("x-ms-resource-type", properties.resource_type());
  reply.set("x-ms-owner", attributes.owner);
  reply.set("x-ms-group", attributes.group);
  reply.set("x-ms-permissions", attributes.permissions(properties.is_directory));
}

void add_tier(Reply& reply, const Attributes& attributes) {
  reply.set("x-ms-access-tier", attributes.tier.empty() ? "Hot" : attributes.tier);
  if (attributes.tier.empty()) reply.set("x-ms-access-tier-inferred", "true");
  reply.set_if_any("x-ms-archive-status", attributes.archive_status);
  reply.set_if_any("x-ms-rehydrate-priority", attributes.rehydrate_priority);
}

// The service knows "bytes=first-last" and "bytes=first-", but not a suffix or a list.
void narrow_to_range(Reply& reply, const Call& call) {
  const std::string_view name = call.range_header();
  const std::string_view range = call.header(name);
  if (range.empty()) return;
  const auto [unit, bounds] = split(range, '=');
  const auto [first_text, last_text] = split(bounds, '-');
  const auto first = parse_number(first_text);
  const auto last = last_text.empty() && bounds.ends_with('-') ? std::optional(UINT64_MAX)
                                                               : parse_number(last_text);
  if (unit != "bytes" || !first || !last || *last < *first) throw bad_header(name, range);

  const std::uint64_t size = reply.length;
  if (*first >= size) {
    throw Refusal{errors::invalid_range, {}, {{"Content-Range", fmt::format("bytes */{}", size)}}};
  }
  const std::uint64_t clipped = std::min(*last, size - 1);
  reply.status = 206;
  reply.reason = "Partial Content";
  reply.offset = *first;
  reply.length = clipped - *first + 1;
  reply.set("Content-Range", fmt::format("bytes {}-{}/{}", *first, clipped, size));
}

void add_range_hash(Reply& reply, const Call& call) {
  constexpr std::string_view name = "x-ms-range-get-content-md5";
  if (call.header(name) != "true") return;
  if (reply.status != 206 || reply.length > max_hashed_range) throw bad_header(name, "true");
  reply.set("Content-MD5", Piece{reply.file, reply.offset, reply.length}.md5());
}

}  // namespace

Reply read_path(Account& account, const Call& call) {
  const auto file = open_checked(account, call);
  const Properties& properties = file->properties();
  const Attributes& attributes = account.attributes_of(call.subject(), properties);
  if (call.parameter("action").empty()) require_key(call, attributes.key_hash);
  if (!call.header("x-ms-lease-id").empty()) attributes.lease.require(call);

  Reply reply = describe(properties, attributes.lease);
  reply.file = file;
  reply.length = properties.size;
  reply.set("Content-Type", attributes.content_type);
  reply.set_if_any("Content-Encoding", attributes.content_encoding);
  reply.set("Accept-Ranges", "bytes");
  reply.set_if_any("x-ms-encryption-key-sha256", attributes.key_hash);
  add_metadata(reply, attributes, call);
  if (!account.settings.flat) add_ownership(reply, properties, attributes);
  if (call.api == Api::blob) {
    reply.set("x-ms-blob-type", "BlockBlob");
    reply.set("x-ms-creation-time", http_date(properties.modified));
    if (properties.is_directory) reply.set(fmt::format("x-ms-meta-{}", folder_mark), "true");
  }

  if (call.request.method == "GET") {
    if (attributes.tier == archive_tier) throw Refusal{errors::archived};
    narrow_to_range(reply, call);
    add_range_hash(reply, call);
  } else if (call.api == Api::blob) {
    add_tier(reply, attributes);
  }
  const char* md5_of_whole = call.api == Api::blob ? "x-ms-blob-content-md5" : "x-ms-content-md5";
  reply.set_if_any(reply.status == 206 ? md5_of_whole : "Content-MD5", attributes.md5);
  return reply;
}

Reply get_container_properties(Account& account, const Call& call) {
  Reply reply = describe(require_container(account, call), {});
  if (call.api == Api::dfs) reply.set("x-ms-namespace-enabled", "true");
  return reply;
}

Reply get_access_control(Account& account, const Call& call) {
  const Properties properties = open_checked(account, call)->properties();
  const Attributes& attributes = account.attributes_of(call.subject(), properties);
  Reply reply = describe(properties, attributes.lease);
  add_ownership(reply, properties, attributes);
  const std::string_view bits = attributes.permissions(properties.is_directory);
  reply.set("x-ms-acl", !attributes.acl.empty()
                            ? attributes.acl
                            : fmt::format("user::{},group::{},other::{}", bits.substr(0, 3),
                                          bits.substr(3, 3), bits.substr(6)));
  return reply;
}

}  // namespace sluice::lake
