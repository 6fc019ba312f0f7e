// The kernels on one core, with their input in cache.
#include <benchmark/benchmark.h>

#include "parse/text_file.h"
#include "tools/sample/compress.h"
#include "tools/sample/orders.h"

namespace sluice {
namespace {

using parse::Kernel;
using sample::Format;

// Enough rows that the branch predictor cannot learn them.
constexpr std::size_t rows = 50'000;
constexpr std::size_t chunk_bytes = 128 << 10;

class MemorySource final : public parse::ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : rest_(bytes) {}

  parse::Pulled read(std::span<char> into) override {
    const std::size_t size = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(size);
    return {size, rest_.empty()};
  }

 private:
  std::string_view rest_;
};

std::string sample_file(Format format) {
  return (format == Format::csv ? sample::orders_header() : "") +
         sample::orders(format, 10'000'000, rows);
}

parse::TextFile text_file(std::string_view bytes, Kernel kernel) {
  parse::ReadOptions options;
  options.kernel = kernel;
  return {"orders", std::make_unique<MemorySource>(bytes), options, {}};
}

void read_records(benchmark::State& state, Format format, Kernel kernel) {
  const parse::PaddedBuffer text(sample_file(format));
  const auto opening = text_file(text.view(), kernel).open();
  if (!opening || !opening->body_offset) return state.SkipWithError("the sample did not open");
  parse::Batch batch(4 * chunk_bytes);
  for ([[maybe_unused]] auto iteration : state) {
    std::size_t records = 0;
    for (std::string_view rest = text.view().substr(*opening->body_offset); !rest.empty();) {
      batch.clear();
      rest.remove_prefix(
          opening->reader->read(rest.substr(0, chunk_bytes), rest.size() <= chunk_bytes, batch));
      records += batch.ends().size();
    }
    if (records != rows) return state.SkipWithError("records were lost");
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
}

void decompress(benchmark::State& state, std::string (*compress)(std::string_view)) {
  const std::string text = sample_file(Format::csv);
  const std::string packed = compress(text);
  std::string chunk(chunk_bytes, '\0');
  for ([[maybe_unused]] auto iteration : state) {
    parse::TextFile file = text_file(packed, Kernel::vector);
    file.open();
    while (!file.read(chunk).ended) benchmark::DoNotOptimize(chunk.data());
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
}

BENCHMARK_CAPTURE(read_records, csv_vector, Format::csv, Kernel::vector);
BENCHMARK_CAPTURE(read_records, csv_scalar, Format::csv, Kernel::scalar);
BENCHMARK_CAPTURE(read_records, jsonl_vector, Format::jsonl, Kernel::vector);
BENCHMARK_CAPTURE(read_records, jsonl_scalar, Format::jsonl, Kernel::scalar);
BENCHMARK_CAPTURE(decompress, gzip, &sample::gzip);
BENCHMARK_CAPTURE(decompress, zstd, &sample::zstd);

}  // namespace
}  // namespace sluice
