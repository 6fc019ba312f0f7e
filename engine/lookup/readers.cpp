#include "engine/lookup/readers.h"

#include <boost/asio/post.hpp>
#include <fmt/core.h>

#include "engine/select/markers.h"
#include "io/local/version.h"
#include "parse/format_error.h"
#include "parse/jsonl/line_stream.h"
#include "pipeline/download.h"
#include "pipeline/scratch.h"

namespace sluice::engine::lookup {

class Readers::Reading final : public pipeline::LaneWork, private pipeline::BatchSink {
 public:
  Reading(Readers& owner, std::string name, const io::FileEntry& file, pipeline::Download* download,
          RecordTaker& taker)
      : ended(owner.loop_),
        owner_(owner),
        name_(std::move(name)),
        download_(download),
        taker_(taker),
        local_(file, owner.bytes_read_, owner.ledger_.stopping()) {
    const parse::ReadOptions& options = owner.reading_.options;
    const auto open_pipe = [&](pipeline::PipeReads reads) {
      return pipeline::open_pipe_input(file, owner.bytes_read_, owner.ledger_.stopping(), reads);
    };
    if (file.is_stream && file.path == io::local::standard_input && options.json_path.empty() &&
        options.type.value_or(parse::FileType::jsonl) == parse::FileType::jsonl) {
      lines_.emplace(open_pipe(pipeline::PipeReads::prompt), options);
      return;
    }
    parse::RandomAccess* const bytes =
        download != nullptr ? static_cast<parse::RandomAccess*>(download) : &local_;
    walk_.emplace(file.is_stream
                      ? parse::FileWalk::Source{file.path, open_pipe(pipeline::PipeReads::full)}
                      : parse::FileWalk::Source::of(file.path, *bytes),
                  owner.reading_,
                  parse::FileWalk::Settings{.wants = [](const std::string& member, auto /*index*/) {
                    return !is_marker_member(member);
                  }});
  }

  bool fill(pipeline::Chunk& chunk, std::size_t text_bytes) override {
    if (!taker_.may_go_on(input_bytes() + carried_bytes_)) return false;
    if (lines_) {
      chunk.cut = lines_->next({chunk.text.data(), text_bytes});
      chunk.text.set_size(chunk.cut.text_bytes);
      return true;
    }
    if (!chunk.fill(*walk_, text_bytes)) return false;
    if (chunk.cut.ends_walk) local_.close();
    return true;
  }

  void prepare(pipeline::Chunk& /*chunk*/) override {}

  void take(pipeline::Chunk& chunk) override {
    const parse::Cut& cut = chunk.cut;
    try {
      if (cut.fault) std::rethrow_exception(cut.fault);
      if (cut.document) take_from_document(chunk);
    } catch (const parse::FormatError& fault) {
      if (!cut.member) throw;
      throw parse::FormatError(fmt::format("{}: {}", cut.member->name, fault.what()));
    }
  }

  std::size_t input_bytes() const override { return walk_ ? walk_->retained_bytes() : 0; }
  std::size_t output_bytes() const override { return 0; }

  void done(std::exception_ptr failure) noexcept override {
    error = std::move(failure);
    stitcher_.reset();
    document_.reset();
    walk_.reset();
    lines_.reset();
    boost::asio::post(owner_.loop_, [this] {
      if (download_ != nullptr) download_->close();
      ended.notify();
    });
  }

  FileCounts counts;
  std::exception_ptr error;
  io::Signal ended;

 private:
  void take_from_document(pipeline::Chunk& chunk) {
    if (!document_) {
      document_ = chunk.cut.document;
      stitcher_.emplace(owner_.stitching_, *document_, static_cast<BatchSink&>(*this),
                        document_->lines_above_body);
    }
    chunk_ = &chunk;
    stitcher_->take(chunk);
    carried_bytes_ = stitcher_->retained_bytes();
    if (!chunk.cut.ends_document) return;
    stitcher_->finish(false);
    const pipeline::Tally& tally = stitcher_->tally();
    counts.notes += tally.notes;
    if (tally.records + tally.rejected == 0) ++counts.without_records;
    if (const std::uint64_t title_lines = document_->lines_skipped_as_title()) {
      counts.title_lines += title_lines;
      owner_.ledger_.update([&](Summary& summary) {
        if (summary.first_file_with_title.empty())
          summary.first_file_with_title = parse::name_within(name_, document_->member);
      });
    }
    stitcher_.reset();
    document_.reset();
  }

