#include "engine/committer.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

namespace sluice::engine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_bundles_due = 8;
constexpr std::size_t full_bundle_memory = 512 << 10;
constexpr std::size_t light_writer_bytes = 64 << 10;
constexpr std::size_t series_bytes = 512;

template <class Item>
void move_all(std::vector<Item> from, std::vector<Item>& to) {
  if (to.empty()) {
    to = std::move(from);
  } else {
    std::ranges::move(from, std::back_inserter(to));
  }
}

}  // namespace

void Bundle::add(FinishedFile file) {
  for (const RejectSpool& spool : file.rejects) memory_bytes += sizeof spool + spool.memory_bytes();
  for (const JournalEntry& entry : file.entries)
    memory_bytes += sizeof entry + entry.identity.size() + entry.etag.size();
  if (file.posted) {
    // A spool that has spilled holds a descriptor.
    const bool holds_file = std::ranges::any_of(file.rejects, &RejectSpool::has_spilled);
    memory_bytes += holds_file ? full_bundle_memory : series_bytes;
    awaited.push_back(std::move(file));
    return;
  }
  move_all(std::move(file.entries), all.entries);
  move_all(std::move(file.rejects), all.rejects);
  all.counts += file.counts;
}

void Bundle::seal() {
  if (writer) finished_writers.push_back(std::move(writer));
  for (const auto& finished : std::exchange(finished_writers, {}))
    move_all(finished->seal(), parts);
}

void Bundle::append(Bundle& other) {
  if (writer) finished_writers.push_back(std::move(writer));
  if (!other.parts.empty()) seal();
  move_all(std::move(other.parts), parts);
  if (other.writer) finished_writers.push_back(std::move(other.writer));
}

void Bundle::await_posts(Ledger& ledger) {
  for (FinishedFile& file : std::exchange(awaited, {})) {
    const Endpoint::Outcome outcome = std::exchange(file.posted, nullptr)->wait();
    file.counts.withhold(
        std::min(outcome.refused_records + outcome.unsent_records, file.counts.records));
    file.counts.pages -= std::min(outcome.refused_pages + outcome.unsent_pages, file.counts.pages);
    if (outcome.unsent_pages > 0) {
      file.entries.clear();
      file.rejects.clear();
      file.counts.files = 0;
    } else if (outcome.refused_pages > 0) {
      ledger.update([&](Summary& summary) { summary.files.failed += file.counts.files; });
      for (JournalEntry& entry : file.entries) entry.source = nullptr;
      file.counts.files = 0;
    }
    add(std::move(file));
  }
}

Committer::Committer(StateDirectory& state, Ledger& ledger, CommitSettings settings)
    : state_(state),
      ledger_(ledger),
      settings_(std::move(settings)),
      due_(max_bundles_due),
      thread_([this] { run(); }) {}

Committer::~Committer() {
  due_.push(nullptr);
}

std::unique_ptr<Bundle> Committer::borrow() {
  const std::lock_guard lock(idle_mutex_);
  if (idle_.empty()) return std::make_unique<Bundle>();
  std::unique_ptr<Bundle> bundle = std::move(idle_.back());
  idle_.pop_back();
  return bundle;
}

void Committer::give_back(std::unique_ptr<Bundle> bundle, bool commit_now) {
  if (bundle->all.entries.empty() && bundle->awaited.empty()) return;
  if (!commit_now && !is_full(*bundle) && Clock::now() - bundle->opened < interval()) {
    const bool is_light = !bundle->writer || bundle->writer->retained_bytes() <= light_writer_bytes;
    const std::lock_guard lock(idle_mutex_);
    if (is_light || idle_.size() < settings_.max_idle_writers)
      return idle_.push_back(std::move(bundle));
  }
  if (settings_.seals_on_workers) bundle->seal();
  due_.push(bundle.release());
}

bool Committer::is_full(const Bundle& bundle) const {
  return (bundle.writer && bundle.writer->bytes_written() >= settings_.full_bytes) ||
         bundle.memory_bytes >= full_bundle_memory ||
         (!bundle.all.rejects.empty() && bundle.all.rejects.back().has_spilled());
}

// A crash then repeats at most a tenth of the work, and a long run does not make a part a second.
Committer::Clock::duration Committer::interval() const {
  if (settings_.interval) return *settings_.interval;
  return std::clamp<Clock::duration>((Clock::now() - started_) / 10, 1s, 30s);
}

void Committer::run() {
  for (bool closing = false; !closing;) {
    Group group;
    for (Clock::duration patience = interval() / 2; !closing && group.size() < max_bundles_due;
         patience = 0s) {
      const auto bundle = due_.pop_within(patience);
      if (!bundle) break;
      closing = *bundle == nullptr;
      if (!closing) group.emplace_back(*bundle);
    }
    take_idle(group, closing ? Clock::time_point::max() : Clock::now() - interval());
    if (!group.empty()) commit(group);
  }
}

void Committer::take_idle(Group& group, Clock::time_point opened_before) {
  const std::lock_guard lock(idle_mutex_);
  for (std::unique_ptr<Bundle>& bundle : idle_) {
    if (bundle->opened <= opened_before) group.push_back(std::move(bundle));
  }
  std::erase(idle_, nullptr);
}

// After one failure the state of the disk is unknown, so nothing more is committed.
void Committer::commit(const Group& group) {
  for (const auto& bundle : group) bundle->await_posts(ledger_);
  try {
    if (!failed_) write_commit(group);
  } catch (const std::exception& error) {
    failed_ = true;
    const bool was_stopping = ledger_.stopping();
    ledger_.stop(error);
    if (was_stopping) {
      ledger_.update([&](Summary& summary) {
        summary.stopped_because +=
            fmt::format("; the last commit did not finish, so the next run needs the journal: {}",
                        error.what());
      });
    }
  }
  for (const auto& bundle : group) {
    ledger_.add(bundle->all.counts, !failed_ || !settings_.output_is_staged);
    if (failed_) continue;
    ledger_.update([&](Summary& summary) { summary.files.done += bundle->all.counts.files; });
  }
}

void Committer::write_commit(const Group& group) {
  for (const auto& bundle : group) {
    for (const auto& finished : bundle->finished_writers) finished->settle();
    if (bundle->writer) bundle->writer->settle();
  }
  Bundle whole;
  for (const auto& bundle : group) {
    bundle->seal();
    for (const pipeline::Part& part : bundle->parts) bundle->all.counts.bytes_written += part.bytes;
    move_all(std::move(bundle->parts), whole.parts);
    move_all(std::move(bundle->all.rejects), whole.all.rejects);
    move_all(std::move(bundle->all.entries), whole.all.entries);
  }
  if (whole.all.entries.empty()) return;
  settings_.before_commit();
  state_.commit(whole.parts, whole.all.rejects, whole.all.entries, settings_.schema());
  settings_.after_commit(whole.all.entries);
}

}  // namespace sluice::engine
