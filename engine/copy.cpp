#include "engine/copy.h"

#include <fmt/core.h>

#include "engine/deliver/remote.h"
#include "engine/loop_job.h"
#include "engine/reading_options.h"
#include "engine/select/times.h"
#include "engine/templating.h"
#include "engine/transfer/aftercare.h"
#include "engine/transfer/joiner.h"
#include "engine/transfer/merge.h"
#include "engine/transfer/unpacker.h"
#include "parse/file_type.h"

namespace sluice::engine {
namespace {

using parse::templates::Place;
using Outcome = Copier::Outcome;

using io::refuse_if;

Options settled(Options options, const io::Environment& environment) {
  refuse_if(
      options.destination == Options::standard_output || options.destination == Options::nowhere,
      "say where the files go with --to, a local folder or a lake URL; sluice request GET "
      "prints a lake's file");
  refuse_if(options.to_url() && !is_lake_url(options.destination, environment),
            "files are copied to a local folder or a lake; sluice export sends records to an HTTP "
            "endpoint. For an emulator, name its account in AZURE_STORAGE_ACCOUNT");
  check_options(options);
  check_aftercare(options);
  prepare_reading(options, environment);
  CopyOptions& copy = options.copy;
  // Whoever gives a key means it to be used.
  copy.decrypts = copy.decrypts || !options.pgp_key_files.empty() ||
                  !options.pgp_passphrase_files.empty() || !options.pgp_signer_files.empty();
  refuse_if(!copy.merged_name.empty() && (copy.flattens || !copy.name.empty()),
            "--merge makes one file and names it; leave --flatten and --name out");
  refuse_if(
      options.aftercare.deletes_source && copy.overwrites && copy.changes_names(),
      "where files get new names, --overwrite could replace all that is left of a source that "
      "was deleted; leave it out, or copy and then use sluice rm");
  return options;
}

pipeline::Budget budget_for(const Options& options, const JobHooks& hooks) {
  pipeline::Budget budget = pipeline::plan_budget(options.memory_bytes, 0, options.threads.value());
  if (hooks.adjust_budget) hooks.adjust_budget(budget);
  return budget;
}

Selection::Manner manner_of(const Options& options) {
  return {.passes_over_markers = !options.copy.merged_name.empty(),
          .in_order = options.copy.is_sequential || !options.copy.merged_name.empty(),
          .usual_settle = options.aftercare.usual_settle()};
}

Layout::Scheme scheme_of(const CopyOptions& options) {
  return {"destination", options.flattens ? Layout::Start::file_name : Layout::Start::relative_path,
          "--name", options.name, options.changes_names()};
}

class Copy final : public LoopJob, private Selection::Visitor {
 public:
  Copy(Options given, const io::Environment& environment, JobHooks given_hooks)
      : LoopJob(settled(std::move(given), environment), std::move(given_hooks)),
        run_(in_chosen_zone(facts_of_run(options), options)),
        budget_(budget_for(options, hooks)),
        access_(access_within(options, budget_.connections)),
        selection_(loop, options, access_, environment, run_, ledger, manner_of(options)),
        context_(loop, options, hooks, ledger, selection_.store(), budget_, environment),
        destination_(render("--to", options.destination, Place::path, options, run_)),
        merged_name_(render("--merge", options.copy.merged_name, Place::path, options, run_)),
        copier_(context_,
                io::open_target(loop, destination_, access_, environment, &context_.background)),
        layout_(selection_, copier_.target(), scheme_of(options.copy), options, run_),
        unpacker_(context_, copier_, layout_),
        aftercare_(context_, selection_, access_, environment, run_),
        starting_(loop, 1),
        tasks_(loop) {
    refuse_if(aftercare_.place() == layout_.place(),
              "the backup and the destination are one place; choose another for the backup");
    [[maybe_unused]] const Joiner can_join(merged_name_, true);
    ledger.update([&](Summary& summary) {
      summary.command = Summary::Command::copy;
      summary.destination = copier_.display_name(copier_.target().directory);
    });
  }

