#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "io/local/file.h"
#include "pipeline/output/compressor.h"
#include "pipeline/output/csv_encoder.h"
#include "pipeline/record_spool.h"
#include "pipeline/thread_semaphore.h"

namespace sluice::pipeline {

struct StreamSettings {
  Compression compression = Compression::none;
  std::optional<CsvSettings> csv{};
  // A stream has one header. So CSV is held back, up to this much, to see which columns there are.
  std::uint64_t max_held_bytes = 256 << 20;
  ScratchMaker make_scratch{};
};

// A pipe or an open file that any number of files are written to at once, in whole lines.
class Stream {
 public:
  // For one file at a time. Throws system_error, and FormatError for a column that comes too late.
  class Writer final : public RecordSink {
   public:
    explicit Writer(Stream& stream) : stream_(stream) {}
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer() override { end_turn(); }

    void add(const Records& records) override;
    std::size_t retained_bytes() const override;

   private:
    friend class Stream;

    void add_rows(const Records& records);
    void write(std::string_view text, bool ends_line);
    void end_turn();

    Stream& stream_;
    std::optional<CsvEncoder> encoder_;
    RecordBuffer rows_;
    std::unique_ptr<Compressor> compressor_;
    parse::PaddedBuffer packed_;
    bool has_turn_ = false;
  };

  Stream(io::File file, StreamSettings settings);

  // Writes what is held back, and with `is_durable` syncs a file. Any thread.
  void flush(bool is_durable);

  std::uint64_t bytes_written() const { return bytes_written_; }
  bool was_closed_by_reader() const { return was_closed_; }

 private:
  bool hold(const Records& records);
  void release();

  io::File file_;
  StreamSettings settings_;
  ThreadSemaphore turn_{1};  // Not a mutex, since a writer may end on another thread.
  std::atomic<std::uint64_t> bytes_written_ = 0;
  std::atomic<bool> was_closed_ = false;

  std::mutex held_mutex_;
  std::optional<RecordSpool> held_;  // Until the header is out.
  std::optional<CsvEncoder> surveyor_;
  std::vector<std::string> columns_;  // From then on.
  std::exception_ptr fault_;
};

}  // namespace sluice::pipeline
