#include <thread>

#include "tests/support/export_fixture.h"
#include "tools/sample/compress.h"
#include "tools/sample/orders.h"

namespace sluice::test {
namespace {

constexpr const char* isa =
    "ISA*00*          *00*          *ZZ*SHOP           *ZZ*DEPOT          "
    "*250102*0304*U*00401*000000009*0*T*>~GS*PO*SHOP*DEPOT*20250102*0304*9*X*004010~";

class Memory : public ExportFixture {
 protected:
  // Hard links, so that gigabytes of input take the space of one file.
  void add_copies(const std::string& extension, std::string_view bytes, std::size_t copies) {
    write_file(in / ("0." + extension), bytes);
    for (std::size_t copy = 1; copy < copies; ++copy) {
      fs::create_hard_link(in / ("0." + extension), in / (std::to_string(copy) + '.' + extension));
    }
  }

  // Exports to a reader that keeps pausing, and checks the lines and the peak resident size.
  void expect_within(std::size_t mebibytes, std::size_t lines, const Lines& more = {}) {
    Lines arguments{command, options.source, "--memory", std::to_string(mebibytes) + "MiB"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    Process process(sluice_command(arguments), variables);
    std::size_t lines_read = 0;
    std::size_t peak = 0;
    for (std::size_t reads = 0;; ++reads) {
      if (reads % 4096 == 1) std::this_thread::sleep_for(std::chrono::milliseconds(500));
      if (reads % 16 == 1) peak = std::max(peak, process.peak_kibibytes());
      const std::string_view piece = process.read_some();
      if (piece.empty()) break;
      for (auto at = piece.find('\n'); at != std::string_view::npos; at = piece.find('\n', at + 1))
        ++lines_read;
    }
    EXPECT_EQ(process.wait(), 0) << process.errors();
    EXPECT_EQ(lines_read, lines);
    EXPECT_THAT(peak, AllOf(testing::Gt(0), testing::Lt(mebibytes << 10)));
    std::cout << "peak resident size: " << (peak >> 10) << " MiB\n";
  }

  std::string command = "export";

  static std::string orders(std::size_t rows) {
    return sample::orders_header() + sample::orders(sample::Format::csv, 10'000'000, rows);
  }
};

TEST_F(Memory, FiveGigabytesFromTheLakeToASlowReader) {
  const std::string text = orders(600'000);
  const std::size_t copies = 5'000'000'000 / text.size() + 1;
  add_copies("csv", text, copies);
  start_lake();
  expect_within(128, copies * 600'000);
}

TEST_F(Memory, ACopyWhoseFilesNeedNoWaiting) {
  add_copies("csv", "id\n", 60'000);
  command = "copy";
  expect_within(64, 60'000, {"--dry-run", "--to", out});
}

TEST_F(Memory, ManyZstdWindowsOnManyThreads) {
  add_copies("csv.zst", sample::zstd(orders(100'000)), 100);
  start_lake();
  expect_within(64, 100 * 100'000, {"--threads", "64"});
}

TEST_F(Memory, RecordsAtTheLimitThatGrowSixfold) {
  std::string text = "a,b\n";
  for (int row = 0; row < 3; ++row) text += "1," + std::string(2'000'000, '\x01') + '\n';
  add_copies("csv.gz", sample::gzip(text), 30);
  expect_within(128, 90, {"--threads", "16"});
}

TEST_F(Memory, OpenPagesOfManyFiles) {
  add_copies("csv", orders(60'000), 60);
  start_lake();
  expect_within(64, 60 * 3, {"--format", "pages", "--page-size", "20000", "--threads", "8"});
}

TEST_F(Memory, ASortThatTakesSeveralMerges) {
  add_copies("csv", orders(100'000), 60);
  start_lake();
  expect_within(64, 60 * 100'000, {"--sort-by", "customer_id,ordered_at:date", "--threads", "8"});
}

TEST_F(Memory, ManyFilesSortedEachByItself) {
  add_copies("csv", orders(50'000), 40);
  start_lake();
  expect_within(64, 40 * 50'000,
                {"--sort-by", "sku", "--sort-scope", "file", "--infer-types", "--threads", "8"});
}

TEST_F(Memory, GroupsLargerThanIt) {
  add_copies("csv", orders(100'000), 20);
  expect_within(64, 5, {"--group-by", "status"});
}

TEST_F(Memory, TinyRecordsThatShapingMakesLarge) {
  std::string text = "a\n";
  for (int row = 0; row < 100'000; ++row) text += "1\n";
  add_copies("csv", text, 4);
  expect_within(64, 1 + 4 * 100'000,
                {"--add", "b=" + std::string(2000, 'x'), "--format", "csv", "--threads", "8"});
}

TEST_F(Memory, DocumentsOfTwoGigabytes) {
  const std::string note(900, 'n');
  constexpr std::size_t records_each = 10'000;
  constexpr std::size_t repeats = 230;
  for (const auto& [head, record, tail] : std::initializer_list<std::array<std::string, 3>>{
           {"[", R"({"note":")" + note + "\"},\n", "{}]"},
           {"<orders>", "<order><note>" + note + "</note></order>\n", "<order/></orders>"},
           {isa, "ST*850*0001~MSG*" + note + "~SE*3*0001~",
            "ST*850*0001~SE*2*0001~GE*2300001*9~IEA*1*000000009~"}}) {
    std::string run;
    for (std::size_t index = 0; index < records_each; ++index) run += record;
    // As gzip members, so that the file takes little space.
    const std::string packed = sample::gzip(run);
    std::string stored = sample::gzip(head);
    for (std::size_t index = 0; index < repeats; ++index) stored += packed;
    write_file(in / "document", stored + sample::gzip(tail));
    expect_within(128, repeats * records_each + 1);
  }
}

TEST_F(Memory, MessagesAtTheLimitOnManyThreads) {
  std::string message = "ST*850*0001~BEG*00*SA*P77**20250102~";
  for (int item = 0; item < 70'000; ++item) message += "PO1*1*1*EA*1~";
  message += "SE*70003*0001~";
  std::string text = isa;
  for (int copy = 0; copy < 40; ++copy) text += message;
  write_file(in / "a.x12", text + "GE*40*9~IEA*1*000000009~");
  expect_within(64, 40, {"--definition", "850", "--threads", "8"});
}

TEST_F(Memory, AListingThatOutrunsTheReader) {
  add_copies("csv", orders(20), 40'000);
  start_lake({"--flat"});
  expect_within(64, 40'000 * 20);
}

}  // namespace
}  // namespace sluice::test
