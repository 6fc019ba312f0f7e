#include "engine/access_options.h"

#include <stdexcept>

#include <boost/algorithm/string/predicate.hpp>

#include "engine/option_values.h"
#include "io/http/rate_limit.h"

namespace sluice::engine {
namespace {

using Text = std::string_view;
using io::http::RateLimit;

io::Auth parse_auth(Text text) {
  return static_cast<io::Auth>(parse_choice(text, io::auth_names));
}

Text without_per_second(Text text) {
  return boost::algorithm::iends_with(text, "/s") ? text.substr(0, text.size() - 2) : text;
}

std::uint64_t parse_bandwidth(Text text) {
  constexpr const char* expected = "bytes a second, at least 1KB, as in 50MB or 50MiB/s";
  std::uint64_t bytes = 0;
  try {
    bytes = parse_size(without_per_second(text));
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument(expected);
  }
  // Less is a number whose unit was left out, and would look like a hang.
  if (bytes < 1000) throw std::invalid_argument(expected);
  return bytes;
}

}  // namespace

std::vector<OptionSpec> access_option_specs() {
  return {
      {"Signing in", "account", "NAME", "The storage account of an az:// location",
       [](Options& options, Text value) { options.access.account = non_empty(value); }},
      {"Signing in", "auth", "WAY",
       "key, sas, secret, certificate, workload, managed, cli or none (default: the first found)",
       [](Options& options, Text value) { options.access.auth = parse_auth(value); }},
      {"Signing in", "encryption-key-file", "FILE", "The customer-provided key of the source",
       [](Options& options, Text value) { options.access.encryption_key.file = non_empty(value); }},
      {"Signing in", "encryption-key-env", "VARIABLE", "The same, from the environment",
       [](Options& options, Text value) {
         options.access.encryption_key.variable = non_empty(value);
       }},
      {"Network", "ca-file", "FILE", "Also trust the authorities in this PEM file",
       [](Options& options, Text value) { options.access.http.ca_file = non_empty(value); }},
      {"Network", "timeout", "TIME", "The longest silence on a connection (default 30s)",
       [](Options& options, Text value) { options.access.http.timeout = parse_duration(value); }},
      {"Network", "retries", "N", "Further attempts at a failed request (default 12)",
       [](Options& options, Text value) {
         options.access.http.max_retries = static_cast<int>(parse_count(value, 0, 100'000));
       }},
      {"Network", "bandwidth-limit", "RATE",
       "The most bytes a second, up and down together, as in 50MB",
       [](Options& options, Text value) {
         options.access.http.byte_rate = std::make_shared<RateLimit>(parse_bandwidth(value));
       }},
      {"Network", "request-limit", "N", "The most requests a second, retries included",
       [](Options& options, Text value) {
         options.access.http.request_rate =
             std::make_shared<RateLimit>(parse_count(without_per_second(value), 1, 1'000'000));
       }},
  };
}

std::vector<OptionSpec> destination_access_option_specs() {
  return {
      {"Signing in", "to-account", "NAME",
       "The account of an az:// destination (default: --account)",
       [](Options& options, Text value) { options.access.destination_account = non_empty(value); }},
      {"Signing in", "to-auth", "WAY", "How to sign in to the destination (default: --auth)",
       [](Options& options, Text value) { options.access.destination_auth = parse_auth(value); }},
      {"Signing in", "to-encryption-key-file", "FILE",
       "Write the destination with this customer-provided key",
       [](Options& options, Text value) {
         options.access.destination_encryption_key.file = non_empty(value);
       }},
      {"Signing in", "to-encryption-key-env", "VARIABLE", "The same, from the environment",
       [](Options& options, Text value) {
         options.access.destination_encryption_key.variable = non_empty(value);
       }},
  };
}

}  // namespace sluice::engine
