#include "engine/export.h"

#include <algorithm>

#include <boost/asio/post.hpp>
#include <fmt/core.h>

#include "engine/file_scheduler.h"
#include "engine/reading_options.h"
#include "engine/selection.h"
#include "engine/walker.h"
#include "parse/file_type.h"

namespace sluice::engine {
namespace {

ExportOptions settled(ExportOptions options, const io::Environment& environment) {
  prepare_reading(options, environment);
  if (!options.threads) options.threads = pipeline::available_cores();
  return options;
}

pipeline::Budget budget_for(const ExportOptions& options, const Plan& plan, std::size_t set_aside) {
  pipeline::Budget budget = pipeline::plan_budget(options.memory_bytes, set_aside,
                                                  options.threads.value(), plan.demands());
  // One file at a time, so that files arrive in the order of their listing.
  if (options.posts_in_order) budget.open_files = 1;
  budget.connections =
      std::min(budget.connections, options.connections.value_or(budget.connections));
  return budget;
}

io::Source open_source(io::EventLoop& loop, const ExportOptions& options, const Plan& plan,
                       const io::Environment& environment) {
  io::http::Settings http = options.http;
  http.max_connections = budget_for(options, plan, 0).connections;
  http.adaptive = !options.connections;
  io::Source source = io::open_source(loop, options.source, options.account, http, environment);
  for (const std::string& own : {options.to_folder() ? options.destination : "",
                                 options.state_directory, options.summary_file}) {
    std::error_code unrelated;
    if (source.store->downloader() == nullptr &&
        std::filesystem::equivalent(source.path, own, unrelated)) {
      throw io::UsageError(own + " is the source itself; choose another place to write");
    }
  }
  return source;
}

}  // namespace

class Export::Run final : private Walker::Visitor {
 public:
  Run(ExportOptions options, const io::Environment& environment, ExportHooks hooks)
      : options_(settled(std::move(options), environment)),
        plan_(options_, environment),
        ledger_(options_.max_errors, std::move(hooks.on_problem)),
        source_(open_source(loop_, options_, plan_, environment)),
        destination_(options_, plan_, environment, ledger_) {
    const std::string whole_source = store().identity(source_.path);
    if (destination_.is_own_lake_folder(whole_source) ||
        destination_.is_own_lake_folder(whole_source + '/')) {
      throw io::UsageError(store().display_name(source_.path) +
                           " is the source itself; choose another place to write");
    }
    // --fresh deletes nothing until there is a file to export.
    if (!options_.fresh) destination_.open();
    pipeline::Budget budget = budget_for(options_, plan_, destination_.index_bytes());
    if (hooks.adjust_budget) hooks.adjust_budget(budget);
    scheduler_ = std::make_unique<FileScheduler>(loop_, store(), options_, plan_, budget,
                                                 destination_, ledger_);
    walker_ = std::make_unique<Walker>(loop_, store(), budget.listing_bytes,
                                       static_cast<Visitor&>(*this));
  }

  // The writers use what the scheduler owns.
  ~Run() override { destination_.close(); }

