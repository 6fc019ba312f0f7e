#pragma once

#include <random>
#include <thread>

#include <gtest/gtest.h>

#include "tests/support/process.h"

namespace sluice::test {

// A job that is stopped at random moments, several times over, so recovery is interrupted too.
struct InterruptedJob {
  Lines arguments;
  Variables variables;
  // After each stop: checks what is in view, and says whether anything is.
  std::function<bool()> look;
  // Runs the job to its end, checks the result, and clears it away.
  std::function<void()> finish_and_check;

  // Sends `signal` until it has cut `wanted` runs short.
  void interrupt(int signal, int wanted) const {
    using Clock = std::chrono::steady_clock;
    const auto started = Clock::now();
    run_sluice(arguments, variables);
    const auto whole_run = Clock::now() - started;
    finish_and_check();

    std::mt19937 random(1);
    std::uniform_real_distribution<double> share(0, 1);
    int partly_done = 0;
    for (int landed = 0; landed < wanted && !testing::Test::HasFailure();) {
      for (int stop = 0; stop < 4; ++stop) {
        Process process(sluice_command(arguments), variables);
        std::this_thread::sleep_for(whole_run * share(random));
        process.signal(signal);
        const int status = process.wait();
        ASSERT_TRUE(status <= 1 || status == 128 + signal) << process.errors();
        if (status <= 1 && process.errors().find("interrupted") == std::string::npos) break;
        ++landed;
        if (look()) ++partly_done;
      }
      finish_and_check();
    }
    EXPECT_GT(partly_done, 0);
  }
};

}  // namespace sluice::test
