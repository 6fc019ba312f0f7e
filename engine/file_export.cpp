#include "engine/file_export.h"

#include "engine/fingerprint.h"
#include "io/error.h"
#include "parse/format_error.h"

namespace sluice::engine {
namespace {

constexpr std::uint64_t large_file_bytes = 8 << 20;
constexpr std::size_t cut_probe_bytes = 128 << 10;
// With a rejects file, only the first few rows of each file are also reported one by one.
constexpr std::size_t max_rejects_reported = 5;

}  // namespace

class FileExport::Section final : public pipeline::LaneWork, private pipeline::RejectSink {
 public:
  // The first section, which finds out how the file is read.
  explicit Section(FileExport& owner)
      : draft(owner.context_.destination,
              owner.file_.entry.size >= large_file_bytes || owner.file_.entry.is_stream),
        lane(std::make_shared<pipeline::Lane>(owner.context_.lanes, *this)),
        owner_(owner) {}

  Section(FileExport& owner, std::shared_ptr<const parse::RecordReader> reader, std::uint64_t begin,
          std::uint64_t end)
      : draft(owner.context_.destination, true),
        lane(std::make_shared<pipeline::Lane>(owner.context_.lanes, *this)),
        ends_file(end == owner.file_.entry.size),
        owner_(owner),
        range_(std::in_place, owner.file_.entry, begin, end, owner.context_.bytes_read) {
    opening_.reader = std::move(reader);
  }

  std::optional<Opened> open() override {
    if (!range_) {
      const auto opening = owner_.open_text();
      if (!opening) return std::nullopt;
      opening_ = *opening;
    }
    encoder_ = make_encoder();
    stitcher_.emplace(owner_.context_.stitching, *opening_.reader, *encoder_,
                      static_cast<RejectSink&>(*this), opening_.lines_above_body);
    return Opened{range_ ? static_cast<parse::ByteSource*>(&*range_) : owner_.text_.get(),
                  opening_.reader.get(), &*stitcher_, ends_file};
  }

  std::size_t retained_bytes() const override {
    if (range_) return 0;
    return owner_.text_->retained_bytes() +
           (opening_.reader ? opening_.reader->retained_bytes() : 0);
  }

  void done(std::exception_ptr failure) noexcept override {
    error = std::move(failure);
    if (stitcher_) {
      const pipeline::Tally& tally = stitcher_->tally();
      lines = tally.lines;
      counts = {tally.records,        tally.rejected,    tally.blank_lines,
                opening_.title_lines, encoder_->pages(), draft.bytes_written()};
    }
    stitcher_.reset();
    encoder_.reset();
    opening_.reader.reset();
    if (!range_) owner_.text_.reset();
    owner_.section_done();
  }

  Destination::Draft draft;
  const std::shared_ptr<pipeline::Lane> lane;
  bool ends_file = true;

  // Known once the section is done. Line numbers count from its own start.
  std::exception_ptr error;
  std::uint64_t lines = 0;
  FileCounts counts;
  std::vector<Problem> first_rejects;

 private:
  std::unique_ptr<pipeline::Encoder> make_encoder() {
    const ExportContext& context = owner_.context_;
    if (context.options.format == OutputFormat::jsonl) return pipeline::make_line_encoder(draft);
    const SourceFile& file = owner_.file_;
    return pipeline::make_page_encoder(
        draft, {fingerprint({file.identity, file.entry.etag, context.settings_id}).hex(), file.name,
                context.options.page_size});
  }

  void reject(std::uint64_t line, std::string_view cause, std::string_view raw) override {
    Ledger& ledger = owner_.context_.ledger;
    if (!draft.rejects) {
      ledger.report({owner_.file_.name, line, std::string(cause), std::string(raw)});
    } else {
      draft.rejects->add(line, cause, raw);
      if (first_rejects.size() < max_rejects_reported) {
        first_rejects.push_back({owner_.file_.name, line, std::string(cause)});
      }
    }
    ledger.count_errors(1);
    if (ledger.stopping()) throw io::Cancelled();
  }

