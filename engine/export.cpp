#include "engine/export.h"

#include <algorithm>

#include <boost/asio/post.hpp>
#include <fmt/core.h>

#include "engine/file_scheduler.h"
#include "engine/reading_options.h"
#include "engine/select/selection.h"

namespace sluice::engine {
namespace {

Options settled(Options options, const io::Environment& environment) {
  prepare_reading(options, environment);
  if (!options.threads) options.threads = pipeline::available_cores();
  return options;
}

pipeline::Budget budget_for(const Options& options, const Plan& plan, std::size_t set_aside) {
  pipeline::Budget budget = pipeline::plan_budget(options.memory_bytes, set_aside,
                                                  options.threads.value(), plan.demands());
  // One file at a time, so that files arrive in the order of their listing.
  if (options.posts_in_order) budget.open_files = 1;
  budget.connections =
      std::min(budget.connections, options.connections.value_or(budget.connections));
  return budget;
}

io::Access access_for(const Options& options, const Plan& plan) {
  io::Access access = options.access;
  access.http.max_connections = budget_for(options, plan, 0).connections;
  access.http.adaptive = !options.connections;
  return access;
}

const Selection& apart_from_output(const Selection& selection, const Options& options) {
  for (const std::string& own : {options.to_folder() ? options.destination : "",
                                 options.state_directory, options.summary_file}) {
    std::error_code unrelated;
    if (selection.store().downloader() == nullptr &&
        std::filesystem::equivalent(selection.root(), own, unrelated)) {
      throw io::UsageError(own + " is the source itself; choose another place to write");
    }
  }
  return selection;
}

}  // namespace

class Export::Run final : private Selection::Visitor {
 public:
  Run(Options options, const io::Environment& environment, ExportHooks hooks)
      : options_(settled(std::move(options), environment)),
        plan_(options_, environment),
        ledger_(options_.max_errors, std::move(hooks.on_problem)),
        selection_(loop_, options_, access_for(options_, plan_), environment, plan_.shaping.run,
                   ledger_, {.passes_over_markers = true}),
        source_(apart_from_output(selection_, options_).store()),
        destination_(options_, plan_, environment, ledger_) {
    const std::string whole_source = store().identity(selection_.root());
    if (destination_.is_own_lake_folder(whole_source) ||
        destination_.is_own_lake_folder(whole_source + '/')) {
      throw io::UsageError(store().display_name(selection_.root()) +
                           " is the source itself; choose another place to write");
    }
    // --fresh deletes nothing until there is a file to export.
    if (!options_.fresh) destination_.open();
    pipeline::Budget budget = budget_for(options_, plan_, destination_.index_bytes());
    if (hooks.adjust_budget) hooks.adjust_budget(budget);
    scheduler_ = std::make_unique<FileScheduler>(loop_, store(), options_, plan_, budget,
                                                 destination_, ledger_);
    listing_bytes_ = budget.listing_bytes;
  }

  // The writers use what the scheduler owns.
  ~Run() override { destination_.close(); }

  Summary run() {
    const auto started = std::chrono::steady_clock::now();
    for (std::string& own : destination_.own_places()) selection_.leave_out(std::move(own));
    ledger_.on_stop([this] { boost::asio::post(loop_, [this] { cancel(); }); });
    destination_.catch_up();
    io::spawn(loop_, export_source());
    loop_.run();
    ledger_.on_stop(nullptr);
    if (usage_error_) std::rethrow_exception(usage_error_);
    scheduler_->finish(store().display_name(selection_.root()));

    Summary summary = ledger_.summary();
    Summary::Files& files = summary.files;
    files.unfinished = files.listed - files.exported - files.already_exported - files.markers -
                       files.left_out - files.unsettled - files.failed;
    summary.bytes.selected = bytes_selected_;
    summary.bytes.read = progress().bytes_read;
    summary.http = store().request_counts();
    summary.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    return summary;
  }

  void stop(std::string reason) { ledger_.stop(std::move(reason)); }

  Progress progress() const {
    Progress progress;
    scheduler_->add_to(progress);
    progress.files_selected = files_selected_;
    progress.bytes_selected = bytes_selected_;
    progress.listing_complete = listing_complete_;
    return progress;
  }

 private:
  io::Store& store() const { return source_; }

  io::Async<> export_source() {
    try {
      co_await selection_.walk(*this, listing_bytes_);
      co_await scheduler_->drain();
    } catch (const io::UsageError&) {
      usage_error_ = std::current_exception();
    } catch (const std::exception& error) {
      // After a stop this is Cancelled, and the first reason stands.
      ledger_.stop(error.what());
    }
    // Idle connections would keep the loop running.
    store().cancel();
  }

  void cancel() {
    selection_.cancel();
    scheduler_->cancel();
  }

  bool wants(const io::FileEntry& file) override {
    if (!destination_.is_open()) destination_.open();
    if (!scheduler_->is_new(file)) return false;
    ++files_selected_;
    bytes_selected_ += file.size;
    return true;
  }

  io::Async<> visit(io::FileEntry file) override { return scheduler_->admit(std::move(file)); }

  void listed_all() override { listing_complete_ = true; }

  Options options_;
  Plan plan_;
  Ledger ledger_;
  io::EventLoop loop_{1};
  Selection selection_;
  io::Store& source_;
  Destination destination_;
  std::unique_ptr<FileScheduler> scheduler_;
  std::size_t listing_bytes_ = 0;
  std::exception_ptr usage_error_;

  std::atomic<std::uint64_t> files_selected_ = 0;
  std::atomic<std::uint64_t> bytes_selected_ = 0;
  std::atomic<bool> listing_complete_ = false;
};

Export::Export(Options options, const io::Environment& environment, ExportHooks hooks)
    : run_(std::make_unique<Run>(std::move(options), environment, std::move(hooks))) {}

Export::~Export() = default;

Summary Export::run() {
  return run_->run();
}

void Export::stop(std::string reason) {
  run_->stop(std::move(reason));
}

Progress Export::progress() const {
  return run_->progress();
}

}  // namespace sluice::engine