  Progress progress() const override {
    Progress progress = LoopJob::progress();
    progress.files_done = files_done_;
    progress.bytes_read = context_.bytes_read;
    progress.bytes_skipped = bytes_skipped_;
    return progress;
  }

 private:
  io::Async<> work() override {
    for (std::string& own : own_files()) selection_.leave_out(std::move(own));
    co_await or_stop(selection_.walk(*this, budget_.listing_bytes));
    if (!to_merge_.empty()) co_await or_stop(merge());
    co_await tasks_.join();
    co_await aftercare_.join();
  }

  void cancel() override {
    selection_.cancel();
    copier_.target().store->cancel();
    context_.cancel();
    unpacker_.cancel();
    aftercare_.cancel();
  }

  bool wants(const io::FileEntry& file) override {
    count_selected(file);
    return true;
  }

  io::Async<bool> has_taken(std::string path) override {
    if (!options.aftercare.deletes_source || options.copy.changes_names()) co_return false;
    const std::string copy = layout_.directory() + std::string(selection_.relative(path));
    const std::optional<io::Occupant> there =
        co_await copier_.target().writer->look_at(copy, io::Stamp());
    co_return there.has_value();
  }

  void listed_all() override { is_listed = true; }

  io::Async<> visit(io::FileEntry file) override {
    if (!has_started_) co_await start(file);
    if (!merged_name_.empty()) co_return to_merge_.push_back(std::move(file));
    io::Semaphore::Permit place = co_await context_.place_for(file.size);
    io::Async<> task = see_through(std::move(file), std::move(place));
    if (options.copy.is_sequential) {
      co_await std::move(task);
    } else {
      tasks_.start(std::move(task));
    }
  }

  // Only once there is a file, so that a mistaken source creates nothing.
  io::Async<> start(const io::FileEntry& first) {
    const io::Semaphore::Permit alone = co_await starting_.acquire(1);
    context_.heed_stop();
    if (has_started_) co_return;
    try {
      const bool is_file = co_await destination_is_a_file(first);
      if (is_file) {
        layout_.name_the_file_itself();
        ledger.update([](Summary& summary) { summary.destination.pop_back(); });
      }
      refuse_if(first.path == "-" && !is_file && options.copy.name.empty() && merged_name_.empty(),
                "standard input has no name; end --to with the name that the file is to have");
      co_await copier_.prepare(layout_.directory());
      co_await aftercare_.prepare();
    } catch (const io::StoreError& error) {
      ledger.stop(error.what());
      throw io::Cancelled();
    }
    has_started_ = true;
  }

  io::Async<bool> destination_is_a_file(const io::FileEntry& source) {
    const std::string& directory = copier_.target().directory;
    const std::string_view typed =
        std::string_view(destination_)
            .substr(0, options.to_url() ? destination_.find('?') : std::string::npos);
    if (!selection_.names_one_file() || typed.ends_with('/') || directory.size() < 2 ||
        !options.copy.name.empty() || !merged_name_.empty()) {
      co_return false;
    }
    const std::string path = directory.substr(0, directory.size() - 1);
    const std::optional<io::Occupant> there =
        co_await copier_.target().writer->look_at(path, io::Stamp());
    if (there) co_return !there->properties.is_directory;
    co_return source.is_stream || !parse::last_extension(path).empty();
  }

  io::Async<> see_through(io::FileEntry file, [[maybe_unused]] io::Semaphore::Permit place) {
    std::optional<Outcome> outcome;
    try {
      context_.heed_stop();
      const bool is_read_in_order = file.is_stream || options.copy.unwraps();
      io::Async<Outcome> copying = is_read_in_order ? unpack(file) : copy_as_it_is(file);
      outcome = co_await std::move(copying);
    } catch (...) {
      if (const auto problem = context_.problem_from(file, std::current_exception()))
        ledger.fail(*problem, false);
    }
    ++files_done_;
    if (!outcome) co_return;
    count(file, *outcome);
    if (outcome != Outcome::renamed && options.aftercare.is_wanted())
      co_await aftercare_.see_to(file, !file.is_stream);
  }