  void add(parse::Batch& batch, const pipeline::Origin& above, bool /*was_read_ahead*/) override {
    for (pipeline::Origin& origin : batch.origins()) origin.move_below(above);
    const pipeline::Records records{batch.text(), batch.ends(), batch.origins()};
    const std::string& member = document_->member;
    if (chunk_->shaper) {
      add_columns(records);
    } else if (records.size() > 0) {
      taker_.add(records);
    }
    for (const parse::Reject& row : batch.rejects()) {
      taker_.reject(member, {.line = above.line + row.line, .number = above.number + row.number},
                    row.cause, row.raw);
    }
    taker_.end_batch(member);
  }

  void add_columns(const pipeline::Records& records) {
    const pipeline::DocumentShaping shaping(owner_.plan_.shaping, {}, document_->has_fixed_columns);
    pipeline::Shaped& shaped = chunk_->shaped;
    for (std::size_t next = 0; next < records.size(); next = shaped.next) {
      chunk_->shaper->shape(records, next, shaping, shaped);
      if (!shaped.records.empty()) taker_.add(shaped.records.view());
      for (const auto& unfit : shaped.rejects)
        taker_.reject(document_->member, records.origins[unfit.index], unfit.cause,
                      records[unfit.index]);
    }
  }

  Readers& owner_;
  std::string name_;
  pipeline::Download* download_;
  RecordTaker& taker_;
  pipeline::LocalFile local_;

  // It has one of these two.
  std::optional<parse::FileWalk> walk_;
  std::optional<parse::jsonl::LineStream> lines_;

  std::shared_ptr<const parse::Document> document_;
  std::optional<pipeline::Stitcher> stitcher_;
  std::atomic<std::size_t> carried_bytes_ = 0;
  pipeline::Chunk* chunk_ = nullptr;  // The one that is being taken.
};

Readers::Readers(io::EventLoop& loop, const Options& options, const Plan& plan,
                 const pipeline::Budget& budget, std::size_t files, Ledger& ledger,
                 pipeline::ByteCounter& bytes_read)
    : loop_(loop),
      plan_(plan),
      budget_(budget),
      ledger_(ledger),
      bytes_read_(bytes_read),
      reading_{plan.read, budget.limits,
               [directory = options.temp_directory] { return pipeline::make_scratch(directory); }},
      census_(plan.shaping.named_fields()),
      chunks_(budget.threads, budget.chunks_ahead, budget.chunk_bytes, budget.batch_bytes,
              [&](pipeline::Chunk& chunk) {
                chunk.batch.track_origins();
                if (plan.shaping.is_needed())
                  chunk.shaper.emplace(plan.shaping, census_, budget.batch_bytes * 3 / 4);
              }),
      stitching_{budget.limits.max_record_bytes, budget.batch_bytes, true},
      // A lane is queued at most once, but may still be so when the next file has its place.
      workers_(budget.threads, 2 * (files + budget.threads)) {}

io::Async<FileCounts> Readers::read(io::Store& store, const FileStart& start, RecordTaker& taker) {
  std::optional<Continuation> rest;
  std::optional<pipeline::Download> download;
  if (io::Downloader* const lake = store.downloader())
    download.emplace(loop_, rest.emplace(*lake, start), start.file, budget_, bytes_read_);
  Reading reading(*this, store.display_name(start.file.path), start.file,
                  download ? &*download : nullptr, taker);
  const pipeline::LaneContext shared{workers_, chunks_, open_gate_, ledger_.stopping()};
  const auto lane = std::make_shared<pipeline::Lane>(shared, reading);
  lanes_.insert(lane.get());
  if (download) {
    const std::size_t bytes = budget_.reservation_for(start.file.size, false);
    io::Semaphore memory(loop_, bytes);
    io::Semaphore::Permit reservation = co_await memory.acquire(bytes);
    std::function<void()> on_input = [&lane] { lane->wake(); };
    co_await download->run(reservation, std::move(on_input));
  } else {
    lane->wake();
    co_await reading.ended.wait();
  }
  lanes_.erase(lane.get());
  if (reading.error) std::rethrow_exception(reading.error);
  co_return reading.counts;
}

void Readers::wake() {
  for (pipeline::Lane* const lane : lanes_) lane->wake();
}

void Readers::finish() {
  ledger_.update([&](Summary& summary) {
    if (summary.stopped_because.empty() && summary.unknown_field.empty())
      summary.unknown_field = census_.complaint().value_or("");
  });
}

}  // namespace sluice::engine::lookup
