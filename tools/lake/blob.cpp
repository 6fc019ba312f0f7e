// The Blob endpoint's listings and account information.
#include <algorithm>

#include <fmt/core.h>

#include "tools/lake/dates.h"
#include "tools/lake/errors.h"
#include "tools/lake/listing.h"
#include "tools/lake/operations.h"
#include "tools/lake/text.h"
#include "tools/lake/url.h"
#include "tools/lake/xml.h"

namespace sluice::lake {
namespace {

bool fits_in_xml(std::string_view name) {
  return std::ranges::none_of(name, [](unsigned char byte) { return byte < ' '; }) &&
         !contains(name, "\uFFFE") && !contains(name, "\uFFFF");
}

void add_name(pugi::xml_node parent, const char* element, std::string_view name) {
  if (fits_in_xml(name)) {
    add_element(parent, element, name);
  } else {
    add_element(parent, element, percent_encode(name)).append_attribute("Encoded") = "true";
  }
}

pugi::xml_node add_properties(pugi::xml_node parent, std::time_t modified, std::string_view etag,
                              const Lease& lease) {
  const pugi::xml_node properties = add_element(parent, "Properties");
  add_element(properties, "Last-Modified", http_date(modified));
  add_element(properties, "Etag", etag);
  add_element(properties, "LeaseStatus", lease.status());
  add_element(properties, "LeaseState", lease.state());
  if (!lease.duration().empty()) add_element(properties, "LeaseDuration", lease.duration());
  return properties;
}

void add_blob(pugi::xml_node blobs, const Entry& entry, const Account& account, const Call& call) {
  const pugi::xml_node blob = add_element(blobs, entry.is_prefix ? "BlobPrefix" : "Blob");
  add_name(blob, "Name", entry.name);
  if (entry.is_prefix) return;

  const Properties& file = entry.properties;
  const Attributes& attributes = *entry.attributes;
  const pugi::xml_node properties =
      add_properties(blob, file.modified, file.etag(), attributes.lease);
  add_element(properties, "Creation-Time", http_date(file.modified));
  if (!account.settings.flat) add_element(properties, "ResourceType", file.resource_type());
  add_element(properties, "Content-Length", std::to_string(file.size));
  add_element(properties, "Content-Type", attributes.content_type);
  add_element(properties, "Content-Encoding", attributes.content_encoding);
  add_element(properties, "Content-MD5", attributes.md5);
  add_element(properties, "BlobType", "BlockBlob");
  add_element(properties, "AccessTier", attributes.tier.empty() ? "Hot" : attributes.tier);
  if (attributes.tier.empty()) add_element(properties, "AccessTierInferred", "true");
  if (!attributes.archive_status.empty()) {
    add_element(properties, "ArchiveStatus", attributes.archive_status);
    add_element(properties, "RehydratePriority", attributes.rehydrate_priority);
  }
  if (!attributes.key_hash.empty()) {
    add_element(properties, "CustomerProvidedKeySha256", attributes.key_hash);
  }
  if (!contains(call.parameter("include"), "metadata")) return;
  pugi::xml_node metadata = add_element(blob, "Metadata");
  if (!attributes.key_hash.empty()) {
    metadata.append_attribute("Encrypted") = "true";
    return;
  }
  if (file.is_directory) add_element(metadata, folder_mark.data(), "true");
  for (const auto& [name, value] : attributes.metadata) add_element(metadata, name.c_str(), value);
}

// Starts a listing, which repeats the parameters that it was asked with.
pugi::xml_node add_results(pugi::xml_document& document, const Account& account, const Call& call) {
  pugi::xml_node results = add_element(document.root(), "EnumerationResults");
  const std::string endpoint =
      fmt::format("https://{}/{}", call.header("host"),
                  call.is_path_style ? account.settings.account + '/' : "");
  results.append_attribute("ServiceEndpoint") = endpoint.c_str();
  if (!call.container.empty()) results.append_attribute("ContainerName") = call.container.c_str();
  for (const char* name : {"Prefix", "Marker", "MaxResults", "Delimiter"}) {
    const std::string_view value = call.parameter(lower_case(name));
    if (!value.empty()) add_name(results, name, value);
  }
  return results;
}

Reply page_reply(const pugi::xml_document& document, const Page& page) {
  add_element(document.document_element(), "NextMarker", page.next);
  Reply reply{.chunked = true};
  set_xml_body(reply, document);
  return reply;
}

}  // namespace

Reply list_blob_containers(Account& account, const Call& call) {
  const Page page = list_containers(account, call);
  pugi::xml_document document;
  const pugi::xml_node containers = add_element(add_results(document, account, call), "Containers");
  for (const Entry& entry : page.entries) {
    const pugi::xml_node container = add_element(containers, "Container");
    add_element(container, "Name", entry.name);
    add_properties(container, entry.properties.modified, entry.properties.quoted_etag(), {});
  }
  return page_reply(document, page);
}

Reply list_blobs(Account& account, const Call& call) {
  require_container(account, call);
  const std::string_view delimiter = call.parameter("delimiter");
  if (!account.settings.flat && !delimiter.empty() && delimiter != "/") {
    throw bad_parameter("delimiter", delimiter);
  }
  const Page page = list_names(account, call, call.parameter("prefix"), delimiter);
  pugi::xml_document document;
  const pugi::xml_node blobs = add_element(add_results(document, account, call), "Blobs");
  for (const Entry& entry : page.entries) add_blob(blobs, entry, account, call);
  return page_reply(document, page);
}

Reply get_account_information(Account& account, const Call& /*call*/) {
  return {.headers = {{"x-ms-sku-name", "Standard_LRS"},
                      {"x-ms-account-kind", "StorageV2"},
                      {"x-ms-is-hns-enabled", account.settings.flat ? "false" : "true"}}};
}

}  // namespace sluice::lake
