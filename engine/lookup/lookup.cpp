#include "engine/lookup/lookup.h"

#include <filesystem>

#include "engine/deliver/remote.h"
#include "engine/lookup/execution_log.h"
#include "engine/lookup/incoming.h"
#include "engine/lookup/options.h"
#include "engine/loop_job.h"
#include "engine/reading_options.h"
#include "engine/select/selection.h"
#include "engine/select/times.h"

namespace sluice::engine {
namespace {

using namespace lookup;

// A directory of the source with more files than this is in order only within each batch of them.
constexpr std::size_t bytes_per_sorted_entry = 2048;

Options checked(Options options, const io::Environment& environment) {
  check_lookup(options);
  io::refuse_if(options.to_url() && !is_lake_url(options.destination, environment),
                "a lookup writes to a folder, a lake or standard output; for an HTTP endpoint, "
                "pipe it into sluice export - --to URL");
  return options;
}

Options& with_reading(Options& options, const io::Environment& environment) {
  if (options.lookup.records.empty()) {
    options.read.columns.clear();
  } else {
    prepare_reading(options, environment);
  }
  return options;
}

// An eighth is set aside for the source, the window and the cache.
pipeline::Budget budget_for(const Options& options, const Plan& plan, const JobHooks& hooks) {
  pipeline::Budget budget = pipeline::plan_budget(options.memory_bytes, options.memory_bytes / 8,
                                                  options.threads.value(), plan.demands());
  budget.connections =
      std::min(budget.connections, options.connections.value_or(budget.connections));
  if (hooks.adjust_budget) hooks.adjust_budget(budget);
  return budget;
}

Room room_in(io::EventLoop& loop, const pipeline::Budget& budget) {
  return {loop, budget.download_bytes + budget.retained_bytes};
}

std::unique_ptr<Resolver> resolver_for(Context& context) {
  const LookupSettings& settings = context.options.lookup;
  if (!settings.records.empty()) return resolve_records(context);
  if (!settings.files.empty()) return resolve_files(context);
  if (!settings.properties.empty()) return resolve_properties(context);
  return settings.list.empty() ? resolve_calls(context) : resolve_listings(context);
}

class Lookup final : public LoopJob, private Selection::Visitor {
 public:
  Lookup(Options given, const io::Environment& environment, JobHooks given_hooks)
      : LoopJob(checked(std::move(given), environment), std::move(given_hooks)),
        environment_(environment),
        source_options_(options_of_source(options, environment)),
        source_plan_(source_options_, environment),
        plan_(with_reading(options, environment), environment),
        context_{loop,
                 with_log(options),
                 plan_,
                 environment_,
                 hooks,
                 ledger,
                 budget_for(options, plan_, hooks),
                 in_chosen_zone(plan_.shaping.run, options),
                 room_in(loop, context_.budget)},
        selection_(loop, options, access_within(options, context_.budget.connections / 4 + 1),
                   environment, plan_.shaping.run, ledger,
                   {.passes_over_markers = true,
                    .in_order = true,
                    .max_sorted_entries = options.memory_bytes / bytes_per_sorted_entry}),
        resolver_(resolver_for(context_)),
        destination_(apart_from_source(), plan_, environment, ledger, nullptr),
        window_(
            context_, *resolver_, destination_,
            {.record_bytes = options.memory_bytes / 64, .cache_bytes = options.memory_bytes / 12}),
        incoming_(context_, selection_.store(), source_options_, source_plan_, window_),
        no_sorting_{context_.budget.sort, nullptr, incoming_.readers().workers(), ledger.stopping(),
                    0} {
    const std::string whole_source = selection_.store().identity(selection_.root());
    io::refuse_if(destination_.is_own_lake_folder(whole_source) ||
                      destination_.is_own_lake_folder(whole_source + '/'),
                  "--to names the source itself; choose another place to write");
    ledger.update([](Summary& summary) { summary.command = Summary::Command::look_up; });
    // --fresh deletes nothing until there is a file to read.
    if (!options.fresh) destination_.open();
    destination_.equip(context_.budget, no_sorting_, incoming_.readers().census());
  }

  ~Lookup() override { destination_.close(); }

  Progress progress() const override {
    Progress progress = LoopJob::progress();
    progress.files_done = incoming_.files_done();
    progress.bytes_read = incoming_.bytes_read();
    progress.records = window_.records_done();
    return progress;
  }

  Summary so_far() const override {
    Summary summary = LoopJob::so_far();
    summary.bytes.read += context_.bytes_read;
    return summary;
  }

 private:
  Options& with_log(Options& given) {
    if (!given.lookup.execution_log.empty() && !given.is_dry_run)
      given.access.http.observer = open_execution_log(given.lookup.execution_log, ledger);
    return given;
  }

  const Options& apart_from_source() const {
    std::error_code unrelated;
    io::refuse_if(
        options.to_folder() && !selection_.store().is_lake() &&
            std::filesystem::equivalent(selection_.root(), options.destination, unrelated),
        options.destination + " is the source itself; choose another place to write");
    return options;
  }

  io::Async<> work() override {
    for (std::string& own : own_files()) selection_.leave_out(std::move(own));
    for (std::string& own : destination_.own_places()) selection_.leave_out(std::move(own));
    std::error_code none;
    selection_.leave_out(std::filesystem::canonical(options.lookup.execution_log, none));

    io::Tasks writing(loop);
    writing.start(window_.run());
    co_await or_stop(selection_.walk(*this, context_.budget.listing_bytes / 4));
    co_await or_stop(incoming_.join());
    window_.close();
    co_await or_stop(writing.join());
    resolver_->finish();
    incoming_.readers().finish();
    destination_.close();
  }

  void cancel() override {
    selection_.cancel();
    incoming_.cancel();
    window_.cancel();
    context_.room.close();
    resolver_->cancel();
  }

  bool wants(const io::FileEntry& file) override {
    if (!destination_.is_open()) destination_.open();
    const Exported done = destination_.find(selection_.store().identity(file.path), file.etag);
    const bool is_new = done != Exported::this_version;
    if (is_new) count_selected(file);
    ledger.update([&](Summary& summary) {
      if (!is_new) ++summary.files.already_done;
      if (done == Exported::another_version && !file.is_stream) ++summary.new_versions;
    });
    return is_new;
  }

  io::Async<> visit(io::FileEntry file) override { return incoming_.add(std::move(file)); }
  void listed_all() override { is_listed = true; }

  io::Environment environment_;
  Options source_options_;
  Plan source_plan_;
  Plan plan_;
  Context context_;
  Selection selection_;
  std::unique_ptr<Resolver> resolver_;
  Destination destination_;
  Window window_;
  Incoming incoming_;
  pipeline::SortContext no_sorting_;
};

}  // namespace

std::unique_ptr<Job> make_lookup(Options options, const io::Environment& environment,
                                 JobHooks hooks) {
  return std::make_unique<Lookup>(std::move(options), environment, std::move(hooks));
}

}  // namespace sluice::engine
