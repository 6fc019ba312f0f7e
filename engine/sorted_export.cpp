#include "engine/sorted_export.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "engine/stages.h"

namespace sluice::engine {
namespace {

using pipeline::RecordBuffer;

constexpr std::size_t allocation_bytes = 24;
constexpr std::size_t buffers_between_threads = 4;

}  // namespace

// The output for one range of keys.
struct SortedExport::Range {
  Range(SortedExport& owner, pipeline::KeyRange range)
      : keys(std::move(range)),
        draft(owner.context_.destination, true),
        rejects(owner.context_, draft,
                [&owner](const pipeline::Origin& origin) -> const auto& {
                  return owner.sources_[origin.source].facts;
                }),
        stages(owner.context_, draft, rejects) {}

  pipeline::KeyRange keys;
  Draft draft;
  RejectLog rejects;
  Stages stages;
};

SortedExport::SortedExport(ExportContext& context)
    : context_(context),
      needs_origins_(context.plan.groups() || context.plan.format == OutputFormat::pages),
      sorter_(context.sorting, context.budget.threads + 1,
              [this](std::uint32_t left, std::uint32_t right) {
                const std::lock_guard lock(mutex_);
                return goes_before(left, right);
              }) {
  context.plan.sort_keys.enlist(census_);
}

bool SortedExport::goes_before(std::uint32_t left, std::uint32_t right) const {
  return std::tie(sources_[left].facts.path, left) < std::tie(sources_[right].facts.path, right);
}

void SortedExport::take_memory(std::size_t bytes) {
  if (sorter_.take_memory(bytes)) return;
  const std::lock_guard lock(mutex_);
  throw std::runtime_error(fmt::format(
      "sorting across more than {} files takes more than --memory allows; raise it, export fewer "
      "files at a time, or pass --sort-scope file",
      sources_.size()));
}

std::uint32_t SortedExport::add_source(const parse::templates::FileFacts& facts,
                                       std::string_view identity) {
  take_memory(sizeof(Source) + facts.source.size() + facts.path.size() + facts.member.size() +
              facts.etag.size() + 4 * allocation_bytes);
  const std::lock_guard lock(mutex_);
  sources_.push_back({facts, fingerprint({identity, facts.etag})});
  return static_cast<std::uint32_t>(sources_.size() - 1);
}

std::unique_ptr<pipeline::SortFeed> SortedExport::make_feed(pipeline::RejectSink& rejects) {
  return std::make_unique<pipeline::SortFeed>(sorter_, context_.plan.sort_keys, census_, rejects,
                                              needs_origins_);
}

void SortedExport::accept(std::span<const std::uint32_t> sources, std::vector<JournalEntry> entries,
                          const FileCounts& counts, Draft& draft) {
  for (const JournalEntry& entry : entries)
    take_memory(2 * (sizeof entry + allocation_bytes) +
                (entry.identity.size() + entry.etag.size()) * (entry.source ? 3 : 1));
  const std::lock_guard lock(mutex_);
  if (rejects_) {
    rejects_->add_all(draft.rejects.value());
  } else {
    rejects_ = std::move(draft.rejects);
  }
  for (const std::uint32_t source : sources) sources_[source].is_accepted = true;
  std::ranges::move(entries, std::back_inserter(entries_));
  counts_ += counts;
}

void SortedExport::finish(const std::string& name) {
  if (entries_.empty()) return;
  Ledger& ledger = context_.ledger;
  // Once a follower has delivered something, a field that one poll lacks is rare and no mistake.
  const bool is_proven = ledger.read([](const Summary& summary) {
    return summary.following.is_on && (summary.has_earlier_files || summary.files.done > 0);
  });
  if (const auto complaint = census_.complaint(); complaint && !is_proven && !ledger.stopping()) {
    if (!context_.options.fresh) throw io::UsageError(*complaint);
    ledger.stop(*complaint + ". Nothing was exported, and --fresh has deleted any earlier parts");
  }

  std::deque<Range> ranges;
  try {
    if (!ledger.stopping()) merge(ranges, name);
  } catch (const std::exception& error) {
    ledger.stop(error.what());
  }
  const bool is_whole = !ledger.stopping();

  // The rejects of reading come first.
  Draft first(context_.destination, true);
  first.rejects = std::move(rejects_);
  std::vector<Draft*> drafts{&first};
  FileCounts counts = counts_;
  counts.withhold(counts.records);
  for (Range& range : ranges) {
    drafts.push_back(&range.draft);
    counts.withheld -= range.draft.records_added() + range.rejects.count();
    counts += {.records = range.draft.records_added(),
               .rejected = range.rejects.count(),
               .groups = range.stages.groups(),
               .pages = range.draft.pages_added(),
               .bytes_written = range.draft.bytes_written()};
    for (const Problem& reject : range.rejects.first) ledger.report(reject);
  }
  // It is not known which files the records past the limit, or rejected in the merge, came from.
  const bool is_cut = is_whole && counts.records < counts_.records;
  for (JournalEntry& entry : entries_) entry.is_partial = entry.is_partial || is_cut;
  if (is_cut && ranges.front().stages.full_limiter() != nullptr)
    ledger.update([](Summary& summary) { summary.reached_limit = true; });
  try {
    if (is_whole) return context_.destination.deliver(std::move(entries_), counts, drafts);
    counts.files = 0;
    context_.destination.withdraw(counts, drafts, false);
  } catch (const std::exception& error) {
    ledger.stop(error.what());
  }
}

std::vector<std::uint32_t> SortedExport::rank_sources() const {
  std::vector<std::uint32_t> order;
  for (std::uint32_t source = 0; source < sources_.size(); ++source) {
    if (sources_[source].is_accepted) order.push_back(source);
  }
  std::ranges::sort(order, [&](auto left, auto right) { return goes_before(left, right); });
  std::vector<std::uint32_t> ranks(sources_.size(), pipeline::withdrawn_rank);
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

// Parts can be written side by side, each thread its own range of keys. Pages are numbered and a
// stream has one end, so for those one thread merges and another does the rest.
void SortedExport::merge(std::deque<Range>& ranges, const std::string& name) {
  const Plan& plan = context_.plan;
  const pipeline::Budget& budget = context_.budget;
  records_to_merge_ = counts_.records;
  const bool may_split = (plan.writes_parts() || plan.target == Target::nowhere) &&
                         plan.format != OutputFormat::pages && !plan.has_limit &&
                         (!plan.groups() || plan.groups_lead_keys);
  const std::size_t threads =
      std::clamp<std::uint64_t>(counts_.records / budget.sort.range_entries, 1, budget.threads);
  const std::vector<std::uint32_t> ranks = rank_sources();
  sorter_.close(ranks, may_split ? threads : 1);

  const pipeline::KeySpec& whole = plan.groups() ? plan.group_keys : plan.sort_keys;
  for (pipeline::KeyRange& keys : sorter_.split(may_split ? threads : 1, whole.fields.size()))
    ranges.emplace_back(*this, std::move(keys));

  // A sum, which does not depend on the order in which the files were read.
  Fingerprint version;
  for (const Source& source : sources_) {
    if (source.is_accepted)
      version = {version.high + source.version.high, version.low + source.version.low};
  }
  context_.sorting.workers.run_together(ranges.size(), [&](std::size_t index) {
    Range& range = ranges[index];
    try {
      range.stages.prepend_pages("", version.hex(), name);
      range.stages.prepend_limit(context_.left_to_limit());
      range.stages.prepend_groups();
      pipeline::Merger merger = sorter_.merge(ranks, range.keys);
      if (plan.has_limit) {
        pump_to_limit(merger, range.stages);
      } else if (ranges.size() == 1 && threads > 1) {
        pump_with_two_threads(merger, range.stages);
      } else {
        merger.drain(needs_origins_, [&](const auto& records) { pass_on(records, range.stages); });
      }
      range.stages.finish();
      range.draft.finish();
    } catch (const std::exception& error) {
      // At once, so that the other ranges stop too.
      context_.ledger.stop(error.what());
    }
  });
}

void SortedExport::pass_on(const pipeline::Records& records, pipeline::RecordSink& sink) {
  if (context_.ledger.stopping()) throw io::Cancelled();
  records_merged_ += records.size();
  sink.add(records);
}

void SortedExport::pump_to_limit(pipeline::Merger& merger, Stages& stages) {
  RecordBuffer buffer;
  for (bool has_more = true; has_more && stages.full_limiter() == nullptr; buffer.clear()) {
    has_more = merger.fill(buffer, needs_origins_);
    pass_on(buffer.view(), stages);
  }
}

// Either thread ends the other's work with a null.
void SortedExport::pump_with_two_threads(pipeline::Merger& merger, pipeline::RecordSink& sink) {
  std::array<RecordBuffer, buffers_between_threads> buffers;
  pipeline::BoundedQueue<RecordBuffer> empty(buffers.size() + 1);
  pipeline::BoundedQueue<RecordBuffer> full(buffers.size() + 1);
  for (RecordBuffer& buffer : buffers) empty.push(&buffer);
  context_.sorting.workers.run_together(2, [&](std::size_t index) {
    const bool is_merger = index == 1;
    pipeline::BoundedQueue<RecordBuffer>& from = is_merger ? empty : full;
    pipeline::BoundedQueue<RecordBuffer>& to = is_merger ? full : empty;
    try {
      bool has_more = true;
      for (RecordBuffer* buffer = nullptr; has_more && (buffer = from.pop()) != nullptr;) {
        if (is_merger) {
          has_more = merger.fill(*buffer, needs_origins_);
        } else {
          pass_on(buffer->view(), sink);
          buffer->clear();
        }
        to.push(buffer);
      }
    } catch (...) {
      to.push(nullptr);
      throw;
    }
    to.push(nullptr);
  });
}

void SortedExport::add_to(Progress& progress) const {
  progress.records_to_merge = records_to_merge_;
  progress.records_merged = records_merged_;
}

}  // namespace sluice::engine
