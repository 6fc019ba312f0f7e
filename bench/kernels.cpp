// The kernels on one core, with their input in cache.
#include <benchmark/benchmark.h>

#include "pipeline/chunk.h"
#include "tools/sample/compress.h"
#include "tools/sample/orders.h"

namespace sluice {
namespace {

using parse::Kernel;
using sample::Format;

// Enough rows that the branch predictor cannot learn them.
constexpr std::size_t rows = 50'000;
constexpr std::size_t chunk_bytes = 128 << 10;

std::string sample_file(Format format) {
  return (format == Format::csv ? sample::orders_header() : "") +
         sample::orders(format, 10'000'000, rows);
}

// Reads a file on one thread, leaving out only the records that straddle chunks.
void read_file(benchmark::State& state, std::string_view stored, std::size_t text_bytes,
               Kernel kernel) {
  parse::ReadOptions options;
  options.kernel = kernel;
  const parse::ReadContext context{options, {}, {}};
  pipeline::Chunk chunk(chunk_bytes, 8 * chunk_bytes);
  for ([[maybe_unused]] auto iteration : state) {
    parse::FileWalk walk({"orders", parse::source_of(stored)}, context, {});
    std::size_t records = 0;
    for (bool is_last = false; !is_last && chunk.fill(walk, chunk_bytes); chunk.let_go()) {
      chunk.read_ahead();
      records += chunk.batch.ends().size();
      is_last = chunk.cut.ends_walk;
    }
    if (records + 2 * (text_bytes / chunk_bytes) < rows)
      return state.SkipWithError("records were lost");
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text_bytes));
}

void read_records(benchmark::State& state, Format format, Kernel kernel) {
  const std::string text = sample_file(format);
  read_file(state, text, text.size(), kernel);
}

void read_json_array(benchmark::State& state, Kernel kernel) {
  std::string text = '[' + sample_file(Format::jsonl);
  std::ranges::replace(text, '\n', ',');
  text.back() = ']';
  read_file(state, text, text.size(), kernel);
}

void read_compressed(benchmark::State& state, std::string (*compress)(std::string_view)) {
  const std::string text = sample_file(Format::csv);
  read_file(state, compress(text), text.size(), Kernel::vector);
}

BENCHMARK_CAPTURE(read_records, csv_vector, Format::csv, Kernel::vector);
BENCHMARK_CAPTURE(read_records, csv_scalar, Format::csv, Kernel::scalar);
BENCHMARK_CAPTURE(read_records, jsonl_vector, Format::jsonl, Kernel::vector);
BENCHMARK_CAPTURE(read_records, jsonl_scalar, Format::jsonl, Kernel::scalar);
BENCHMARK_CAPTURE(read_json_array, vector, Kernel::vector);
BENCHMARK_CAPTURE(read_json_array, scalar, Kernel::scalar);
BENCHMARK_CAPTURE(read_compressed, gzip, &sample::gzip);
BENCHMARK_CAPTURE(read_compressed, zstd, &sample::zstd);

}  // namespace
}  // namespace sluice
