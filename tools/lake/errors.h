// The storage service's errors. Handlers throw a Refusal, and the service renders it.
#pragma once

#include <string>
#include <string_view>

#include "tools/lake/message.h"

namespace sluice::lake {

struct Error {
  int status;
  std::string_view code;
  std::string_view message;
};

struct Refusal {
  Error error;
  Fields details{};  // Further elements of a Blob error body.
  Fields headers{};
};

Reply render(const Refusal& refusal, Api api, std::string_view request_id);

Refusal bad_parameter(std::string_view name, std::string_view value);
Refusal bad_header(std::string_view name, std::string_view value);
Refusal authentication_failed(std::string detail);

namespace errors {

constexpr Error not_modified{
    304, "ConditionNotMet", "The condition specified using HTTP conditional header(s) is not met."};
constexpr Error invalid_uri{400, "InvalidUri",
                            "The requested URI does not represent any resource on the server."};
constexpr Error missing_header{
    400, "MissingRequiredHeader",
    "An HTTP header that's mandatory for this request is not specified."};
constexpr Error md5_mismatch{400, "Md5Mismatch",
                             "The MD5 value specified in the request did not match."};
constexpr Error invalid_block{400, "InvalidBlobOrBlock",
                              "The specified blob or block content is invalid."};
constexpr Error no_authentication{401, "NoAuthenticationInformation",
                                  "Server failed to authenticate the request. Please refer to the "
                                  "information in the www-authenticate header."};
constexpr Error invalid_authentication{401, "InvalidAuthenticationInfo", no_authentication.message};
constexpr Error not_authorized{403, "AuthorizationFailure",
                               "This request is not authorized to perform this operation."};
constexpr Error permission_mismatch{
    403, "AuthorizationPermissionMismatch",
    "This request is not authorized to perform this operation using this permission."};
constexpr Error resource_type_mismatch{
    403, "AuthorizationResourceTypeMismatch",
    "This request is not authorized to perform this operation using this resource type."};
constexpr Error service_mismatch{
    403, "AuthorizationServiceMismatch",
    "This request is not authorized to perform this operation using this service."};
constexpr Error container_not_found{404, "ContainerNotFound",
                                    "The specified container does not exist."};
constexpr Error filesystem_not_found{404, "FilesystemNotFound",
                                     "The specified filesystem does not exist."};
constexpr Error blob_not_found{404, "BlobNotFound", "The specified blob does not exist."};
constexpr Error path_not_found{404, "PathNotFound", "The specified path does not exist."};
constexpr Error unsupported_verb{405, "UnsupportedHttpVerb",
                                 "The resource doesn't support the specified HTTP verb."};
constexpr Error archived{409, "BlobArchived",
                         "This operation is not permitted on an archived blob."};
constexpr Error blob_exists{409, "BlobAlreadyExists", "The specified blob already exists."};
constexpr Error path_exists{409, "PathAlreadyExists", "The specified path already exists."};
constexpr Error path_conflict{409, "PathConflict",
                              "The specified path, or an element of the path, exists and its "
                              "resource type is invalid for this operation."};
constexpr Error flat_account{409, "EndpointUnsupportedAccountFeatures",
                             "This endpoint does not support BlobStorageEvents or SoftDelete."};
constexpr Error condition_not_met{412, not_modified.code, not_modified.message};
constexpr Error invalid_range{
    416, "InvalidRange", "The range specified is invalid for the current size of the resource."};
constexpr Error internal{500, "InternalError",
                         "The server encountered an internal error. Please retry the request."};
constexpr Error timed_out{500, "OperationTimedOut",
                          "The operation could not be completed within the permitted time."};
constexpr Error busy{503, "ServerBusy", "Operations per second is over the account limit."};

}  // namespace errors
}  // namespace sluice::lake
