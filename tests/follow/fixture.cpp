#include "tests/follow/fixture.h"

#include "engine/request/request.h"
#include "io/error.h"
#include "io/http/url.h"

namespace sluice::test {

using namespace std::chrono_literals;

FollowFixture::FollowFixture() {
  set_flags({"--follow", "--poll-interval", "5ms", "--outage-wait", "20ms", "--settle", "0"});
}

void FollowFixture::TearDown() {
  if (!summary_.valid()) return;
  job_->stop("the test is over");
  summary_.wait();
}

void FollowFixture::start() {
  job_.reset();
  problems.clear();
  events_.clear();
  engine::Options trusting = options;
  if (variables.contains("SSL_CERT_FILE"))
    trusting.access.http.ca_file = variables["SSL_CERT_FILE"];
  engine::JobHooks hooks{.adjust_budget = adjust};
  hooks.on_problem = [this](const engine::Problem& problem) { problems.push_back(problem); };
  hooks.on_event = [this](const engine::Event& event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(event);
  };
  job_ = engine::make_export(trusting, io::Environment(variables), hooks);
  summary_ = std::async(std::launch::async, [this] { return job_->run(); });
}

engine::Summary FollowFixture::stop() {
  job_->stop("interrupted");
  return wait_for_end();
}

engine::Summary FollowFixture::wait_for_end() {
  wait_until([&] { return summary_.wait_for(0s) == std::future_status::ready; });
  engine::Summary summary = summary_.get();
  EXPECT_LE(summary.files.unfinished, summary.files.listed);
  return summary;
}

void FollowFixture::wait_for_polls(std::uint64_t count) {
  const std::uint64_t goal = so_far().following.polls + count + 1;
  wait_until([&] {
    if (summary_.wait_for(0s) == std::future_status::ready)
      throw std::runtime_error("it has stopped: " + summary_.get().stopped_because);
    return so_far().following.polls >= goal;
  });
}

void FollowFixture::wait_for_files(std::uint64_t count) const {
  wait_until([&] { return so_far().files.done >= count; });
}

std::size_t FollowFixture::events(Kind kind) const {
  const std::lock_guard lock(mutex_);
  return static_cast<std::size_t>(std::ranges::count(events_, kind, &engine::Event::kind));
}

std::string FollowFixture::refusal() {
  try {
    start();
    return "not refused: " + wait_for_end().stopped_because;
  } catch (const io::UsageError& error) {
    return error.what();
  }
}

Lake& FollowFixture::start_lake_with_outages(Lines lake_options) {
  lake_options.insert(lake_options.end(), {"--outage-file", outage_file});
  return start_lake(lake_options);
}

void FollowFixture::detect_by_logs(const Lake& lake) {
  variables.merge(lake.with_principal());
  set_flags({"--detect", "log-analytics", "--workspace", lake["workspace_id"],
             "--log-analytics-url", lake["log_analytics_endpoint"]});
}

void FollowFixture::call(engine::Options request) const {
  request.access.http.ca_file = variables.at("SSL_CERT_FILE");
  engine::send_request(request, io::Environment(variables),
                       {[](const auto&) {}, [](std::string_view) {}});
}

void FollowFixture::upload(const std::string& path, const std::string& bytes) const {
  engine::Options put;
  put.source = "az://data/" + io::http::encode_path(path);
  put.request.method = "PUT";
  put.request.headers = {{"x-ms-blob-type", "BlockBlob"}};
  put.request.data = bytes;
  call(put);
}

void FollowFixture::upload_table(const std::string& path, std::size_t rows) {
  Table table = numbered_table(next_uploaded_id_, rows);
  next_uploaded_id_ += rows;
  upload(path, table.csv);
  expected.push_back(std::move(table.records));
}

void FollowFixture::rename_in_lake(const std::string& from, const std::string& to) const {
  engine::Options put;
  put.source = "az://data/" + to;
  put.request.method = "PUT";
  put.request.headers = {{"x-ms-rename-source", "/data/" + from}};
  call(put);
}

fs::file_time_type make_new(const fs::path& file) {
  const auto now = fs::file_time_type::clock::now();
  fs::last_write_time(file, now);
  return now;
}

void make_old(const fs::path& file) {
  fs::last_write_time(file, fs::last_write_time(file) - 24h * 1000);
}

}  // namespace sluice::test
