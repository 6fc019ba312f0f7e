#include "engine/export_job.h"

#include <boost/asio/post.hpp>

#include "engine/reading_options.h"
#include "engine/select/times.h"

namespace sluice::engine {
namespace {

// Ends the listing.
struct LimitReached {};

Options settled(Options options, const io::Environment& environment) {
  prepare_reading(options, environment);
  check_aftercare(options);
  return options;
}

pipeline::Budget budget_for(const Options& options, const Plan& plan, std::size_t index_bytes) {
  const std::size_t aftercare_bytes = options.aftercare.is_wanted() ? options.memory_bytes / 8 : 0;
  // For the files that a follower delivers, and those that it must try again.
  const std::size_t following_bytes = options.follow.is_on ? options.memory_bytes / 8 : 0;
  pipeline::Budget budget =
      pipeline::plan_budget(options.memory_bytes, index_bytes + aftercare_bytes + following_bytes,
                            options.threads.value(), plan.demands());
  if (plan.reads_in_order) budget.open_files = 1;
  budget.connections =
      std::min(budget.connections, options.connections.value_or(budget.connections));
  return budget;
}

// Backups have an eighth of the memory, half of it for bytes and half for connections.
pipeline::Budget aftercare_budget(const Options& options, pipeline::Budget budget) {
  budget.download_bytes = options.memory_bytes / 16;
  budget.range_bytes = std::min(budget.range_bytes, budget.download_bytes / 8);
  budget.connections =
      std::min(budget.connections, options.memory_bytes / 16 / (2 * io::Content::piece_bytes));
  return budget;
}

Selection::Manner manner_of(const Options& options, const Plan& plan) {
  return {.passes_over_markers = true,
          .in_order = plan.reads_in_order,
          .comes_again = options.follow.is_on && !options.is_dry_run,
          .usual_settle = options.aftercare.usual_settle()};
}

io::Store& store_apart_from_output(const Selection& selection, const Options& options) {
  for (const std::string& own : {options.to_folder() ? options.destination : "",
                                 options.state_directory, options.summary_file}) {
    std::error_code unrelated;
    if (!selection.store().is_lake() &&
        std::filesystem::equivalent(selection.root(), own, unrelated)) {
      throw io::UsageError(own + " is the source itself; choose another place to write");
    }
  }
  return selection.store();
}

}  // namespace

Export::Export(Options given, const io::Environment& environment, JobHooks given_hooks,
               VersionIndex* delivered)
    : LoopJob(settled(std::move(given), environment), std::move(given_hooks)),
      plan_(options, environment),
      selection_(loop, options, access_within(options, budget_for(options, plan_, 0).connections),
                 environment, plan_.shaping.run, ledger, manner_of(options, plan_)),
      store_(store_apart_from_output(selection_, options)),
      destination_(options, plan_, environment, ledger, delivered) {
  const std::string whole_source = store_.identity(selection_.root());
  if (destination_.is_own_lake_folder(whole_source) ||
      destination_.is_own_lake_folder(whole_source + '/')) {
    throw io::UsageError(source_name() + " is the source itself; choose another place to write");
  }
}

void Export::open(const io::Environment& environment) {
  // --fresh deletes nothing until there is a file to export.
  if (!options.fresh) destination_.open();
  pipeline::Budget budget = budget_for(options, plan_, destination_.index_bytes());
  if (hooks.adjust_budget) hooks.adjust_budget(budget);
  listing_bytes_ = budget.listing_bytes;
  if (options.aftercare.is_wanted()) arrange_aftercare(budget, environment);
  scheduler_ =
      std::make_unique<FileScheduler>(loop, store_, options, plan_, budget, destination_, ledger);
  is_open_ = true;
}

Progress Export::progress() const {
  Progress progress = LoopJob::progress();
  if (is_open_) scheduler_->add_to(progress);
  return progress;
}

void Export::arrange_aftercare(const pipeline::Budget& budget, const io::Environment& environment) {
  TransferContext& context = transfers_.emplace(loop, options, hooks, ledger, store_,
                                                aftercare_budget(options, budget), environment);
  aftercare_ = std::make_unique<Aftercare>(context, selection_,
                                           access_within(options, context.budget.connections),
                                           environment, in_chosen_zone(plan_.shaping.run, options));
  if (options.aftercare.backup_container.empty())
    aftercare_->before_first_deletion = [this] { destination_.note_only_copy(); };
  destination_.on_durable = [this](const JournalEntry& entry) {
    boost::asio::post(loop, [this, source = entry.source, may_go = entry.lets_source_go()] {
      aftercare_->add(*source, may_go);
    });
  };
}

io::Async<> Export::work() {
  begin();
  co_await or_stop(admit_files());
  co_await end();
}

void Export::begin() {
  for (std::string& own : own_files()) selection_.leave_out(std::move(own));
  for (std::string& own : destination_.own_places()) selection_.leave_out(std::move(own));
  if (options.is_dry_run) hooks.on_step({Step::Action::write, destination_.name()});
  destination_.catch_up();
}

io::Async<> Export::admit_files() {
  try {
    co_await selection_.walk(*this, listing_bytes_);
  } catch (const LimitReached&) {
    is_listed = true;
  }
}

io::Async<> Export::end() {
  co_await scheduler_->drain();
  const std::string source = source_name();
  if (!aftercare_) {
    store_.cancel();
    co_return scheduler_->finish(source);
  }
  // The last commits bring work for the event loop, which must go on meanwhile.
  co_await or_stop(transfers_.value().background.run([&] { scheduler_->finish(source); }));
  co_await aftercare_->join();
}

void Export::cancel() {
  selection_.cancel();
  scheduler_->cancel();
  if (transfers_) transfers_->cancel();
  if (aftercare_) aftercare_->cancel();
}

bool Export::wants(const io::FileEntry& file) {
  if (!destination_.is_open()) destination_.open();
  // An earlier run may have ended before it got to the backup or the deletion.
  if (!scheduler_->is_new(file)) return aftercare_ != nullptr;
  count_selected(file);
  return true;
}

io::Async<bool> Export::has_taken(std::string path) {
  const bool is_known = destination_.find(store_.identity(path), {}) != Exported::nothing;
  co_return is_known&& options.aftercare.deletes_source;
}

io::Async<> Export::visit(io::FileEntry file) {
  if (!aftercare_ && !options.is_dry_run && !options.record_limit)
    return scheduler_->admit(std::move(file));
  return visit_with_care(std::move(file));
}

io::Async<> Export::visit_with_care(io::FileEntry file) {
  if (aftercare_) {
    co_await aftercare_->prepare();
    co_await aftercare_->wait_for_room();
    const std::string identity = store_.identity(file.path);
    if (!file.is_stream && destination_.find(identity, file.etag) == Exported::this_version) {
      // It is not known whose the kept pages are.
      const bool may_go = !has_kept_pages() && destination_.lets_source_go(identity, file.etag);
      co_return aftercare_->add(std::move(file), may_go);
    }
  }
  if (options.is_dry_run) co_return co_await plan(file);
  heed_limit();
  co_await scheduler_->admit(std::move(file));
  if (!options.record_limit || plan_.sorting == Sorting::whole_export) co_return;
  co_await scheduler_->drain();
  heed_limit();
}

bool Export::has_kept_pages() const {
  return ledger.read([](const Summary& summary) { return summary.posts.kept > 0; });
}

void Export::heed_limit() {
  if (!scheduler_->is_at_limit()) return;
  ledger.update([](Summary& summary) { summary.reached_limit = true; });
  throw LimitReached();
}

io::Async<> Export::plan(const io::FileEntry& file) {
  hooks.on_step({Step::Action::read, store_.display_name(file.path), file.size});
  ledger.update([](Summary& summary) { ++summary.files.done; });
  if (aftercare_) co_await aftercare_->see_to(file, !file.is_stream);
}

}  // namespace sluice::engine
