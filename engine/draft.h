#pragma once

#include <memory>
#include <optional>

#include "engine/committer.h"
#include "pipeline/output/stream.h"

namespace sluice::engine {

class Destination;

// The output of one file, or of one section of it, while it is being read. One worker at a time.
class Draft final : public pipeline::RecordSink {
 public:
  // A large file gets parts of its own, so that it does not hold up the commit of small ones.
  Draft(Destination& destination, bool is_large);

  void add(const pipeline::Records& records) override;

  // Says that nothing more will be added or taken back, short of withdrawing it all.
  void finish() override;
  std::size_t retained_bytes() const override;

  // All that was ever added, whether or not it has been taken back.
  std::uint64_t records_added() const { return records_added_; }
  std::uint64_t pages_added() const { return pages_added_; }

  // Only where that is not known from parts or from the stream.
  std::uint64_t bytes_written() const { return bytes_written_; }

  struct Mark {
    pipeline::PartWriter::Undo parts;
    std::uint64_t reject_bytes;
  };

  // Takes back what was written since the mark, as far as the destination can.
  Mark mark();
  void roll_back_to(const Mark& mark);

  // Empty if there is no rejects file.
  std::optional<RejectSpool> rejects;

 private:
  friend class Destination;

  pipeline::PartWriter& writer();
  void take_back();

  Destination& destination_;
  bool is_large_;
  std::uint64_t records_added_ = 0;
  std::uint64_t pages_added_ = 0;
  std::uint64_t bytes_written_ = 0;

  // By the kind of destination, it comes to have one of these three.
  std::unique_ptr<Bundle> bundle_;
  std::optional<pipeline::Stream::Writer> stream_;
  std::unique_ptr<Endpoint::Series> series_;

  pipeline::PartWriter::Undo undo_;  // Of all that it has added to the bundle.
};

}  // namespace sluice::engine
