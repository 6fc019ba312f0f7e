#include <set>

#include "engine/lookup/place.h"
#include "engine/loop_job.h"
#include "engine/templating.h"
#include "engine/transfer/copier.h"
#include "engine/transfer/layout.h"
#include "parse/json_text.h"

namespace sluice::engine::lookup {
namespace {

constexpr std::size_t files_at_once = 16;

class Files final : public PathResolver {
 public:
  explicit Files(Context& run)
      : PathResolver(run, "--files", run.options.lookup.files, Traffic::transfers),
        transfers_(run.loop, run.options, run.hooks, run.ledger, store(), run.budget,
                   run.environment),
        copier_(transfers_,
                io::open_target(run.loop,
                                render("--files-to", run.options.lookup.files_to,
                                       parse::templates::Place::path, run.options, run.run),
                                access_within(run.options, run.budget.connections), run.environment,
                                &transfers_.background)),
        fixed_part_(run.loop, no_selectors_, share(root()), run.run, run.ledger, {}),
        layout_(fixed_part_, copier_.target(), {.what = "destination", .option = "--files-to"},
                run.options, run.run),
        copied_(run.loop) {
    leave_out(layout_.place());
  }

  io::Async<std::string> answer(const Question& question, Room::Ticket& ticket) override {
    const std::optional<std::string> path = plain_path(question);
    std::optional<io::FileEntry> file;
    if (path && !path->empty() && !path->ends_with('/')) file = co_await store().stat(*path);
    if (file) co_return co_await copy_all({&*file, 1});
    const Matches matches = co_await find(question, ticket, Wanted::all_files);
    co_return co_await copy_all(matches.entries);
  }

  void finish() override { context.bytes_read += transfers_.bytes_read; }

  void cancel() override {
    PathResolver::cancel();
    copier_.target().store->cancel();
    transfers_.cancel();
  }

 private:
  io::Async<std::string> copy_all(std::span<const io::FileEntry> files) {
    std::string locations;
    for (const io::FileEntry& file : files) {
      locations += locations.empty() ? '[' : ',';
      parse::append_json_string(locations, copier_.display_name(path_for(file)));
    }
    try {
      co_await copier_.prepare(layout_.directory());
    } catch (const io::UsageError& error) {
      throw io::StoreError(io::Failure::whole_run, error.what());
    }
    const std::function<io::Async<>(std::size_t)> copy_one = [&](std::size_t index) {
      return copy_alone(files[index]);
    };
    co_await io::for_each_index(context.loop, files.size(), files_at_once, copy_one);
    co_return locations + ']';
  }

  std::string path_for(const io::FileEntry& file) {
    return layout_.claim(file.path.substr(root().size()), file.path);
  }

  // A directory and a file in it are two targets, and would write one path at the same time.
  io::Async<> copy_alone(const io::FileEntry& file) {
    while (copying_.contains(file.path)) co_await copied_.wait();
    copying_.insert(file.path);
    const std::exception_ptr failure = co_await io::failure_of(copy(file));
    copying_.erase(file.path);
    copied_.notify();
    if (!failure) co_return;
    try {
      blame(file.path, failure);
    } catch (const std::system_error&) {
      const std::optional<Problem> problem = transfers_.problem_from(file, failure);
      if (!problem) throw io::Cancelled();
      throw io::StoreError(io::Failure::this_path, problem->path + ": " + problem->cause);
    }
  }

  io::Async<> copy(const io::FileEntry& file) {
    if (file.is_stream)
      throw io::StoreError(io::Failure::this_path, "it is a pipe or a device, and not a file");
    const io::Semaphore::Permit place = co_await transfers_.place_for(file.size);
    const std::string path = path_for(file);
    const Copier::Rules rules{.replaces = context.options.copy.overwrites};
    const Copier::Outcome outcome = co_await copier_.copy(file, path, rules);
    if (outcome == Copier::Outcome::taken) throw copier_.refusal_to_replace(path);
  }

  TransferContext transfers_;
  Copier copier_;
  Options no_selectors_;
  Selection fixed_part_;  // Never walked: it tells the layout where the files come from.
  Layout layout_;
  std::set<std::string> copying_;
  io::Signal copied_;
};

}  // namespace

std::unique_ptr<Resolver> resolve_files(Context& context) {
  return std::make_unique<Files>(context);
}

}  // namespace sluice::engine::lookup
