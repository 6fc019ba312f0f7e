#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/entry.h"
#include "io/http/message.h"

// Reads what the services send. A reply that makes no sense is a StoreError.
namespace sluice::io::azure {

ListPage parse_path_list(const http::Response& response);
ListPage parse_blob_list(http::Response response);

// From either API. Each container is among the `directory_records`.
ListPage parse_container_list(const http::Response& response);

// Of the whole file, from a HEAD or from a GET of any part of it. Empty if none is stored.
std::string_view stored_md5(const http::Response& response);

// From a HEAD.
Properties parse_properties(std::string path, const http::Response& response);

std::string unquote_etag(std::string_view etag);
std::string quote_etag(std::string_view etag);

inline std::string_view error_code(const http::Response& response) {
  return response.header("x-ms-error-code");
}

inline bool says_container_is_missing(const http::Response& response) {
  return error_code(response) == "ContainerNotFound" ||
         error_code(response) == "FilesystemNotFound";
}

// The code and the first line of the message in a refusal from storage or from Entra.
struct ServiceError {
  std::string code;
  std::string message;
};

ServiceError parse_error(const http::Response& response);

}  // namespace sluice::io::azure