  Summary run() {
    const auto started = std::chrono::steady_clock::now();
    if (store().downloader() == nullptr) own_paths_ = destination_.own_paths();
    ledger_.on_stop([this] { boost::asio::post(loop_, [this] { cancel(); }); });
    destination_.catch_up();
    io::spawn(loop_, export_source());
    loop_.run();
    ledger_.on_stop(nullptr);
    if (usage_error_) std::rethrow_exception(usage_error_);
    scheduler_->finish(store().display_name(source_.path));

    Summary summary = ledger_.summary();
    Summary::Files& files = summary.files;
    files.unfinished =
        files.listed - files.exported - files.already_exported - files.markers - files.failed;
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
  io::Store& store() const { return *source_.store; }

  io::Async<> export_source() {
    try {
      co_await admit_files();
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

  io::Async<> admit_files() {
    std::string root = source_.path;
    if (!root.empty() && !root.ends_with('/')) {
      std::optional<io::FileEntry> file = co_await look_up_as_file();
      if (file) co_return co_await export_named_file(std::move(*file));
      root += '/';
    }
    const bool found = co_await walker_->walk(root);
    if (!found) report_empty_source();
  }

  // A credential may cover what is below a directory and not the directory's own properties.
  io::Async<std::optional<io::FileEntry>> look_up_as_file() {
    try {
      co_return co_await store().stat(source_.path);
    } catch (const io::StoreError& error) {
      if (error.failure() == io::Failure::whole_run) throw;
      refusal_as_file_ = error.what();
    }
    co_return std::nullopt;
  }

  // A file that is named is read even if its name is a marker's.
  io::Async<> export_named_file(io::FileEntry file) {
    const bool selected = select_if_new(file);
    listed_all();
    if (selected) co_await scheduler_->admit(std::move(file));
  }

  void report_empty_source() {
    const std::string name = store().display_name(source_.path);
    if (!refusal_as_file_.empty()) {
      ledger_.stop(fmt::format("{}: {}", name, refusal_as_file_));
    } else if (source_.path.find('*') != std::string::npos) {
      ledger_.stop(name + " does not exist; wildcards are not expanded, so name the directory");
    } else if (parse::has_data_extension(source_.path)) {
      ledger_.stop(name + " does not exist; check the name, whose letter case matters");
    } else {
      ledger_.update([](Summary& summary) { summary.source_is_empty = true; });
    }
  }

  void cancel() {
    store().cancel();
    walker_->cancel();
    scheduler_->cancel();
  }

  bool is_own(const std::string& path) const {
    return std::ranges::find(own_paths_, path) != own_paths_.end();
  }

  bool select_if_new(const io::FileEntry& file) {
    if (!destination_.is_open()) destination_.open();
    ledger_.update([](Summary& summary) { ++summary.files.listed; });
    if (!scheduler_->is_new(file)) return false;
    ++files_selected_;
    bytes_selected_ += file.size;
    return true;
  }

  void passed_over_links(std::size_t count) override {
    ledger_.update([&](Summary& summary) { summary.links_passed_over += count; });
  }

  bool enters(const std::string& directory) override {
    if (is_marker_directory(directory) || is_own(directory)) return false;
    if (destination_.is_own_lake_folder(store().identity(directory))) return false;
    if (!options_.recursive)
      ledger_.update([](Summary& summary) { ++summary.directories.passed_over; });
    return options_.recursive;
  }

  bool selects(const io::FileEntry& file) override {
    if (is_own(file.path)) return false;
    if (!is_marker_file(file.path)) return select_if_new(file);
    ledger_.update([](Summary& summary) {
      ++summary.files.listed;
      ++summary.files.markers;
    });
    return false;
  }

  io::Async<> visit(io::FileEntry file) override { return scheduler_->admit(std::move(file)); }

  void listed_all() override { listing_complete_ = true; }

  void failed(const std::string& directory, const io::StoreError& error) override {
    if (directory == source_.path + '/' && error.failure() != io::Failure::whole_run) {
      const std::string as_file = refusal_as_file_.empty() ? "there is none" : refusal_as_file_;
      ledger_.fail({store().display_name(source_.path), std::nullopt,
                    as_file == error.what()
                        ? as_file
                        : fmt::format("as a file: {}; as a directory: {}", as_file, error.what())},
                   true);
      return;
    }
    ledger_.fail_or_stop(store().display_name(directory), error, true);
  }

  ExportOptions options_;
  Plan plan_;
  Ledger ledger_;
  io::EventLoop loop_{1};
  io::Source source_;
  Destination destination_;
  std::unique_ptr<FileScheduler> scheduler_;
  std::unique_ptr<Walker> walker_;
  std::vector<std::string> own_paths_;
  std::string refusal_as_file_;
  std::exception_ptr usage_error_;

  std::atomic<std::uint64_t> files_selected_ = 0;
  std::atomic<std::uint64_t> bytes_selected_ = 0;
  std::atomic<bool> listing_complete_ = false;
};

Export::Export(ExportOptions options, const io::Environment& environment, ExportHooks hooks)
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
