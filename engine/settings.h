#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/options.h"

// What templates see as `settings`. It stays JSON text throughout, so numbers keep their digits.
namespace sluice::engine {

// The job's settings, with each --set on top. In its name, a dot leads into an object.
std::string merged_settings(const Options& options);

// The JSON of a member of `json`, if that is an object and has it.
std::optional<std::string> member_of(std::string_view json, std::string_view name);

// Whether JSON would read this as a number, true or false.
bool is_json_word(std::string_view text);

}  // namespace sluice::engine
