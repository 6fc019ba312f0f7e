#pragma once

#include <deque>

#include "engine/destination.h"
#include "engine/lookup/answers.h"
#include "io/background.h"
#include "pipeline/record_buffer.h"

namespace sluice::engine::lookup {

// Rows of the source, in order.
struct Parcel {
  struct Row {
    std::size_t offset;
    std::size_t size;
    pipeline::Origin origin;
    std::string cause{};  // If it is no record, or cannot be looked up.
  };

  std::string_view text_of(const Row& row) const {
    return text.view().substr(row.offset, row.size);
  }

  parse::templates::FileFacts file;
  parse::PaddedBuffer text;
  std::vector<Row> rows;
};

// The records whose lookups are under way. They come in and go out in the order of the input, and
// a slow lookup or a slow reader holds up the input once the window is full.
class Window {
 public:
  // What became of a source file, after its last row.
  struct FileEnd {
    std::optional<JournalEntry> entry;  // Nothing unless it was read to its end.
    FileCounts counts;
  };

  struct Sizes {
    std::size_t record_bytes;
    std::size_t cache_bytes;
  };

  Window(Context& context, Resolver& resolver, Destination& destination, Sizes sizes);

  // One at a time, in order. Once the run is stopping they only count, and do not wait.
  io::Async<> add(std::shared_ptr<Parcel> parcel);
  io::Async<> end_file(FileEnd end);
  void close();

  // Writes until it has been closed and all has been written or given up.
  io::Async<> run();
  void cancel();

  std::uint64_t records_done() const { return records_done_; }

 private:
  // A row, or the end of a file.
  struct Slot {
    std::shared_ptr<Parcel> parcel{};
    Parcel::Row* row = nullptr;
    std::shared_ptr<Answer> answer{};
    std::string_view replaced{};  // The value that the result takes the place of, if any.
    std::unique_ptr<FileEnd> end{};
  };

  bool has_room() const;
  bool is_front_ready() const;
  void look_up(Slot& slot);
  std::string_view value_in_the_way(std::string_view record) const;

  void take_front();
  void attach(const Slot& slot, std::string_view result);
  io::Async<> flush(std::unique_ptr<FileEnd> end);
  void write();
  void conclude(FileEnd& end);

  Context& context_;
  Resolver& resolver_;
  Destination& destination_;
  std::string field_;
  std::string field_prefix_;
  std::size_t max_bytes_;
  Answers answers_;
  Question question_;

  std::deque<Slot> slots_;
  std::uint64_t front_number_ = 0;
  std::size_t bytes_ = 0;
  bool is_closed_ = false;
  io::Signal has_room_;
  io::Signal has_news_;
  std::atomic<std::uint64_t> records_done_ = 0;

  // What has left the window. The writing thread has it during a flush.
  pipeline::RecordBuffer records_;
  std::vector<Slot> rejects_;
  std::size_t reject_bytes_ = 0;
  Summary::Lookups lookups_;
  std::optional<Draft> draft_;
  FileCounts counts_;  // Of the source file so far.
  bool has_failed_ = false;
  io::Background writing_;
};

}  // namespace sluice::engine::lookup
