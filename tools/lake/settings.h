#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sluice::lake {

constexpr std::size_t service_page_size = 5000;

// The command line; main.cpp describes each field.
struct Settings {
  std::string root;
  std::string state;
  std::uint16_t port = 0;
  std::string account = "devlake";
  bool flat = false;
  unsigned latency_ms = 0;
  std::size_t bandwidth = 0;
  double faults = 0;
  std::vector<std::string> fault_kinds;
  std::uint64_t seed = 1;
  std::size_t page_size = service_page_size;
  unsigned max_concurrent = 0;
  unsigned token_lifetime = 3599;
  std::vector<std::string> archived;
  std::vector<std::string> encrypted;
  std::vector<std::string> md5;
  std::vector<std::string> wrong_md5;
  std::vector<std::string> leased;
  std::vector<std::string> denied;
  std::vector<std::string> read_only;
  bool no_computed_md5 = false;
  bool no_body_checks = false;
  bool no_server_copy = false;
  std::string log;
  std::string proxy_auth;
  unsigned log_delay_ms = 0;
  unsigned log_lag_ms = 0;
  double log_repeat = 0;
  double log_loss = 0;
  double log_partial = 0;
  std::size_t log_max_rows = 500'000;
  double log_throttle = 0;
  std::string outage_file;
};

}  // namespace sluice::lake
