#include "engine/loop_job.h"

#include <filesystem>

#include <boost/asio/post.hpp>

#include "pipeline/budget.h"

namespace sluice::engine {

LoopJob::LoopJob(Options job_options, JobHooks job_hooks)
    : options(std::move(job_options)),
      hooks(std::move(job_hooks)),
      ledger(options.max_errors, hooks.on_problem) {
  if (!options.threads) options.threads = pipeline::available_cores();
  options.access.http.tally = std::make_shared<io::http::Tally>();
}

Summary LoopJob::run() {
  ledger.on_stop([this] { boost::asio::post(loop, [this] { cancel(); }); });
  io::spawn(loop, work_and_close());
  loop.run();
  ledger.on_stop(nullptr);
  if (usage_error_) std::rethrow_exception(usage_error_);
  return so_far();
}

Summary LoopJob::so_far() const {
  Summary summary = ledger.summary();
  Summary::Files& files = summary.files;
  files.unfinished = files.listed - files.accounted_for();
  summary.is_dry_run = options.is_dry_run;
  // The ledger has these only if the run goes on from another.
  summary.bytes.selected += bytes_selected;
  summary.bytes.read += progress().bytes_read;
  const io::http::Counts http = options.access.http.tally->read();
  summary.http.requests += http.requests;
  summary.http.retries += http.retries;
  summary.http.throttled += http.throttled;
  summary.http.connections += http.connections;
  summary.seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  return summary;
}

io::Async<> LoopJob::work_and_close() {
  co_await or_stop(work());
  cancel();
}

io::Async<> LoopJob::or_stop(io::Async<> step) {
  try {
    co_await std::move(step);
  } catch (const io::UsageError& error) {
    usage_error_ = std::current_exception();
    ledger.stop(error.what());
  } catch (const std::exception& error) {
    // After a stop this is Cancelled, and the first reason stands.
    ledger.stop(error);
  }
}

Progress LoopJob::progress() const {
  Progress progress;
  progress.files_selected = files_selected;
  progress.bytes_selected = bytes_selected;
  progress.listing_complete = is_listed;
  return progress;
}

std::vector<std::string> LoopJob::own_files() const {
  std::vector<std::string> paths;
  for (const std::string& path :
       {std::string("/proc/self/fd/1"), std::string("/proc/self/fd/2"), options.summary_file}) {
    std::error_code error;
    const std::filesystem::path resolved = std::filesystem::canonical(path, error);
    if (!error) paths.push_back(resolved);
  }
  return paths;
}

io::Access access_within(const Options& options, std::size_t connections) {
  io::Access access = options.access;
  access.http.max_connections = std::min(connections, options.connections.value_or(connections));
  access.http.adaptive = !options.connections;
  return access;
}

}  // namespace sluice::engine
