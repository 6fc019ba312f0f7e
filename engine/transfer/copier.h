#pragma once

#include "engine/transfer/context.h"
#include "io/writer.h"

namespace sluice::engine {

// Puts source files in one target, each by the cheapest way that is safe. It keeps no journal: what
// is at the destination, and the stamp on it, says what is done.
class Copier {
 public:
  enum class Outcome { copied, renamed, already_there, taken };

  struct Rules {
    bool replaces = false;
    bool may_rename = false;
    // Equal bytes are not enough, since they may be all that is left of another source.
    bool needs_stamp = false;
  };

  Copier(TransferContext& context, io::Target target)
      : context_(context), target_(std::move(target)), preparing_(context.loop, 1) {}

  io::Target& target() { return target_; }
  const io::Target& target() const { return target_; }
  std::string display_name(std::string_view path) const {
    return target_.store->display_name(path);
  }

  // Comes before the calls below, and acts only the first time.
  io::Async<> prepare(std::string directory);

  io::Async<Outcome> copy(const io::FileEntry& file, std::string path, Rules rules);

  // For bytes that are not the source's own, and so cannot be compared. The first says whether the
  // matter is settled without writing.
  io::Async<std::optional<Outcome>> look_before_writing(const io::Placement& placement);
  io::Async<Outcome> outcome_of_commit(const io::Placement& placement, bool is_written) const;

  io::Placement placement_for(std::string path, io::Stamp stamp, bool replaces) const;
  io::Stamp stamp_of(const io::FileEntry& file, std::string_view treatment = {}) const;
  io::StoreError refusal_to_replace(std::string_view path) const;

 private:
  io::Async<bool> is_copy(const io::Occupant& occupant, const io::FileEntry& file, Rules rules);
  void refuse_the_source_itself(const io::Occupant& occupant, const io::FileEntry& file) const;
  io::Async<bool> write(const io::FileEntry& file, io::Placement placement);
  Outcome plan(const io::FileEntry& file, const std::string& path,
               const std::optional<io::Occupant>& occupant, Rules rules) const;

  TransferContext& context_;
  io::Target target_;
  io::Semaphore preparing_;
  std::optional<bool> was_empty_;
};

}  // namespace sluice::engine
