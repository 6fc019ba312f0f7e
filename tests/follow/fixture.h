#pragma once

#include <future>
#include <mutex>

#include "tests/support/export_fixture.h"

namespace sluice::test {

// Follows `in` on a thread of this process, and polls as fast as it can.
class FollowFixture : public ExportFixture {
 protected:
  using Kind = engine::Event::Kind;

  FollowFixture();
  void TearDown() override;

  void start();
  engine::Summary stop();
  engine::Summary wait_for_end();
  engine::Summary so_far() const { return job_->so_far(); }
  engine::Progress progress() const { return job_->progress(); }

  // Until so many polls that began after this call have ended.
  void wait_for_polls(std::uint64_t count = 1);
  void wait_for_files(std::uint64_t count) const;
  std::size_t events(Kind kind) const;
  std::string refusal();

  // The lake can be taken down, and its logs are what --detect log-analytics reads.
  Lake& start_lake_with_outages(Lines lake_options = {});
  void detect_by_logs(const Lake& lake);
  void begin_outage(std::string_view kind = "reset") const { write_file(outage_file, kind); }
  void end_outage() const { fs::remove(outage_file); }

  // Through the lake, so that it is logged. Paths are below the container. A table is expected.
  void upload(const std::string& path, const std::string& bytes) const;
  void upload_table(const std::string& path, std::size_t rows = 3);
  void rename_in_lake(const std::string& from, const std::string& to) const;

  const fs::path outage_file = scratch / "outage";

 private:
  void call(engine::Options request) const;

  std::size_t next_uploaded_id_ = 1'000'000;
  mutable std::mutex mutex_;
  std::vector<engine::Event> events_;
  std::unique_ptr<engine::Job> job_;
  std::future<engine::Summary> summary_;
};

// Gives a file a date long past, as an upload that keeps times does.
void make_old(const fs::path& file);
fs::file_time_type make_new(const fs::path& file);

}  // namespace sluice::test
