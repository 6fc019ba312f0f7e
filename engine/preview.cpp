#include "engine/preview.h"

#include <algorithm>

#include <boost/asio/post.hpp>

#include "engine/reading_options.h"
#include "engine/select/markers.h"
#include "engine/select/selection.h"
#include "engine/templating.h"
#include "io/error.h"
#include "parse/format_error.h"
#include "parse/json/reader.h"
#include "parse/xml/reader.h"
#include "pipeline/download.h"
#include "pipeline/local_input.h"
#include "pipeline/scratch.h"
#include "pipeline/stitcher.h"

namespace sluice::engine {
namespace {

constexpr std::size_t chunk_bytes = 32 << 10;
constexpr std::size_t range_bytes = 256 << 10;
// Little is listed ahead or sorted, since the first file is all that is wanted.
constexpr std::size_t listing_bytes = 2 << 20;
constexpr std::size_t sorted_entries = 500;
constexpr std::size_t max_listed = 20;

// Takes one file's chunks, on one thread, until it has enough.
class Sampler final : private pipeline::BatchSink {
 public:
  Sampler(const Options& options, const pipeline::Budget& budget, parse::FileWalk::Source source,
          Preview& preview)
      : wanted_(options.preview_records),
        stored_name_(preview.file),
        preview_(preview),
        context_{options.read, budget.limits, [] { return pipeline::make_scratch({}); }},
        stitching_{budget.limits.max_record_bytes, budget.batch_bytes, true},
        walk_(std::move(source), context_,
              {.keeps_samples = true,
               .wants = [this](const std::string& name,
                               auto /*index*/) { return note_member(name); }}),
        chunk_(chunk_bytes, budget.batch_bytes),
        shaping_{.columns = options.read.columns},
        census_(shaping_.named_fields()),
        shaper_(shaping_, census_, budget.batch_bytes) {
    chunk_.batch.track_origins();
  }

  // Returns false if starved.
  bool run() {
    try {
      while (!is_done_) {
        if (!chunk_.fill(walk_, chunk_bytes)) return false;
        chunk_.read_ahead();
        take(chunk_.cut);
        chunk_.let_go();
      }
    } catch (const parse::FormatError& fault) {
      preview_.problems.push_back({preview_.file, std::nullopt, fault.what()});
    }
    if (document_) describe(*document_);
    return true;
  }

 private:
  bool note_member(const std::string& name) {
    if (is_marker_member(name)) return false;
    if (preview_.members.size() < max_listed) preview_.members.push_back(name);
    return true;
  }

  void take(const parse::Cut& cut) {
    is_done_ = cut.ends_walk;
    if (cut.document && !document_) {
      document_ = cut.document;
      preview_.file = parse::name_within(stored_name_, document_->member);
      stitcher_.emplace(stitching_, *document_, static_cast<BatchSink&>(*this),
                        document_->lines_above_body);
    }
    if (stitcher_) {
      stitcher_->take(chunk_);
      if (cut.ends_document) stitcher_->finish(false);
      is_done_ = cut.ends_document || is_full();
    } else if (cut.fault) {
      try {
        std::rethrow_exception(cut.fault);
      } catch (const parse::FormatError& fault) {
        preview_.problems.push_back(
            {parse::name_within(stored_name_, cut.member->name), std::nullopt, fault.what()});
      }
      is_done_ = is_full();
    }
  }

  bool is_full() const {
    return preview_.records.size() >= wanted_ || preview_.problems.size() >= max_listed;
  }

  void add(parse::Batch& batch, const parse::Origin& above, bool /*was_read_ahead*/) override {
    const pipeline::Records records{batch.text(), batch.ends(), batch.origins()};
    const pipeline::DocumentShaping document(shaping_, {}, document_->has_fixed_columns);
    for (pipeline::Shaped shaped; shaped.next < records.size() && !is_full();) {
      shaper_.shape(records, shaped.next, document, shaped);
      for (std::size_t index = 0; index < shaped.records.ends.size() && !is_full(); ++index)
        preview_.records.emplace_back(shaped.records.view()[index]);
    }
    for (const parse::Reject& row : batch.rejects()) {
      if (preview_.problems.size() < max_listed)
        preview_.problems.push_back({preview_.file, above.line + row.line, row.cause, row.raw});
    }
  }

  void describe(const parse::Document& document) {
    using parse::FileType;
    const FileType type = document.type;
    for (const parse::Layer layer : document.layers)
      preview_.layers.emplace_back(parse::name_of(layer));
    preview_.type = parse::name_of(type);
    preview_.encoding = document.encoding;
    preview_.title_lines = document.lines_skipped_as_title();
    preview_.description = document.description;
    if (document.pieces) document.pieces->describe(preview_.description);
    if (type == FileType::json)
      preview_.candidate_paths = parse::json::candidate_paths(document.sample);
    if (type == FileType::xml)
      preview_.candidate_paths = parse::xml::candidate_paths(document.sample);
    preview_.candidate_paths.resize(std::min(preview_.candidate_paths.size(), max_listed / 2));

    std::vector<std::string> flags{"--type", preview_.type};
    if (!document.encoding.empty()) flags.insert(flags.end(), {"--encoding", document.encoding});
    std::vector<std::string>& own = preview_.description.flags;
    own.insert(own.begin(), flags.begin(), flags.end());
    const bool declares_encoding =
        std::ranges::any_of(preview_.description.facts, [](const auto& fact) {
          return fact.first == "declared encoding" || fact.first == "character set";
        });
    if (preview_.encoding.empty() && !document.sample.empty() && !declares_encoding) {
      preview_.encoding = "UTF-8";
    }
  }

