#include <numeric>
#include <thread>

#include <gtest/gtest.h>

#include "pipeline/bounded_queue.h"
#include "pipeline/retention_gate.h"

namespace sluice::pipeline {
namespace {

TEST(BoundedQueue, HandsEachItemOverOnceThroughAFullQueue) {
  constexpr std::size_t threads = 4;
  constexpr std::size_t each = 5000;
  std::vector<int> taken(threads * each);
  BoundedQueue<int> queue(2);
  {
    std::vector<std::jthread> running;
    for (std::size_t thread = 0; thread < threads; ++thread) {
      running.emplace_back([&, thread] {
        for (std::size_t index = 0; index < each; ++index)
          queue.push(&taken[thread * each + index]);
      });
      running.emplace_back([&] {
        for (std::size_t index = 0; index < each; ++index) ++*queue.pop();
      });
    }
  }
  EXPECT_EQ(taken, std::vector<int>(taken.size(), 1));
  EXPECT_FALSE(queue.pop_within(std::chrono::milliseconds(1)));
}

struct Holder final : RetentionGate::Holder {
  void wake() override { ++wakes; }
  int wakes = 0;
};

TEST(RetentionGate, OverTheLimitOneHolderGoesOnAndThenTheNext) {
  RetentionGate gate(100);
  const auto first = std::make_shared<Holder>();
  const auto second = std::make_shared<Holder>();
  const auto third = std::make_shared<Holder>();
  for (int holder = 0; holder < 3; ++holder) gate.adjust(0, 60);

  EXPECT_TRUE(gate.may_grow(first));
  EXPECT_FALSE(gate.may_grow(second));
  EXPECT_FALSE(gate.may_grow(third));
  EXPECT_TRUE(gate.may_grow(first));

  gate.leave(*first, 60);
  EXPECT_EQ(second->wakes, 1);
  EXPECT_TRUE(gate.may_grow(second));
  EXPECT_FALSE(gate.may_grow(third));

  gate.adjust(60, 10);
  EXPECT_EQ(third->wakes, 2);
  EXPECT_TRUE(gate.may_grow(third));
}

}  // namespace
}  // namespace sluice::pipeline
