#pragma once

#include <set>

#include "engine/ledger.h"
#include "engine/lookup/file_start.h"
#include "engine/plan.h"
#include "pipeline/lane.h"
#include "pipeline/local_input.h"
#include "pipeline/stitcher.h"

namespace sluice::engine::lookup {

// Takes a file's records on the workers, in order. What it throws ends the reading.
class RecordTaker {
 public:
  virtual ~RecordTaker() = default;

  // Asked before each chunk, with the memory that reading holds. After a no, wake the readers.
  virtual bool may_go_on(std::size_t /*held_bytes*/) { return true; }

  // A batch comes as its records, then its rejects, then its end.
  virtual void add(const pipeline::Records& records) = 0;
  virtual void reject(const std::string& member, const pipeline::Origin& origin,
                      std::string_view cause, std::string_view raw) = 0;
  virtual void end_batch(const std::string& /*member*/) {}
};

// Workers that read whole files as an export does, for a taker in place of a destination.
class Readers {
 public:
  // `files` is how many may be read at once.
  Readers(io::EventLoop& loop, const Options& options, const Plan& plan,
          const pipeline::Budget& budget, std::size_t files, Ledger& ledger,
          pipeline::ByteCounter& bytes_read);

  // Standard input is JSON Lines unless the options say otherwise, and then each line is passed on
  // as soon as it has come. Of the counts, only those of what is no record are set. Throws
  // FormatError, also for one member of an archive, StoreError and Cancelled.
  io::Async<FileCounts> read(io::Store& store, const FileStart& start, RecordTaker& taker);

  // Has every file look again whether it may go on, or must stop.
  void wake();

  // Puts a column that no record had in the summary.
  void finish();

  pipeline::WorkerPool& workers() { return workers_; }
  pipeline::Census& census() { return census_; }

 private:
  class Reading;

  io::EventLoop& loop_;
  const Plan& plan_;
  pipeline::Budget budget_;
  Ledger& ledger_;
  pipeline::ByteCounter& bytes_read_;
  parse::ReadContext reading_;
  pipeline::Census census_;
  pipeline::ChunkPool chunks_;
  pipeline::RetentionGate open_gate_{SIZE_MAX};  // The takers keep count of the memory.
  pipeline::StitchContext stitching_;
  std::set<pipeline::Lane*> lanes_;
  pipeline::WorkerPool workers_;
};

}  // namespace sluice::engine::lookup
