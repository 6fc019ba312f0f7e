#include <random>

#include <gmock/gmock.h>

#include "parse/jsonl/reader.h"
#include "pipeline/budget.h"
#include "pipeline/encoder.h"
#include "pipeline/output/staged_parts.h"
#include "tests/support/files.h"

namespace sluice::test {
namespace {

using testing::ElementsAre;

struct Collector final : pipeline::TextSink {
  void write(std::string_view lines) override {
    for (std::string& line : split_lines(lines)) pages.push_back(std::move(line));
  }
  Lines pages;
};

// Fills each page a record at a time, while it has a place and `room` bytes allow.
Lines naive_pages(const Lines& records, std::size_t page_size, std::size_t room) {
  Lines pages;
  for (std::size_t next = 0; next < records.size();) {
    const std::string index = std::to_string(pages.size());
    std::string body = records[next++];
    for (std::size_t count = 1; count < page_size && next < records.size() &&
                                body.size() + records[next].size() + 2 <= room;
         ++count) {
      body += ',' + records[next++];
    }
    pages.push_back(R"({"id":"p-)" + index);
    pages.back()
        .append(R"(","source":"a\"b","index":)")
        .append(index)
        .append(R"(,"records":[)")
        .append(body) += "]}";
  }
  return pages;
}

TEST(Pages, MatchANaiveModelHoweverRecordsAreBatched) {
  std::mt19937 random(1);
  const parse::jsonl::Reader reader(parse::Kernel::vector);
  for (int round = 0; round < 200; ++round) {
    Lines records(random() % 60);
    for (std::string& record : records) record = "[\"" + std::string(random() % 90, 'x') + "\"]";
    Collector collector;
    const std::size_t page_size = 1 + random() % 8;
    const auto encoder = pipeline::make_page_encoder(collector, {"p", "a\"b", page_size, 400});
    for (std::size_t next = 0; next < records.size();) {
      parse::PaddedBuffer text;
      for (std::size_t count = random() % 12; count > 0 && next < records.size(); --count) {
        text.append(records[next++] + '\n');
      }
      parse::Batch batch(4096);
      reader.read(text.view(), true, batch);
      encoder->add(batch);
    }
    encoder->finish();
    ASSERT_EQ(collector.pages, naive_pages(records, page_size, encoder->max_record_bytes()));
    for (const std::string& page : collector.pages) ASSERT_LT(page.size(), 400);
  }
}

TEST(StagedParts, TakeBackAFailedFileAcrossParts) {
  for (const std::size_t line_bytes : {10, 100'000}) {
    const Scratch scratch;
    pipeline::StagingArea area(scratch / "");
    pipeline::StagedParts staged(area, 2 * line_bytes);
    const auto line = [&](char letter) { return std::string(line_bytes - 1, letter) + '\n'; };
    staged.write(line('a'));
    const auto mark = staged.mark();
    for (int count = 0; count < 4; ++count) staged.write(line('x'));
    staged.roll_back_to(mark);
    staged.write(line('b'));
    staged.write(line('c'));

    Lines contents;
    for (const fs::path& part : staged.seal()) contents.push_back(read_file(part));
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
      EXPECT_LT(budget.batch_bytes, pipeline::max_page_bytes / 2);
    }
  }
}

}  // namespace
}  // namespace sluice::test
