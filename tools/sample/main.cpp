// Writes the made-up orders that the demo and the races read.
#include <filesystem>
#include <fstream>
#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "tools/sample/compress.h"
#include "tools/sample/orders.h"

int main(int argc, char** argv) {
  namespace sample = sluice::sample;
  std::filesystem::path folder;
  std::string extension = "csv";
  std::size_t files = 1;
  std::size_t rows = 1000;
  std::uint64_t first_id = 10'000'000;

  CLI::App app("Writes sample orders", "sluice-sample");
  app.add_option("FOLDER", folder, "Where the files go")->required();
  app.add_option("--as", extension, "Format and compression")
      ->check(CLI::IsMember({"csv", "csv.gz", "csv.zst", "jsonl", "jsonl.gz", "jsonl.zst"}));
  app.add_option("--files", files, "How many files");
  app.add_option("--rows", rows, "Rows in each file");
  app.add_option("--first-id", first_id, "The first order id");
  CLI11_PARSE(app, argc, argv);

  const bool csv = extension.starts_with("csv");
  std::filesystem::create_directories(folder);
  for (std::size_t index = 0; index < files; ++index) {
    std::string bytes = csv ? sample::orders_header() : "";
    bytes += sample::orders(csv ? sample::Format::csv : sample::Format::jsonl,
                            first_id + index * rows, rows);
    if (extension.ends_with(".gz")) bytes = sample::gzip(bytes);
    if (extension.ends_with(".zst")) bytes = sample::zstd(bytes);

    const auto path = folder / fmt::format("orders-{:05}.{}", index, extension);
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
      std::cerr << "sluice-sample: cannot write " << path << '\n';
      return 1;
    }
  }
}
