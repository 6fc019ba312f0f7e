#pragma once

#include <list>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/process.h"

namespace sluice::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Runs the program in a scratch directory, with `variables` as its environment.
class JobFixture : public testing::Test {
 protected:
  JobFixture() { fs::current_path(scratch / ""); }
  void TearDown() override { fs::current_path(earlier_directory_); }

  Finished sluice(const Lines& words) const { return run_sluice(words, variables); }

  Finished with_job(const std::string& command, const std::string& job, Lines flags = {}) const {
    write_file(scratch / "job.yaml", job);
    flags.insert(flags.begin(), {command, "job.yaml"});
    return sluice(flags);
  }

  // The records of a job that must succeed.
  Lines records(const std::string& job, const Lines& flags = {}) const {
    const Finished finished = with_job("run", job, flags);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    return sorted(split_lines(finished.output));
  }

  // What `check` says of a job that must be wrong.
  std::string faults(const std::string& job, const Lines& flags = {}) const {
    const Finished finished = with_job("check", job, flags);
    EXPECT_EQ(finished.status, 2) << job;
    return finished.errors;
  }

  void put(const std::string& path, std::string_view bytes) const {
    write_file(scratch / path, bytes);
  }

  // Every lake that was started is trusted. Sign-in goes to the last.
  Lake& start_lake(const std::string& root, const Lines& options = {}) {
    Lake& lake = lakes_.emplace_back(scratch / root, options);
    authorities_ += read_file(lake["ca_file"]);
    put("authorities.pem", authorities_);
    variables["SSL_CERT_FILE"] = scratch / "authorities.pem";
    variables["AZURE_AUTHORITY_HOST"] = lake["authority"];
    return lake;
  }

  // Azure's host names then lead to this lake.
  void use_proxy_of(const Lake& lake) {
    variables["HTTPS_PROXY"] = "http://127.0.0.1:" + lake["proxy_port"];
    variables["NO_PROXY"] = "127.0.0.1";
  }

  Scratch scratch;
  Variables variables{{"HOME", scratch / "home"}};

 private:
  fs::path earlier_directory_ = fs::current_path();
  std::list<Lake> lakes_;
  std::string authorities_;
};

}  // namespace sluice::test
