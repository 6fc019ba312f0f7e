#include "engine/file_export.h"

#include <utility>

#include "engine/file_output.h"
#include "engine/select/markers.h"
#include "engine/sorted_export.h"
#include "io/error.h"
#include "parse/format_error.h"

namespace sluice::engine {
namespace {

constexpr std::size_t cut_probe_bytes = 128 << 10;

}  // namespace

class FileExport::Section final : public pipeline::LaneWork {
 public:
  // The first section, which walks the file and so finds out how it is read.
  Section(FileExport& owner, parse::RandomAccess* download) : Section(owner, true) {
    ExportContext& context = owner.context_;
    const io::FileEntry& entry = owner.file_.entry;
    parse::FileWalk::Source source{entry.path, nullptr, download};
    if (entry.is_stream) {
      source.stream =
          pipeline::open_pipe_input(entry, context.bytes_read, context.ledger.stopping());
    } else {
      if (download == nullptr) source.ranges = &local;
      auto whole =
          std::make_unique<parse::ExtentSource>(*source.ranges, parse::Extent{0, entry.size});
      if (download == nullptr) range = whole.get();
      source.stream = std::move(whole);
    }
    walk_.emplace(
        std::move(source), context.reading,
        parse::FileWalk::Settings{
            .verifies_first = !context.destination.is_staged() || entry.is_stream ||
                              context.plan.has_limit || !owner.attempt_.may_take_short_cuts,
            .wants = [&owner](const std::string& name,
                              auto index) { return owner.wants_member(name, index); },
            .on_open = [&owner](const auto& document) { owner.split(document); }});
  }

  Section(FileExport& owner, std::shared_ptr<const parse::Document> document, parse::Extent extent)
      : Section(owner, false) {
    range = &own_range_.emplace(local, extent);
    document_ = std::move(document);
    is_cut_short = extent.end() < owner.file_.entry.size;
  }

  bool fill(pipeline::Chunk& chunk, std::size_t text_bytes) override {
    if (output.is_at_limit) {
      chunk.cut.ends_walk = true;
      return true;
    }
    if (!walk_) {
      const parse::Pulled pulled = range->read({chunk.text.data(), text_bytes});
      chunk.text.set_size(pulled.size);
      chunk.cut.document = document_;
      chunk.cut.starts_text = !std::exchange(has_started_, true);
      chunk.cut.ends_document = chunk.cut.ends_walk = pulled.ended;
    } else if (!chunk.fill(*walk_, text_bytes)) {
      return false;
    }
    if (chunk.cut.ends_walk) local.close();
    output.label(chunk);
    return true;
  }

  void prepare(pipeline::Chunk& chunk) override { shape_ahead(chunk, owner_.context_.plan); }

  void take(pipeline::Chunk& chunk) override { output.take(chunk, is_cut_short); }

  std::size_t input_bytes() const override { return walk_ ? walk_->retained_bytes() : 0; }
  std::size_t output_bytes() const override { return output.retained_bytes(); }

  void done(std::exception_ptr failure) noexcept override {
    // What was read ahead past the limit does not count.
    if (!output.is_at_limit) error = std::move(failure);
    output.close();
    if (walk_) owner_.has_unproven_content_ = walk_->has_unproven_content();
    walk_.reset();
    document_.reset();
    owner_.section_done();
  }

  pipeline::LocalFile local;
  parse::ExtentSource* range = nullptr;  // Of `local`, if that is what is read.
  bool is_cut_short = false;
  FileOutput output;
  const std::shared_ptr<pipeline::Lane> lane;
  std::exception_ptr error;

 private:
  Section(FileExport& owner, bool is_first)
      : local(owner.file_.entry, owner.context_.bytes_read, owner.context_.ledger.stopping()),
        output(owner.context_, owner.file_, is_first),
        lane(std::make_shared<pipeline::Lane>(owner.context_.lanes, *this)),
        owner_(owner) {}

  FileExport& owner_;
  std::optional<parse::FileWalk> walk_;

