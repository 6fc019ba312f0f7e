#include "io/azure/replies.h"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <pugixml.hpp>

#include "io/error.h"
#include "io/http/date.h"

namespace sluice::io::azure {
namespace {

namespace json = boost::json;
using boost::algorithm::iequals;

[[noreturn]] void malformed(const std::string& what) {
  throw StoreError(Failure::this_path,
                   "the service sent " + what + "; check that the address is a storage endpoint");
}

std::optional<std::uint64_t> to_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return count;
}

const json::value* member(const json::value& parent, std::string_view key) {
  return parent.is_object() ? parent.get_object().if_contains(key) : nullptr;
}

// The services send numbers and booleans as strings, and their specifications say otherwise.
std::string text_of(const json::value& parent, std::string_view key) {
  const json::value* const value = member(parent, key);
  if (value == nullptr) return {};
  if (value->is_string()) return std::string(value->get_string());
  if (value->is_int64()) return std::to_string(value->get_int64());
  return value->is_bool() && value->get_bool() ? "true" : "";
}

// Without a copy, for what is always a string.
std::string_view string_of(const json::value& parent, std::string_view key) {
  const json::value* const value = member(parent, key);
  return value != nullptr && value->is_string() ? std::string_view(value->get_string())
                                                : std::string_view();
}

FileEntry file_entry(std::string path, std::string_view size, std::string_view etag,
                     std::string_view modified) {
  const auto bytes = to_count(size);
  if (path.empty() || !bytes || etag.empty()) malformed("a file with no name, size or ETag");
  return {.path = std::move(path),
          .size = *bytes,
          .etag = unquote_etag(etag),
          .modified = http::parse_date(modified)};
}

std::string blob_name(const pugi::xml_node& entry) {
  const pugi::xml_node name = entry.child("Name");
  if (!name.attribute("Encoded").as_bool()) return name.child_value();
  auto decoded = http::percent_decode(name.child_value());
  if (!decoded) malformed("a badly encoded name");
  return std::move(*decoded);
}

// iequals takes a locale, which costs more than the comparison.
bool is_word(std::string_view text, std::string_view word) {
  return text.size() == word.size() && iequals(text, word);
}

// Those of a listed blob that are used. A search for each would pass over the others five times.
struct BlobProperties {
  explicit BlobProperties(const pugi::xml_node& blob) {
    for (pugi::xml_node item = blob.child("Properties").first_child(); !item.empty();
         item = item.next_sibling()) {
      const std::string_view name = item.name();
      if (name == "Content-Length") size = item.child_value();
      if (name == "Etag") etag = item.child_value();
      if (name == "Last-Modified") modified = item.child_value();
      if (name == "AccessTier") tier = item.child_value();
      if (name == "ResourceType") type = item.child_value();
    }
  }

  std::string_view size;
  std::string_view etag;
  std::string_view modified;
  std::string_view tier;
  std::string_view type;
};

bool is_placeholder(const pugi::xml_node& blob) {
  const auto metadata = blob.child("Metadata").children();
  return std::any_of(metadata.begin(), metadata.end(), [](const pugi::xml_node& item) {
    return iequals(item.name(), "hdi_isfolder") && iequals(item.child_value(), "true");
  });
}

}  // namespace

std::string unquote_etag(std::string_view etag) {
  if (etag.size() >= 2 && etag.front() == '"' && etag.back() == '"') {
    etag = etag.substr(1, etag.size() - 2);
  }
  return std::string(etag);
}

std::string quote_etag(std::string_view etag) {
  return '"' + unquote_etag(etag) + '"';
}

ListPage parse_path_list(const http::Response& response) {
  json::monotonic_resource memory;
  json::error_code error;
  const json::value body = json::parse(response.body, error, &memory);
  const json::value* const paths = member(body, "paths");
  if (paths == nullptr || !paths->is_array()) malformed("a listing that is not JSON with paths");

  ListPage page;
  page.continuation = response.header("x-ms-continuation");
  page.files.reserve(paths->get_array().size());
  for (const json::value& path : paths->get_array()) {
    if (text_of(path, "isDirectory") == "true") {
      page.directories.push_back(text_of(path, "name") + '/');
      page.directory_records.push_back(
          {.path = page.directories.back(),
           .etag = {},
           .modified = http::parse_date(text_of(path, "lastModified"))});
    } else {
      page.files.push_back(
          file_entry(text_of(path, "name"), text_of(path, "contentLength"),
                     string_of(path, member(path, "etag") != nullptr ? "etag" : "eTag"),
                     string_of(path, "lastModified")));
    }
  }
  return page;
}

