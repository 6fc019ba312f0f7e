// sluice-lake: a folder served as an Azure storage account, for tests and benchmarks.
#include <malloc.h>
#include <sys/resource.h>

#include <filesystem>
#include <iostream>

#include <CLI/CLI.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>

#include "tools/lake/auth.h"
#include "tools/lake/crypto.h"
#include "tools/lake/dates.h"
#include "tools/lake/server.h"

namespace sluice::lake {
namespace {

void declare_options(CLI::App& app, Settings& settings) {
  std::vector<std::string> fault_names;
  for (const Fault& fault : known_faults()) fault_names.emplace_back(fault.name);

  app.option_defaults()->always_capture_default();
  app.add_option("--root", settings.root, "Folder to serve; each subfolder is a container")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--state", settings.state, "Folder that receives certificates and tokens")
      ->required();
  app.add_option("--port", settings.port, "Port of the Blob endpoint; 0 takes a free one");
  app.add_option("--account", settings.account, "Account name");
  app.add_flag("--flat", settings.flat, "An account without a hierarchical namespace");
  app.add_option("--latency-ms", settings.latency_ms, "Delay before each reply");
  app.add_option("--bandwidth", settings.bandwidth, "Bytes a second per connection; 0 is no limit");
  app.add_option("--faults", settings.faults, "Fraction of requests that meet a fault")
      ->check(CLI::Range(0.0, 1.0));
  app.add_option("--fault-kinds", settings.fault_kinds,
                 "Faults to draw from; all but stall if unset")
      ->delimiter(',')
      ->check(CLI::IsMember(fault_names));
  app.add_option("--seed", settings.seed, "Seed of the fault generator");
  app.add_option("--page-size", settings.page_size, "Most entries in a listing page")
      ->check(CLI::Range(std::size_t{1}, service_page_size));
  app.add_option("--max-concurrent", settings.max_concurrent,
                 "Requests in progress beyond which the answer is 503; 0 is no limit");
  app.add_option("--token-lifetime", settings.token_lifetime, "Seconds that a bearer token lasts");
  app.add_option("--archived", settings.archived, "Glob of container/path in the archive tier");
  app.add_option("--encrypted", settings.encrypted,
                 "Glob of container/path that needs the encryption key");
  app.add_option("--md5", settings.md5, "Glob of container/path that has its MD5 stored");
  app.add_option("--wrong-md5", settings.wrong_md5, "Glob of container/path with a wrong MD5");
  app.add_option("--leased", settings.leased, "Glob of container/path that someone has leased");
  app.add_option("--denied", settings.denied, "Glob of container/path that nobody may read");
  app.add_option("--read-only", settings.read_only,
                 "Glob of container/path that nobody may change");
  app.add_flag("--no-computed-md5", settings.no_computed_md5, "Store only MD5s that clients send");
  app.add_flag("--no-body-checks", settings.no_body_checks,
               "Trust the MD5 or CRC64 of a request's body");
  app.add_flag("--no-server-copy", settings.no_server_copy, "Answer copies from a URL with 501");
  app.add_option("--log", settings.log, "File that gets a JSON line per request");
  app.add_option("--proxy-auth", settings.proxy_auth, "USER:PASSWORD that the proxy demands");
  app.add_option("--outage-file", settings.outage_file, "While it exists, every request fails");
  app.add_option("--log-delay-ms", settings.log_delay_ms, "Longest time until a row is ingested");
  app.add_option("--log-lag-ms", settings.log_lag_ms, "Longest time from then until it is visible");
  app.add_option("--log-max-rows", settings.log_max_rows, "Rows beyond which a result is partial");
  const CLI::Range fraction(0.0, 1.0);
  app.add_option("--log-repeat", settings.log_repeat, "Fraction of rows ingested twice")
      ->check(fraction);
  app.add_option("--log-loss", settings.log_loss, "Fraction of rows never ingested")
      ->check(fraction);
  app.add_option("--log-partial", settings.log_partial, "Fraction of results that lack rows")
      ->check(fraction);
  app.add_option("--log-throttle", settings.log_throttle, "Fraction of queries that get 429")
      ->check(fraction);
}

void announce(const Account& account, const std::string& ca_file, Ports ports) {
  constexpr std::time_t week = 7 * 24 * 60 * 60;
  const std::string& name = account.settings.account;
  const std::string key = to_base64(account.key);
  const auto origin = [](std::uint16_t port) { return fmt::format("https://127.0.0.1:{}", port); };
  const std::string blob_endpoint = fmt::format("{}/{}", origin(ports.blob), name);
  const std::string dfs_endpoint = fmt::format("{}/{}", origin(ports.dfs), name);
  const std::string identity_origin = fmt::format("http://127.0.0.1:{}", ports.identity);
  const boost::json::object line{
      {"port", ports.blob},
      {"proxy_port", ports.proxy},
      {"account", name},
      {"key", key},
      {"blob_endpoint", blob_endpoint},
      {"dfs_endpoint", dfs_endpoint},
      {"connection_string",
       fmt::format("AccountName={};AccountKey={};BlobEndpoint={};DfsEndpoint={}", name, key,
                   blob_endpoint, dfs_endpoint)},
      {"ca_file", ca_file},
      {"sas", make_account_sas(account, "rl", now() + week)},
      {"writing_sas", make_account_sas(account, "rwdl", now() + week)},
      {"read_only_sas", make_account_sas(account, "r", now() + week)},
      {"expired_sas", make_account_sas(account, "rl", now() - week)},
      {"authority", origin(ports.blob)},
      {"tenant_id", account.tenant_id},
      {"client_id", account.client_id},
      {"client_secret", account.client_secret},
      {"roleless_client_id", account.roleless_client_id},
      {"client_certificate", account.certificate.pem_file},
      {"client_certificate_pfx", account.certificate.pfx_file},
      {"client_certificate_password", account.certificate.pfx_password},
      {"federated_token_file", account.federated_token_file},
      {"imds_endpoint", identity_origin},
      {"identity_endpoint", identity_origin + "/msi/token"},
      {"identity_header", account.identity_header},
      {"log_analytics_endpoint", origin(ports.blob)},
      {"workspace_id", account.workspace.id()},
      {"encryption_key", to_base64(account.encryption_key)}};
  std::cout << boost::json::serialize(line) << '\n' << std::flush;
}

// A connection that is reading takes two descriptors, and the usual soft limit is 1024.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Otherwise the kernel maps and zeroes fresh pages for every block that is uploaded.
void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

void run(Settings settings) {
  raise_descriptor_limit();
  keep_freed_memory();
  std::filesystem::create_directories(settings.state);
  settings.state = std::filesystem::canonical(settings.state);
  const std::string ca_file = settings.state + "/ca.pem";
  const TlsContext tls = make_tls_context(ca_file);
  Service service(settings);
  serve(service, tls.get(), [&](Ports ports) { announce(service.account(), ca_file, ports); });
}

}  // namespace
}  // namespace sluice::lake

int main(int argc, char** argv) {
  sluice::lake::Settings settings;
  CLI::App app("Serves a folder on 127.0.0.1 as an Azure Data Lake account.", "sluice-lake");
  sluice::lake::declare_options(app, settings);
  CLI11_PARSE(app, argc, argv);
  try {
    sluice::lake::run(settings);
  } catch (const std::exception& error) {
    fmt::print(stderr, "sluice-lake: {}\n", error.what());
    return 1;
  }
}
