#include "tools/lake/attributes.h"

#include <fmt/core.h>

#include "tools/lake/crypto.h"
#include "tools/lake/encryption.h"
#include "tools/lake/errors.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

constexpr std::string_view metadata_prefix = "x-ms-meta-";
constexpr std::size_t max_metadata_size = 8 << 10;
constexpr std::size_t md5_size = 16;

Fields blob_metadata(const Call& call) {
  Fields metadata;
  for (const auto& [name, value] : call.request.headers) {
    if (name.starts_with(metadata_prefix)) {
      metadata.push_back({name.substr(metadata_prefix.size()), value});
    }
  }
  return metadata;
}

// "name=Base64, name=Base64"
Fields dfs_metadata(std::string_view properties) {
  Fields metadata;
  for (std::string_view rest = properties; !rest.empty(); rest = split(rest, ',').second) {
    if (rest.starts_with(' ')) rest.remove_prefix(1);
    const auto [name, encoded] = split(split(rest, ',').first, '=');
    const auto value = from_base64(encoded);
    if (!value || value->find_first_of("\r\n") != std::string::npos) {
      throw bad_header("x-ms-properties", properties);
    }
    metadata.push_back({std::string(name), *value});
  }
  return metadata;
}

Fields checked_metadata(const Call& call) {
  Fields metadata =
      call.api == Api::blob ? blob_metadata(call) : dfs_metadata(call.header("x-ms-properties"));
  std::size_t size = 0;
  for (const auto& [name, value] : metadata) {
    if (name.empty() || name[0] <= '9' ||
        lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") !=
            std::string::npos) {
      throw Refusal{{400, call.api == Api::blob ? "InvalidMetadata" : "InvalidPropertyName",
                     "The metadata specified is invalid."}};
    }
    size += name.size() + value.size();
  }
  if (size > max_metadata_size) {
    throw Refusal{{400, "MetadataTooLarge",
                   "The size of the specified metadata exceeds the maximum size permitted."}};
  }
  return metadata;
}

}  // namespace

std::string_view Attributes::permissions(bool is_directory) const {
  if (!chosen_permissions.empty()) return chosen_permissions;
  return is_directory ? "rwxr-x---" : "rw-r-----";
}

Attributes with_headers_of(const Call& call, Attributes base) {
  const std::string prefix = call.api == Api::blob ? "x-ms-blob-" : "x-ms-";
  const auto take = [&](std::string& into, const char* name) {
    if (const auto value = call.header(prefix + name); !value.empty()) into = value;
  };
  take(base.content_type, "content-type");
  take(base.content_encoding, "content-encoding");
  take(base.md5, "content-md5");
  if (!base.md5.empty() && from_base64(base.md5).value_or("").size() != md5_size) {
    throw Refusal{{400, "InvalidMd5",
                   "The MD5 value specified in the request is invalid. The MD5 value must be 128 "
                   "bits and Base64-encoded."}};
  }
  if (Fields metadata = checked_metadata(call); !metadata.empty()) {
    base.metadata = std::move(metadata);
  }
  if (call.api == Api::blob) base.tier = tier_of(call);
  base.key_hash = key_hash_of(call);
  return base;
}

std::string_view tier_of(const Call& call) {
  const std::string_view tier = call.header("x-ms-access-tier");
  if (tier.empty() || tier == "Hot" || tier == "Cool" || tier == "Cold" || tier == archive_tier) {
    return tier;
  }
  throw bad_header("x-ms-access-tier", tier);
}

void add_metadata(Reply& reply, const Attributes& attributes, const Call& call) {
  std::string properties;
  for (const auto& [name, value] : attributes.metadata) {
    if (call.api == Api::blob) {
      reply.set(std::string(metadata_prefix) + name, value);
    } else {
      properties += fmt::format("{}{}={}", properties.empty() ? "" : ",", name, to_base64(value));
    }
  }
  if (call.api == Api::dfs && call.parameter("action").empty()) {
    reply.set("x-ms-properties", properties);
  }
}

}  // namespace sluice::lake
