#pragma once

#include <memory>
#include <string>

#include "engine/ledger.h"
#include "io/http/settings.h"

namespace sluice::engine::lookup {

// Adds a line of JSON to the file for each attempt at a request, and stops the run if it cannot.
// Throws UsageError.
std::shared_ptr<io::http::Observer> open_execution_log(const std::string& path, Ledger& ledger);

// The URL without any parameter of a SAS.
std::string without_sas(std::string_view url);

}  // namespace sluice::engine::lookup
