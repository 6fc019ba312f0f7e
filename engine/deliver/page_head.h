#pragma once

#include <string>
#include <string_view>

// What a page says of itself before its records: {"id":"…","source":…,"index":
namespace sluice::engine {

// Empty if the text does not start as a page does.
std::string_view id_of_page(std::string_view page);

// Empty if it names no one file.
std::string source_of_page(std::string_view page);

}  // namespace sluice::engine
