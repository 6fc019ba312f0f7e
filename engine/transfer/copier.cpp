#include "engine/transfer/copier.h"

#include <filesystem>

#include <fmt/core.h>

#include "engine/fingerprint.h"
#include "engine/transfer/carrier.h"
#include "engine/transfer/stored_file.h"

namespace sluice::engine {

using Written = io::Writer::Outcome;

io::Async<> Copier::prepare(std::string directory) {
  if (was_empty_ || context_.options.is_dry_run) co_return;
  const io::Semaphore::Permit alone = co_await preparing_.acquire(1);
  if (was_empty_) co_return;
  try {
    was_empty_ = co_await target_.writer->prepare(directory);
  } catch (const io::StoreError& error) {
    throw io::StoreError(
        io::Failure::whole_run,
        fmt::format("cannot write to {}: {}", display_name(directory), error.what()));
  }
}

io::Async<Copier::Outcome> Copier::copy(const io::FileEntry& file, std::string path, Rules rules) {
  io::Writer& writer = *target_.writer;
  const io::Stamp stamp = stamp_of(file);
  const bool is_dry_run = context_.options.is_dry_run;
  // A write never replaces unasked, so a look only saves the work of one that would be refused.
  bool looks_first = was_empty_ != true || file.size > context_.budget.range_bytes;
  if (rules.may_rename && !is_dry_run) {
    const Written renamed = co_await writer.rename_from(context_.source, file, path);
    if (renamed == Written::done) co_return Outcome::renamed;
    looks_first = looks_first || renamed == Written::taken;
  }

  std::optional<io::Occupant> occupant;
  if (looks_first) occupant = co_await writer.look_at(path, stamp);
  if (occupant) refuse_the_source_itself(*occupant, file);
  if (is_dry_run) co_return plan(file, path, occupant, rules);
  if (occupant) {
    const bool is_done = co_await is_copy(*occupant, file, rules);
    if (is_done) co_return Outcome::already_there;
    if (!rules.replaces || occupant->properties.is_directory) co_return Outcome::taken;
  }

  const bool is_written = co_await write(file, placement_for(path, stamp, rules.replaces));
  if (is_written) co_return Outcome::copied;
  occupant = co_await writer.look_at(path, stamp);
  if (!occupant) co_return Outcome::taken;
  refuse_the_source_itself(*occupant, file);
  const bool is_done = co_await is_copy(*occupant, file, rules);
  co_return is_done ? Outcome::copied : Outcome::taken;
}

Copier::Outcome Copier::plan(const io::FileEntry& file, const std::string& path,
                             const std::optional<io::Occupant>& occupant, Rules rules) const {
  if (!occupant) return Outcome::copied;
  const bool is_alike = occupant->is_regular && occupant->properties.file.size == file.size;
  if (is_alike && occupant->has_stamp) return Outcome::already_there;
  if (rules.replaces) return Outcome::copied;
  if (!is_alike || rules.needs_stamp) return Outcome::taken;
  context_.plan(Step::Action::compare, file, display_name(path));
  return Outcome::already_there;
}

io::Async<bool> Copier::is_copy(const io::Occupant& occupant, const io::FileEntry& file,
                                Rules rules) {
  const io::Properties& there = occupant.properties;
  if (!occupant.is_regular || there.file.size != file.size) co_return false;
  // Writing it again costs no more than comparing, and leaves a stamp for the next run.
  if (occupant.has_stamp || rules.needs_stamp || rules.replaces) co_return occupant.has_stamp;

  // Nobody has checked that a stored MD5 is true, so no source is deleted on its word.
  if (!there.md5.empty() && !context_.options.aftercare.deletes_source) {
    const std::optional<io::Properties> source = co_await context_.source.properties(file.path);
    if (source && source->file.etag == file.etag && source->md5 == there.md5) co_return true;
  }
  StoredFile original(context_, context_.source, file);
  StoredFile other(context_, *target_.store, there.file);
  co_return co_await have_same_bytes(context_, original, other);
}

// As through a second mount or host name. Deleting the source would then delete the copy.
void Copier::refuse_the_source_itself(const io::Occupant& occupant,
                                      const io::FileEntry& file) const {
  const io::FileEntry& there = occupant.properties.file;
  const bool is_local = !context_.source.is_lake();
  if (!context_.options.aftercare.deletes_source || there.etag != file.etag ||
      is_local == target_.store->is_lake()) {
    return;
  }
  std::error_code unrelated;
  if (is_local && !std::filesystem::equivalent(there.path, file.path, unrelated)) return;
  throw io::StoreError(
      io::Failure::this_path,
      fmt::format("{} is this very file by another name, so it stays; choose another place",
                  display_name(there.path)));
}

io::Async<bool> Copier::write(const io::FileEntry& file, io::Placement placement) {
  if (context_.source.is_lake() && target_.store->is_lake() && !file.archived) {
    std::optional<io::Properties> source = co_await context_.source.properties(file.path);
    if (!source || source->file.etag != file.etag) throw io::changed_file();
    placement.md5 = std::move(source->md5);
    placement.content_type = std::move(source->content_type);
    placement.content_encoding = std::move(source->content_encoding);
    // What the service copies cannot be paced.
    Written copied = Written::impossible;
    if (!context_.options.access.http.byte_rate)
      copied = co_await target_.writer->copy_from(context_.source, file, placement);
    if (copied != Written::impossible) {
      context_.bytes_read += file.size;
      context_.ledger.update([&](Summary& summary) {
        ++summary.copies.by_service;
        if (!placement.md5.empty()) ++summary.copies.md5_checked;
      });
      co_return copied == Written::done;
    }
  }
  co_return co_await carry(context_, file, target_, std::move(placement));
}

io::Async<std::optional<Copier::Outcome>> Copier::look_before_writing(
    const io::Placement& placement) {
  if (was_empty_ == true) co_return std::nullopt;
  const auto occupant = co_await target_.writer->look_at(placement.path, placement.stamp);
  if (occupant && occupant->has_stamp) co_return Outcome::already_there;
  if (occupant && !placement.replaces) co_return Outcome::taken;
  co_return std::nullopt;
}

io::Async<Copier::Outcome> Copier::outcome_of_commit(const io::Placement& placement,
                                                     bool is_written) const {
  if (is_written) co_return Outcome::copied;
  const auto occupant = co_await target_.writer->look_at(placement.path, placement.stamp);
  co_return occupant && occupant->has_stamp ? Outcome::copied : Outcome::taken;
}

io::Placement Copier::placement_for(std::string path, io::Stamp stamp, bool replaces) const {
  // The same after a crash, so that what was left is used up. A lake has no lock to keep two
  // writers of one name apart, so there each version has its own.
  const bool is_lake = target_.store->is_lake();
  std::string scratch = fmt::format("{}.sluice-{:016x}", path.substr(0, path.rfind('/') + 1),
                                    fingerprint({path}).low ^ (is_lake ? stamp.origin : 0));
  return {std::move(path), std::move(scratch), replaces, stamp};
}

io::Stamp Copier::stamp_of(const io::FileEntry& file, std::string_view treatment) const {
  return {fingerprint({context_.source.identity(file.path), file.etag, treatment}).low,
          file.modified.value_or(std::time(nullptr))};
}

io::StoreError Copier::refusal_to_replace(std::string_view path) const {
  const Options& options = context_.options;
  const bool may_overwrite = !options.copy.overwrites &&
                             !(options.aftercare.deletes_source && options.copy.changes_names());
  return {io::Failure::this_path,
          fmt::format("{} is there already and is something else; move it away{}",
                      display_name(path), may_overwrite ? ", or pass --overwrite" : "")};
}

}  // namespace sluice::engine
