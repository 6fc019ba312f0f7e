#include "engine/removal.h"

#include <algorithm>

#include "engine/loop_job.h"
#include "engine/templating.h"
#include "engine/transfer/aftercare.h"
#include "pipeline/scratch.h"

namespace sluice::engine {
namespace {

// Files in the order they were added, kept on disk if they are many.
class FileList {
 public:
  explicit FileList(const std::string& directory) : scratch_(pipeline::make_scratch(directory)) {}

  void add(const io::FileEntry& file) {
    const Head head{file.size, file.path.size(), file.etag.size()};
    scratch_->append(std::string(reinterpret_cast<const char*>(&head), sizeof head) + file.path +
                     file.etag);
  }

  std::optional<io::FileEntry> take() {
    if (offset_ == scratch_->size()) return std::nullopt;
    Head head{};
    offset_ += scratch_->read_some(offset_, {reinterpret_cast<char*>(&head), sizeof head});
    std::string text(head.path_bytes + head.etag_bytes, '\0');
    offset_ += scratch_->read_some(offset_, text);
    return io::FileEntry{text.substr(0, head.path_bytes), head.size, text.substr(head.path_bytes)};
  }

 private:
  struct Head {
    std::uint64_t size;
    std::size_t path_bytes;
    std::size_t etag_bytes;
  };

  std::unique_ptr<parse::Scratch> scratch_;
  std::uint64_t offset_ = 0;
};

Options settled(Options options) {
  options.aftercare.deletes_source = true;
  check_options(options);
  check_aftercare(options);
  return options;
}

class Removal final : public LoopJob, private Selection::Visitor {
 public:
  Removal(Options given, const io::Environment& environment, JobHooks given_hooks,
          Confirmation confirm)
      : LoopJob(settled(std::move(given)), std::move(given_hooks)),
        confirm_(std::move(confirm)),
        budget_(pipeline::plan_budget(options.memory_bytes, 0, options.threads.value())),
        selection_(loop, options, access_within(options, budget_.connections), environment,
                   facts_of_run(options), ledger, {}),
        context_(loop, options, hooks, ledger, selection_.store(), budget_, environment),
        files_(options.temp_directory),
        tasks_(loop) {
    if (selection_.root() == "/" && !selection_.is_narrowed())
      throw io::UsageError("rm will not empty /; name a folder below it");
    if (!options.is_dry_run) writer_ = io::writer_of(loop, selection_.store(), context_.background);
    ledger.update([](Summary& summary) { summary.command = Summary::Command::remove; });
  }

  Progress progress() const override {
    Progress progress = LoopJob::progress();
    progress.files_done = files_done_;
    progress.bytes_skipped = bytes_done_;
    return progress;
  }

 private:
  io::Async<> work() override {
    for (std::string& own : own_files()) selection_.leave_out(std::move(own));
    co_await selection_.walk(*this, budget_.listing_bytes);
    if (options.is_dry_run) co_return;
    if (confirm_ && files_selected > 0 && !confirm_(files_selected, bytes_selected))
      co_return ledger.stop("not confirmed, so nothing was deleted");
    co_await or_stop(start_all());
    co_await tasks_.join();
    if (takes_directories() && !selection_.names_one_file()) co_await remove_directories();
  }

  void cancel() override {
    selection_.cancel();
    context_.cancel();
  }

  bool takes_directories() const { return options.select.recursive && !selection_.is_narrowed(); }

  io::Async<> visit(io::FileEntry file) override {
    count_selected(file);
    if (options.is_dry_run) {
      context_.plan(Step::Action::remove, file);
      count_removed(file);
    } else {
      files_.add(file);
    }
    co_return;
  }

  void met_directory(const std::string& directory) override {
    if (takes_directories()) note_directory(directory);
  }

  void note_directory(const std::string& directory) {
    directories_[std::ranges::count(directory, '/')].push_back(directory);
  }

  void listed_all() override { is_listed = true; }

  io::Async<> start_all() {
    while (std::optional<io::FileEntry> file = files_.take()) {
      io::Semaphore::Permit place = co_await context_.place_for(0);
      tasks_.start(remove(std::move(*file), std::move(place)));
    }
  }

  io::Async<> remove(io::FileEntry file, [[maybe_unused]] io::Semaphore::Permit place) {
    const std::exception_ptr error = co_await io::failure_of(writer_->remove(file));
    if (!error) {
      count_removed(file);
    } else if (const auto problem = context_.problem_from(file, error)) {
      ledger.fail(*problem, false);
    }
  }

  void count_removed(const io::FileEntry& file) {
    ++files_done_;
    bytes_done_ += file.size;
    ledger.update([&](Summary& summary) {
      ++summary.files.done;
      summary.bytes.done += file.size;
    });
  }

  // The deepest first, and only those that are empty by then.
  io::Async<> remove_directories() {
    const std::string& root = selection_.root();
    if (!root.empty()) {
      note_directory(root.ends_with('/') ? root : root + '/');
    }
    for (const auto& [depth, level] : directories_) {
      context_.heed_stop();
      const std::vector<std::string>& paths = level;
      co_await io::for_each_index(loop, paths.size(), budget_.connections, [&](std::size_t index) {
        return writer_->remove_directory(paths[index]);
      });
    }
  }

  Confirmation confirm_;
  pipeline::Budget budget_;
  Selection selection_;
  TransferContext context_;
  std::unique_ptr<io::Writer> writer_;
  FileList files_;
  std::map<std::ptrdiff_t, std::vector<std::string>, std::greater<>> directories_;  // By depth.
  io::Tasks tasks_;
  std::atomic<std::uint64_t> files_done_ = 0;
  std::atomic<std::uint64_t> bytes_done_ = 0;
};

}  // namespace

std::unique_ptr<Job> make_removal(Options options, const io::Environment& environment,
                                  JobHooks hooks, Confirmation confirm) {
  return std::make_unique<Removal>(std::move(options), environment, std::move(hooks),
                                   std::move(confirm));
}

}  // namespace sluice::engine
