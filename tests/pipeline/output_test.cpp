#include <gmock/gmock.h>

#include "pipeline/budget.h"
#include "pipeline/output/text_parts.h"
#include "tests/support/files.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;

TEST(TextParts, TakeBackAFailedFileAcrossParts) {
  for (const std::size_t line_bytes : {10, 100'000}) {
    const Scratch scratch;
    pipeline::StagingArea area(scratch / "");
    pipeline::TextParts staged(area, {.part_bytes = 2 * line_bytes});
    const auto line = [&](char letter) { return std::string(line_bytes - 1, letter) + '\n'; };
    const auto add = [&](char letter) {
      staged.add({line(letter), std::array{static_cast<std::uint32_t>(line_bytes)}});
    };
    add('a');
    const auto undo = staged.mark();
    for (int count = 0; count < 4; ++count) add('x');
    undo();
    add('b');
    add('c');

    Lines contents;
    for (const pipeline::Part& part : staged.seal()) contents.push_back(read_file(part.path));
    EXPECT_THAT(contents, ElementsAre(line('a') + line('b'), line('c')));
    EXPECT_EQ(std::distance(fs::directory_iterator(scratch / ""), {}), 2);
  }
}

TEST(Budget, PoolsFitTheLimitAtAnyThreadCount) {
  for (const std::size_t mebibytes : {64, 128, 512, 65'536}) {
    for (const std::size_t threads : {1, 2, 64, 1024}) {
      const pipeline::Budget budget = pipeline::plan_budget(mebibytes << 20, 0, threads);
      const std::size_t chunks =
          (budget.threads + budget.chunks_ahead) * (budget.chunk_bytes + budget.batch_bytes);
      EXPECT_LT(chunks + budget.download_bytes + budget.listing_bytes + budget.retained_bytes +
                    budget.limits.max_window_bytes + 8 * budget.limits.max_record_bytes,
                (mebibytes - 16) << 20);
      EXPECT_LE(budget.chunk_bytes, budget.limits.max_record_bytes);
    }
  }
}

}  // namespace
}  // namespace sluice::test