ListPage parse_blob_list(http::Response response) {
  pugi::xml_document document;
  const bool parsed = document.load_buffer_inplace(
      response.body.data(), response.body.size(),
      pugi::parse_escapes | pugi::parse_ws_pcdata_single | pugi::parse_embed_pcdata);
  const pugi::xml_node results = document.child("EnumerationResults");
  if (!parsed || results.empty()) malformed("a listing that is not XML with EnumerationResults");

  ListPage page;
  page.continuation = results.child_value("NextMarker");
  for (const pugi::xml_node prefix : results.child("Blobs").children("BlobPrefix")) {
    page.directories.push_back(blob_name(prefix));
    const auto modified = http::parse_date(prefix.child("Properties").child_value("Last-Modified"));
    if (modified)
      page.directory_records.push_back(
          {.path = page.directories.back(), .etag = {}, .modified = modified});
  }
  for (const pugi::xml_node blob : results.child("Blobs").children("Blob")) {
    const BlobProperties properties(blob);
    FileEntry file =
        file_entry(blob_name(blob), properties.size, properties.etag, properties.modified);
    // Whatever lies below a directory's placeholder is reached through a BlobPrefix.
    if (file.size == 0 && (file.path.ends_with('/') || is_word(properties.type, "directory") ||
                           is_placeholder(blob))) {
      if (!file.path.ends_with('/')) file.path += '/';
      page.directory_records.push_back(std::move(file));
      continue;
    }
    file.archived = is_word(properties.tier, "Archive");
    page.files.push_back(std::move(file));
  }
  return page;
}

ListPage parse_container_list(const http::Response& response) {
  ListPage page;
  const auto add = [&](const std::string& name, std::string_view modified) {
    page.directory_records.push_back(
        {.path = name + '/', .etag = {}, .modified = http::parse_date(modified)});
  };
  json::error_code not_json;
  const json::value body = json::parse(response.body, not_json);
  if (const json::value* const all = member(body, "filesystems");
      all != nullptr && all->is_array()) {
    page.continuation = response.header("x-ms-continuation");
    for (const json::value& one : all->get_array())
      add(text_of(one, "name"), text_of(one, "lastModified"));
    return page;
  }
  pugi::xml_document document;
  const bool parsed = document.load_buffer(response.body.data(), response.body.size());
  const pugi::xml_node results = document.child("EnumerationResults");
  if (!parsed || results.empty()) malformed("a reply that is not a list of containers");
  page.continuation = results.child_value("NextMarker");
  for (const pugi::xml_node one : results.child("Containers").children("Container"))
    add(one.child_value("Name"), one.child("Properties").child_value("Last-Modified"));
  return page;
}

std::string_view stored_md5(const http::Response& response) {
  if (response.status != 206) return response.header("Content-MD5");
  const std::string_view from_blob = response.header("x-ms-blob-content-md5");
  return from_blob.empty() ? response.header("x-ms-content-md5") : from_blob;
}

Properties parse_properties(std::string path, const http::Response& response) {
  const auto header = [&](std::string_view name) { return std::string(response.header(name)); };
  Properties found;
  found.is_directory = iequals(header("x-ms-resource-type"), "directory") ||
                       iequals(header("x-ms-meta-hdi_isfolder"), "true");
  if (found.is_directory) {
    found.file = {.path = std::move(path),
                  .etag = unquote_etag(header("ETag")),
                  .modified = http::parse_date(header("Last-Modified"))};
  } else {
    found.file = file_entry(std::move(path), header("Content-Length"), header("ETag"),
                            header("Last-Modified"));
  }
  found.created = http::parse_date(header("x-ms-creation-time"));
  found.md5 = stored_md5(response);
  found.content_type = header("Content-Type");
  found.content_encoding = header("Content-Encoding");
  found.tier = header("x-ms-access-tier");
  found.file.archived = iequals(found.tier, "Archive");
  found.rehydration = header("x-ms-archive-status");
  found.is_leased = iequals(header("x-ms-lease-status"), "locked");
  return found;
}

ServiceError parse_error(const http::Response& response) {
  ServiceError result;
  json::error_code not_json;
  const json::value body = json::parse(response.body, not_json);
  if (const json::value* const error = member(body, "error")) {
    result = error->is_object()
                 ? ServiceError{text_of(*error, "code"), text_of(*error, "message")}
                 : ServiceError{text_of(body, "error"), text_of(body, "error_description")};
  } else {
    pugi::xml_document document;
    document.load_buffer(response.body.data(), response.body.size());
    result = {document.child("Error").child_value("Code"),
              document.child("Error").child_value("Message")};
  }
  if (result.code.empty()) result.code = error_code(response);
  // The rest is request ids and, for a refused signature, the text that was signed.
  result.message.resize(
      std::min({result.message.find_first_of("\r\n"), result.message.size(), std::size_t{400}}));
  return result;
}

}  // namespace sluice::io::azure
