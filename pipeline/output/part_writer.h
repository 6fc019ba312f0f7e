#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/records.h"

namespace sluice::pipeline {

// A file that is whole and durable, and not yet in view.
struct Part {
  std::filesystem::path path;
  std::uint64_t bytes = 0;
  std::string folder{};  // Below the destination, ending in a slash; empty for none.
};

// Turns records into part files of one format. Source files take turns to add to it, and one that
// fails takes its own records back out. One thread at a time.
class PartWriter {
 public:
  // Takes back all that was added since it was made. That leaves it valid, and later ones void.
  using Undo = std::function<void()>;

  virtual ~PartWriter() = default;

  // Throws FormatError if the format cannot hold a record, after which only an Undo may follow.
  virtual void add(const Records& records) = 0;

  // Shows records that are sure to be added later, so that the first part can have their columns,
  // and so can the parts of other writers.
  virtual void survey(const Records& /*records*/) {}

  // Says that it is about to be sealed, and that no Undo is left.
  virtual void settle() {}

  // May end a row group or a compressed frame, so it is for large files; see HoldingWriter.
  virtual Undo mark() = 0;

  // Ends the last part, and returns them all in order. Nothing may follow.
  virtual std::vector<Part> seal() = 0;

  // On disk so far.
  virtual std::uint64_t bytes_written() const = 0;
  virtual std::size_t retained_bytes() const = 0;
};

// What the writers of one run share. Any thread may use it.
class PartFormat {
 public:
  virtual ~PartFormat() = default;

  virtual std::unique_ptr<PartWriter> make_writer() = 0;

  // Whether its writers learn anything from `survey`.
  virtual bool has_columns() const { return false; }

  // What the readers of the parts sealed so far must be told.
  struct Caveats {
    bool unlike_parts = false;  // They differ in their columns or types.
    std::uint64_t schema = 0;   // A hash of one part's columns and types, if parts have any.
    bool rest_column = false;   // Some fields have no column of their own.
  };
  virtual Caveats caveats() const { return {}; }
};

}  // namespace sluice::pipeline