  // For the later sections.
  std::optional<parse::ExtentSource> own_range_;
  std::shared_ptr<const parse::Document> document_;
  bool has_started_ = false;
};

FileExport::FileExport(ExportContext& context, const SourceFile& file, Attempt attempt,
                       parse::RandomAccess* download, std::function<void(Outcome)> on_done)
    : context_(context), file_(file), attempt_(attempt), on_done_(std::move(on_done)) {
  sections_.push_back(std::make_unique<Section>(*this, download));
}

FileExport::~FileExport() = default;

void FileExport::wake() {
  const std::lock_guard lock(sections_mutex_);
  for (const auto& section : sections_) section->lane->wake();
}

bool FileExport::wants_member(const std::string& name, std::optional<std::uint64_t> index) {
  if (!archive_) archive_.emplace(context_.destination, file_.identity, file_.entry.etag);
  const bool is_marker = is_marker_member(name);
  if (!is_marker && (!index || archive_->is_left(*index))) return true;
  ++(is_marker ? members_passed_over_.markers : members_passed_over_.already_exported);
  return false;
}

void FileExport::split(const std::shared_ptr<const parse::Document>& document) {
  Section& first = *sections_.front();
  // --max-errors needs rejects that are certain.
  if (!document->is_stored_text || first.range == nullptr || !attempt_.may_take_short_cuts ||
      !context_.plan.allows_sections() || context_.options.max_errors) {
    return;
  }
  const std::uint64_t size = file_.entry.size;
  const std::size_t wanted = std::min<std::uint64_t>(
      context_.budget.threads, first.range->rest().size / context_.budget.section_bytes);
  if (wanted < 2) return;
  std::vector<std::uint64_t> cuts = choose_cuts(*document->reader, wanted);
  if (cuts.empty()) return;
  const auto count = static_cast<std::ptrdiff_t>(cuts.size());
  if (context_.spare_sections.fetch_sub(count) < count) {
    context_.spare_sections += count;
    return;
  }

  first.range->end_at(cuts.front());
  cuts.push_back(size);
  const std::lock_guard lock(sections_mutex_);
  first.is_cut_short = true;
  for (std::size_t index = 0; index + 1 < cuts.size(); ++index) {
    sections_.push_back(std::make_unique<Section>(
        *this, document, parse::Extent{cuts[index], cuts[index + 1] - cuts[index]}));
    ++running_;
    sections_.back()->lane->wake();
  }
}

std::vector<std::uint64_t> FileExport::choose_cuts(const parse::RecordReader& reader,
                                                   std::size_t sections) {
  Section& first = *sections_.front();
  const std::uint64_t begin = first.range->rest().offset;
  const std::uint64_t step = (file_.entry.size - begin) / sections;
  parse::PaddedBuffer probe;
  probe.reserve(std::min<std::uint64_t>(cut_probe_bytes, step - 1));
  probe.set_size(probe.capacity());
  std::vector<std::uint64_t> cuts;
  for (std::size_t index = 1; index < sections; ++index) {
    const std::uint64_t offset = begin + index * step;
    first.local.peek(offset, {probe.data(), probe.size()});
    if (const auto end = reader.guess_end(probe.view())) cuts.push_back(offset + *end);
  }
  return cuts;
}

void FileExport::section_done() noexcept {
  if (--running_ > 0) return;
  context_.spare_sections += static_cast<std::ptrdiff_t>(sections_.size() - 1);
  Outcome outcome = Outcome::settled;
  try {
    outcome = conclude();
  } catch (const std::exception& error) {
    context_.ledger.stop(error.what());
  }
  // Moved out first, since the call may lead to this object's end.
  std::exchange(on_done_, nullptr)(outcome);
}

FileExport::Outcome FileExport::conclude() {
  std::vector<Draft*> drafts;
  std::vector<Problem> rejects;
  std::exception_ptr error;
  FileCounts counts;
  pipeline::Origin above;
  std::uint64_t errors_counted = 0;
  for (const auto& section : sections_) {
    FileOutput& output = section->output;
    drafts.push_back(&output.draft);
    errors_counted += output.counts.rejected;
    // Past a section that did not finish, the cuts are unchecked and the line numbers unknown. And
    // nothing may be shown of a message that was not proven whole.
    if (error || (section->error && has_unproven_content_ && output.draft.rejects)) {
      output.draft.rejects.reset();
      output.rejects.first.clear();
      output.counts.rejected = 0;
    }
    if (error) continue;
    error = section->error;
    counts += output.counts;
    if (output.draft.rejects) output.draft.rejects->set_above(above);
    for (Problem& reject : output.rejects.first) {
      reject.line = above.line + reject.line.value_or(0);
      if (rejects.size() < RejectLog::max_reported) rejects.push_back(std::move(reject));
    }
    above.move_below(output.extent);
  }

  const Outcome outcome = error ? outcome_of(error, counts.records > 0) : Outcome::settled;
  if (outcome != Outcome::settled) {
    context_.ledger.count_errors(-static_cast<std::int64_t>(errors_counted));
    context_.destination.withdraw(counts, drafts, true);
    return outcome;
  }
  for (const Problem& reject : rejects) context_.ledger.report(reject);
  if (context_.plan.has_limit && context_.sorted == nullptr && (!error || !context_.holds_back()))
    context_.counted_to_limit += sections_.front()->output.counted_to_limit();
  if (!error) return deliver(counts, drafts);
  const Outcome failure = report_failure(error);
  if (context_.holds_back()) counts.withhold(counts.records);
  context_.destination.withdraw(counts, drafts, false);
  return failure;
}

FileExport::Outcome FileExport::deliver(FileCounts counts, std::span<Draft* const> drafts) {
  if (archive_) {
    context_.ledger.update([&](Summary& summary) {
      summary.members.markers += members_passed_over_.markers;
      summary.members.already_exported += members_passed_over_.already_exported;
    });
  }
  const std::vector<std::uint64_t>& failed = sections_.front()->output.failed_members;
  if (failed.empty()) {
    counts.files = 1;
    JournalEntry entry{file_.identity, file_.entry.etag, counts.records, counts.rejected,
                       is_partial(counts)};
    if (context_.options.aftercare.is_wanted() && file_.is_as_selected && !file_.entry.is_stream)
      entry.source = std::make_shared<io::FileEntry>(file_.entry);
    hand_over({std::move(entry)}, counts, drafts);
    return Outcome::settled;
  }

  std::vector<JournalEntry> entries{
      archive_.value().entry_for_pass(counts.records, counts.rejected)};
  entries.front().is_partial = is_partial(counts);
  for (const std::uint64_t member : failed)
    entries.push_back(archive_.value().entry_for_left(member));
  context_.ledger.update([](Summary& summary) { ++summary.files.failed; });
  if (counts.members > 0) {
    hand_over(std::move(entries), counts, drafts);
  } else {
    context_.destination.withdraw(counts, drafts, false);
  }
  return Outcome::unreadable;
}

// A field or a path that has not turned up may be misspelt, and then the records are not what was
// meant.
bool FileExport::is_partial(const FileCounts& counts) const {
  const Options& options = context_.options;
  const bool may_have_missed_all =
      counts.without_records > 0 && (options.read.skip_rows || !options.resource_paths.empty());
  return sections_.front()->output.is_cut_by_limit || may_have_missed_all ||
         counts.notes.other_sheets > 0 || (archive_ && !archive_->lets_source_go()) ||
         context_.census.complaint().has_value();
}

void FileExport::hand_over(std::vector<JournalEntry> entries, const FileCounts& counts,
                           std::span<Draft* const> drafts) {
  if (context_.sorted == nullptr)
    return context_.destination.deliver(std::move(entries), counts, drafts);
  context_.sorted->accept(sections_.front()->output.sorted_sources, std::move(entries), counts,
                          *drafts.front());
}

FileExport::Outcome FileExport::outcome_of(const std::exception_ptr& error,
                                           bool has_written) const {
  try {
    std::rethrow_exception(error);
  } catch (const pipeline::MisplacedSplit&) {
    return Outcome::retry_whole;
  } catch (const parse::FormatError&) {
    // Only an unbroken reading can say on which line the fault lies. And a message about
    // unproven content could quote it, or hide that it was altered.
    return sections_.front()->error && !has_unproven_content_ ? Outcome::settled
                                                              : Outcome::retry_whole;
  } catch (const io::StoreError& failure) {
    const bool can_take_back = context_.holds_back() || !has_written;
    // To a follower, files come and go all the time.
    const bool is_in_flux =
        failure.failure() == io::Failure::changed ||
        (failure.failure() == io::Failure::missing && context_.options.follow.is_on);
    return is_in_flux && attempt_.may_retry_if_changed && can_take_back ? Outcome::changed
                                                                        : Outcome::settled;
  } catch (const std::exception&) {
    return Outcome::settled;
  }
}

FileExport::Outcome FileExport::report_failure(const std::exception_ptr& error) {
  Ledger& ledger = context_.ledger;
  try {
    std::rethrow_exception(error);
  } catch (const io::Cancelled&) {
    return Outcome::settled;
  } catch (const parse::FormatError& fault) {
    ledger.fail({file_.name, std::nullopt, fault.what()}, false);
    return Outcome::unreadable;
  } catch (const io::StoreError& fault) {
    ledger.fail_or_stop(file_.name, fault, false);
    return Outcome::refused;
  } catch (const std::exception& fault) {
    // Not the file's fault but the destination's or the machine's, so the next would fail too.
    ledger.stop(fault);
  }
  return Outcome::settled;
}

}  // namespace sluice::engine