  FileExport& owner_;
  std::optional<pipeline::LocalInput> range_;  // Unless this is the first section.
  parse::Opening opening_;
  std::unique_ptr<pipeline::Encoder> encoder_;
  std::optional<pipeline::Stitcher> stitcher_;
};

FileExport::FileExport(ExportContext& context, const SourceFile& file, Attempt attempt,
                       std::unique_ptr<parse::ByteSource> download,
                       std::function<void(Outcome)> on_done)
    : context_(context), file_(file), attempt_(attempt), on_done_(std::move(on_done)) {
  std::unique_ptr<parse::ByteSource> stored = std::move(download);
  if (file.entry.is_stream) {
    stored = pipeline::open_pipe_input(file.entry, context.bytes_read, context.ledger.stopping());
  } else if (!stored) {
    auto local =
        std::make_unique<pipeline::LocalInput>(file.entry, 0, file.entry.size, context.bytes_read);
    local_ = local.get();
    stored = std::move(local);
  }
  text_ = std::make_unique<parse::TextFile>(file.entry.path, std::move(stored),
                                            context.options.read, context.budget.limits);
  sections_.push_back(std::make_unique<Section>(*this));
}

FileExport::~FileExport() = default;

void FileExport::wake() {
  const std::lock_guard lock(sections_mutex_);
  for (const auto& section : sections_) section->lane->wake();
}

std::optional<parse::Opening> FileExport::open_text() {
  auto opening = text_->open();
  if (opening && opening->title_lines > 0) {
    context_.ledger.update([&](Summary& summary) {
      if (summary.first_file_with_title.empty()) summary.first_file_with_title = file_.name;
    });
  }
  // Pages need each record's number in its file, and --max-errors needs rejects that are certain.
  if (opening && opening->body_offset && local_ != nullptr && attempt_.may_split &&
      context_.destination.is_staged() && context_.options.format == OutputFormat::jsonl &&
      !context_.options.max_errors) {
    split(*opening);
  }
  return opening;
}

void FileExport::split(const parse::Opening& opening) {
  const std::uint64_t size = file_.entry.size;
  const std::size_t wanted = std::min<std::uint64_t>(
      context_.budget.threads, (size - local_->position()) / context_.budget.section_bytes);
  if (wanted < 2) return;
  std::vector<std::uint64_t> cuts = choose_cuts(*opening.reader, wanted);
  if (cuts.empty()) return;
  const auto count = static_cast<std::ptrdiff_t>(cuts.size());
  if (context_.spare_sections.fetch_sub(count) < count) {
    context_.spare_sections += count;
    return;
  }

  local_->end_at(cuts.front());
  cuts.push_back(size);
  const std::lock_guard lock(sections_mutex_);
  sections_.front()->ends_file = false;
  for (std::size_t index = 0; index + 1 < cuts.size(); ++index) {
    sections_.push_back(
        std::make_unique<Section>(*this, opening.reader, cuts[index], cuts[index + 1]));
    ++running_;
    sections_.back()->lane->wake();
  }
}

std::vector<std::uint64_t> FileExport::choose_cuts(const parse::RecordReader& reader,
                                                   std::size_t sections) {
  const std::uint64_t begin = local_->position();
  const std::uint64_t step = (file_.entry.size - begin) / sections;
  parse::PaddedBuffer probe;
  probe.reserve(std::min<std::uint64_t>(cut_probe_bytes, step - 1));
  std::vector<std::uint64_t> cuts;
  for (std::size_t index = 1; index < sections; ++index) {
    const std::uint64_t offset = begin + index * step;
    probe.set_size(local_->peek(offset, {probe.data(), probe.capacity()}));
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
  std::vector<Destination::Draft*> drafts;
  std::vector<Problem> rejects;
  std::exception_ptr error;
  FileCounts counts;
  std::uint64_t lines_above = 0;
  std::uint64_t errors_counted = 0;
  for (const auto& section : sections_) {
    drafts.push_back(&section->draft);
    errors_counted += section->counts.rejected;
    // Past a section that did not finish, the cuts are unchecked and the line numbers unknown.
    if (error) {
      section->draft.rejects.reset();
      continue;
    }
    error = section->error;
    counts += section->counts;
    if (section->draft.rejects) section->draft.rejects->set_origin(file_.name, lines_above);
    for (Problem& reject : section->first_rejects) {
      reject.line = lines_above + reject.line.value_or(0);
      if (rejects.size() < max_rejects_reported) rejects.push_back(std::move(reject));
    }
    lines_above += section->lines;
  }

  const Outcome outcome = error ? outcome_of(error, counts.bytes_written > 0) : Outcome::settled;
  if (outcome != Outcome::settled) {
    context_.ledger.count_errors(-static_cast<std::int64_t>(errors_counted));
    context_.destination.withdraw(counts, drafts, true);
    return outcome;
  }
  for (const Problem& reject : rejects) context_.ledger.report(reject);
  if (error) {
    report_failure(error);
    context_.destination.withdraw(counts, drafts, false);
  } else {
    context_.destination.deliver(
        {file_.identity, file_.entry.etag, counts.records, counts.rejected}, counts, drafts);
  }
  return outcome;
}

FileExport::Outcome FileExport::outcome_of(const std::exception_ptr& error,
                                           bool has_written) const {
  try {
    std::rethrow_exception(error);
  } catch (const pipeline::MisplacedSplit&) {
    return Outcome::retry_whole;
  } catch (const parse::FormatError&) {
    // Only an unbroken reading can say on which line the fault lies.
    return sections_.front()->error ? Outcome::settled : Outcome::retry_whole;
  } catch (const io::StoreError& failure) {
    const bool can_take_back = context_.destination.is_staged() || !has_written;
    return failure.failure() == io::Failure::changed && attempt_.may_retry_if_changed &&
                   can_take_back
               ? Outcome::changed
               : Outcome::settled;
  } catch (const std::exception&) {
    return Outcome::settled;
  }
}

void FileExport::report_failure(const std::exception_ptr& error) {
  Ledger& ledger = context_.ledger;
  try {
    std::rethrow_exception(error);
  } catch (const io::Cancelled&) {
    return;
  } catch (const parse::FormatError& fault) {
    ledger.fail({file_.name, std::nullopt, fault.what()}, false);
  } catch (const io::StoreError& fault) {
    ledger.fail_or_stop(file_.name, fault, false);
  } catch (const std::exception& fault) {
    // Not the file's fault but the destination's or the machine's, so the next would fail too.
    ledger.stop(fault.what());
  }
}

}  // namespace sluice::engine
