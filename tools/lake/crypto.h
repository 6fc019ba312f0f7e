#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace sluice::lake {

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// These return Base64, the form in which they travel.
std::string hmac_sha256(std::string_view key, std::string_view text);
std::string md5(std::string_view bytes);
std::string md5_of_slices(const std::function<std::string_view()>& next);  // Until one is empty.
std::string sha1(std::string_view bytes);
std::string sha256(std::string_view bytes);
std::string crc64(std::string_view bytes);

std::string random_bytes(std::size_t count);
std::string random_uuid();

}  // namespace sluice::lake