  io::Async<Outcome> copy_as_it_is(const io::FileEntry& file) {
    const bool deletes = options.aftercare.deletes_source;
    const Copier::Rules rules{.replaces = options.copy.overwrites,
                              .may_rename = deletes && options.aftercare.backup_container.empty(),
                              .needs_stamp = deletes && options.copy.changes_names()};
    const std::string path = layout_.claim(layout_.name_for(file), file.path);
    const Outcome outcome = co_await copier_.copy(file, path, rules);
    if (outcome == Outcome::taken) throw copier_.refusal_to_replace(path);
    if (options.is_dry_run) {
      if (outcome == Outcome::copied)
        context_.plan(Step::Action::copy, file, copier_.display_name(path));
      co_return outcome;
    }
    if (deletes && outcome != Outcome::renamed)
      co_await copier_.target().writer->make_durable(path);
    if (outcome != Outcome::already_there)
      ledger.update([&](Summary& summary) { summary.bytes.written += file.size; });
    co_return outcome;
  }

  io::Async<Outcome> unpack(const io::FileEntry& file) {
    if (!options.is_dry_run) co_return co_await unpacker_.unpack(file);
    // What comes out of it is not known without reading it.
    const std::string path = layout_.claim(layout_.name_for(file), file.path);
    context_.plan(Step::Action::unpack, file,
                  copier_.display_name(path.substr(0, path.rfind('/') + 1)));
    co_return Outcome::copied;
  }

  io::Async<> merge() {
    context_.heed_stop();
    const Summary so_far = ledger.summary();
    if (so_far.directories.failed + so_far.files.failed > 0)
      throw std::runtime_error("nothing was merged, since not all of the source could be listed");
    if (so_far.files.unsettled > 0) {
      throw std::runtime_error(
          "nothing was merged, since some files changed too recently; run again later, or pass "
          "--settle 0");
    }
    const std::string path = layout_.claim(merged_name_, {});
    const std::optional<Outcome> outcome = co_await merge_files(context_, copier_, to_merge_, path);
    if (!outcome) throw std::runtime_error("nothing was merged, since a file would be missing");
    for (const io::FileEntry& file : to_merge_) count(file, *outcome);
    if (!options.aftercare.is_wanted()) co_return;
    if (!options.is_dry_run) co_await copier_.target().writer->make_durable(path);
    for (io::FileEntry& file : to_merge_) aftercare_.add(std::move(file), true);
  }

  void count(const io::FileEntry& file, Outcome outcome) {
    if (outcome != Outcome::copied) bytes_skipped_ += file.size;
    ledger.update([&](Summary& summary) {
      ++(outcome == Outcome::already_there ? summary.files.already_done : summary.files.done);
      if (outcome != Outcome::already_there)
        summary.bytes.done += file.is_stream ? context_.bytes_read.load() : file.size;
      if (outcome != Outcome::renamed) return;
      ++summary.copies.renamed;
      ++summary.sources.deleted;
    });
  }

  parse::templates::RunFacts run_;
  pipeline::Budget budget_;
  io::Access access_;
  Selection selection_;
  TransferContext context_;
  std::string destination_;
  std::string merged_name_;
  Copier copier_;
  Layout layout_;
  Unpacker unpacker_;
  Aftercare aftercare_;

  io::Semaphore starting_;
  bool has_started_ = false;
  std::vector<io::FileEntry> to_merge_;
  io::Tasks tasks_;
  std::atomic<std::uint64_t> files_done_ = 0;
  std::atomic<std::uint64_t> bytes_skipped_ = 0;
};

}  // namespace

std::unique_ptr<Job> make_copy(Options options, const io::Environment& environment,
                               JobHooks hooks) {
  return std::make_unique<Copy>(std::move(options), environment, std::move(hooks));
}

}  // namespace sluice::engine
