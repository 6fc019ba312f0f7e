#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/http/url.h"

namespace sluice::io::azure {

// A key, a certificate or a token. Nothing if the file cannot be read, or is too large to be one.
std::optional<std::string> read_secret_file(const std::string& path);

// An address that secrets may be sent to: HTTPS, or else loopback. Throws UsageError, in which
// `what` stands for the address.
http::Url secure_url(std::string_view text, std::string_view what);

}  // namespace sluice::io::azure