  std::size_t wanted_;
  std::string stored_name_;
  Preview& preview_;
  parse::ReadContext context_;
  pipeline::StitchContext stitching_;
  parse::FileWalk walk_;
  pipeline::Chunk chunk_;
  pipeline::Shaping shaping_;
  pipeline::Census census_;
  pipeline::Shaper shaper_;
  std::shared_ptr<const parse::Document> document_;
  std::optional<pipeline::Stitcher> stitcher_;
  bool is_done_ = false;
};

class Run final : private Selection::Visitor {
 public:
  Run(const Options& options, const io::Environment& environment)
      : options_(options),
        budget_(pipeline::plan_budget(options.memory_bytes, 0, 1)),
        ledger_(std::nullopt, nullptr),
        selection_(
            loop_, options, options.access, environment, facts_of_run(options), ledger_,
            {.passes_over_markers = true, .in_order = true, .max_sorted_entries = sorted_entries}) {
    budget_.range_bytes = range_bytes;
    // With no other file to leave room for, a wide table need not go through a temporary file.
    budget_.limits.max_window_bytes = options.memory_bytes / 2;
  }

  // Nothing if the source has no file to show.
  std::optional<Preview> run() {
    io::spawn(loop_, show_first_file());
    loop_.run();
    if (error_) std::rethrow_exception(error_);
    if (preview_.file.empty()) return std::nullopt;
    preview_.bytes_read = bytes_read_;
    return std::move(preview_);
  }

  Summary summary() const { return ledger_.summary(); }

 private:
  io::Async<> show_first_file() {
    try {
      co_await selection_.walk(*this, listing_bytes);
    } catch (const io::Cancelled&) {  // NOLINT(bugprone-empty-catch)
      // The file has been shown, or the ledger says why none can be.
    } catch (...) {
      error_ = std::current_exception();
    }
    selection_.cancel();
  }

  bool wants(const io::FileEntry& file) override {
    return file.size > 0 || selection_.names_one_file();
  }

  io::Async<> visit(io::FileEntry file) override {
    file_ = std::move(file);
    preview_.file = selection_.store().display_name(file_.path);
    preview_.file_bytes = file_.size;
    if (selection_.store().is_lake()) {
      co_await sample_download();
    } else {
      sample_local_file();
    }
    selection_.cancel();
  }

  void sample_local_file() {
    pipeline::LocalFile local(file_, bytes_read_, never_);
    Sampler(options_, budget_,
            file_.is_stream ? parse::FileWalk::Source{file_.path, pipeline::open_pipe_input(
                                                                      file_, bytes_read_, never_)}
                            : parse::FileWalk::Source::of(file_.path, local),
            preview_)
        .run();
  }

  io::Async<> sample_download() {
    io::Semaphore memory(loop_, range_bytes);
    io::Semaphore::Permit reservation = co_await memory.acquire(range_bytes);
    pipeline::Download download(loop_, *selection_.store().downloader(), file_, budget_,
                                bytes_read_);
    Sampler sampler(options_, budget_, parse::FileWalk::Source::of(file_.path, download), preview_);
    bool is_over = false;
    std::function<void()> on_input = [&] {
      if (is_over) return;
      // The more a file turns out to need, as a message that must be verified does, the further
      // ahead it is fetched.
      memory.set_capacity(
          std::clamp<std::uint64_t>(bytes_read_ / 2, range_bytes, budget_.download_bytes));
      try {
        if (!sampler.run()) return;
      } catch (...) {
        error_ = std::current_exception();
      }
      is_over = true;
      // After whatever the reads have posted.
      boost::asio::post(loop_, [&] { download.close(); });
    };
    co_await download.run(reservation, std::move(on_input));
  }

  const Options& options_;
  pipeline::Budget budget_;
  io::EventLoop loop_{1};
  Ledger ledger_;
  Selection selection_;
  io::FileEntry file_;
  pipeline::ByteCounter bytes_read_ = 0;
  const std::atomic<bool> never_ = false;
  Preview preview_;
  std::exception_ptr error_;
};

}  // namespace

Preview preview(Options options, const io::Environment& environment) {
  check_options(options);
  prepare_reading(options, environment);
  Run run(options, environment);
  if (std::optional<Preview> shown = run.run()) return std::move(*shown);
  const Summary summary = run.summary();
  if (!summary.stopped_because.empty())
    throw io::StoreError(io::Failure::whole_run, summary.stopped_because);
  if (!summary.failures.empty()) {
    const Problem& first = summary.failures.front();
    throw io::StoreError(io::Failure::this_path, first.path + ": " + first.cause);
  }
  if (summary.directories.passed_over > 0) {
    options.select.recursive = true;
    if (std::optional<Preview> shown = Run(options, environment).run()) return std::move(*shown);
  }
  throw io::StoreError(io::Failure::missing,
                       "there is no file to show; check the path and any selectors");
}

}  // namespace sluice::engine
