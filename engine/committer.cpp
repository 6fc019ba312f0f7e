#include "engine/committer.h"

#include <algorithm>
#include <iterator>

namespace sluice::engine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_bundles_due = 8;
constexpr std::uint64_t full_bundle_bytes = 128 << 20;
constexpr std::size_t full_bundle_memory = 512 << 10;

bool is_full(const Bundle& bundle) {
  return bundle.counts.bytes_written >= full_bundle_bytes ||
         bundle.memory_bytes >= full_bundle_memory ||
         (!bundle.rejects.empty() && bundle.rejects.back().has_spilled());
}

}  // namespace

Committer::Committer(StateDirectory& state, Ledger& ledger,
                     std::optional<std::chrono::milliseconds> interval, bool output_is_staged,
                     std::function<void()> before_commit)
    : state_(state),
      ledger_(ledger),
      fixed_interval_(interval),
      output_is_staged_(output_is_staged),
      before_commit_(std::move(before_commit)),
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
  if (bundle->entries.empty()) return;
  if (commit_now || is_full(*bundle) || Clock::now() - bundle->opened >= interval()) {
    due_.push(bundle.release());
    return;
  }
  const std::lock_guard lock(idle_mutex_);
  idle_.push_back(std::move(bundle));
}

// A crash then repeats at most a tenth of the work, and a long run does not make a part a second.
Committer::Clock::duration Committer::interval() const {
  if (fixed_interval_) return *fixed_interval_;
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
  try {
    if (!failed_) write_commit(group);
  } catch (const std::exception& error) {
    failed_ = true;
    ledger_.stop(error.what());
  }
  for (const auto& bundle : group) {
    ledger_.add(bundle->counts, !failed_ || !output_is_staged_);
    if (failed_) continue;
    ledger_.update([&](Summary& summary) { summary.files.exported += bundle->counts.files; });
  }
}

void Committer::write_commit(const Group& group) {
  std::vector<std::filesystem::path> parts;
  std::vector<RejectSpool> rejects;
  std::vector<JournalEntry> entries;
  for (const auto& bundle : group) {
    for (const auto& staged : bundle->parts)
      for (pipeline::Part& part : staged->seal()) parts.push_back(std::move(part.path));
    std::ranges::move(bundle->rejects, std::back_inserter(rejects));
    std::ranges::move(bundle->entries, std::back_inserter(entries));
  }
  before_commit_();
  state_.commit(parts, rejects, entries);
}

}  // namespace sluice::engine
