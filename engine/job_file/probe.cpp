#include "engine/job_file/probe.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "engine/deliver/remote.h"
#include "engine/lookup/target.h"
#include "engine/select/selection.h"
#include "engine/select/source.h"
#include "engine/select/times.h"
#include "engine/templating.h"
#include "io/azure/container.h"
#include "io/azure/log_analytics.h"
#include "io/azure/replies.h"
#include "io/azure/store.h"
#include "io/random_id.h"
#include "io/writer.h"

namespace sluice::engine::job_file {
namespace {

namespace fs = std::filesystem;
using Outcome = Trial::Outcome;
using io::azure::Api;
using io::azure::Operation;

constexpr std::size_t listing_bytes = 16 << 20;

class FirstByte final : public io::ByteSink {
  std::span<char> room() override { return byte_; }
  void filled(std::size_t /*count*/) override {}

  std::array<char, 1> byte_{};
};

// A folder that is not there yet would be made in the nearest one that is.
void require_writable(const fs::path& folder) {
  fs::path nearest = fs::absolute(folder);
  while (!fs::exists(nearest)) nearest = nearest.parent_path();
  if (::access((nearest / "").c_str(), W_OK | X_OK) != 0)
    throw std::system_error(errno, std::generic_category(), nearest);
}

// The service checks a role or a SAS before it checks a condition. So a request for a version that
// never was, of a name that no file has, is refused either way, and the reason tells.
io::Async<Trial> ask_in_vain(io::Store& store, std::string directory, Operation operation) {
  const std::shared_ptr<io::azure::Container> container = io::azure::container_of(store);
  co_await container->choose_api();
  const bool writes = operation == Operation::write;
  const Api api = writes ? container->api_for_files() : container->api();
  io::azure::StorageRequest request = container->request_for(
      writes ? "PUT" : "DELETE", api, directory + ".sluice-check-" + io::random_id(16));
  request.headers.emplace_back("If-Match", "\"0x1\"");
  if (writes && api == Api::blob) request.headers.emplace_back("x-ms-blob-type", "BlockBlob");
  if (writes && api == Api::dfs) request.query.emplace_back("resource", "file");
  const io::http::Response response =
      co_await container->perform(io::http::Call::Role::query, std::move(request));
  if (response.status != 404 && response.status != 412 && !response.ok())
    throw container->refusal(response, operation);
  const std::string name = store.display_name(directory);
  if (io::azure::says_container_is_missing(response))
    co_return Trial{Outcome::not_tried, {}, name + ": a run would have to create the container"};
  co_return Trial{Outcome::passed, {}, name + " (asked so that nothing changes; ACLs may differ)"};
}

class Probe final : private Selection::Visitor {
 public:
  Probe(const Options& options, const io::Environment& environment)
      : options_(options),
        environment_(environment),
        run_(in_chosen_zone(facts_of_run(options), options)),
        ledger_(std::nullopt, [](const Problem&) {}),
        selection_(loop_, options, options.access, environment, run_, ledger_,
                   {.passes_over_markers = true, .in_order = true}) {}

  std::vector<Trial> run() {
    io::spawn(loop_, try_all());
    loop_.run();
    return std::move(trials_);
  }

 private:
  struct Found {};

  io::Async<> try_all() {
    co_await attempt(store().is_lake() ? "sign in and list" : "list", list());
    co_await attempt("read", read());
    if (options_.to_folder() || options_.to_url())
      co_await attempt("write", write(options_.destination, false));
    if (!options_.aftercare.backup_container.empty())
      co_await attempt("back up", write(options_.aftercare.backup_container, true));
    if (options_.aftercare.deletes_source) co_await attempt("delete", remove());
    const LookupSettings& lookup = options_.lookup;
    // It has only one of them.
    if (const std::string target = lookup.records + lookup.files + lookup.properties + lookup.list;
        !target.empty())
      co_await attempt("look up", reach(target));
    if (!lookup.files_to.empty()) co_await attempt("copy", write(lookup.files_to, false));
    if (!lookup.request.empty())
      trials_.push_back({Outcome::not_tried, "look up", "the calls depend on the records"});
    if (!options_.follow.workspace.empty()) co_await attempt("query logs", query_logs());
    if (!options_.monitoring.notify_url.empty() || !options_.monitoring.notify_url_variable.empty())
      trials_.push_back({Outcome::not_tried, "notify", "any request could be taken for a notice"});
    selection_.cancel();
    if (log_) log_->cancel();
    if (looked_up_.store) looked_up_.store->cancel();
    for (const io::Target& target : targets_) target.store->cancel();
  }

  io::Async<> attempt(std::string_view action, io::Async<Trial> step) {
    Trial trial{Outcome::failed, {}, {}};
    try {
      trial = co_await std::move(step);
    } catch (const std::exception& error) {
      trial.detail = error.what();
    }
    trial.action = action;
    trials_.push_back(std::move(trial));
  }

  io::Store& store() const { return selection_.store(); }

  bool wants(const io::FileEntry& file) override { return file.size > 0; }

  io::Async<> visit(io::FileEntry file) override {
    first_ = std::move(file);
    throw Found();
    co_return;
  }

  io::Async<Trial> list() {
    try {
      co_await selection_.walk(*this, listing_bytes);
    } catch (const Found&) {          // NOLINT(bugprone-empty-catch): one file is enough.
    } catch (const io::Cancelled&) {  // NOLINT(bugprone-empty-catch): the ledger says why.
    }
    const Summary summary = ledger_.summary();
    if (!summary.stopped_because.empty()) throw std::runtime_error(summary.stopped_because);
    if (!summary.failures.empty())
      throw std::runtime_error(summary.failures.front().path + ": " +
                               summary.failures.front().cause);
    is_listed_ = true;
    co_return Trial{Outcome::passed, {}, store().display_name(selection_.root())};
  }

  io::Async<Trial> read() {
    if (!first_) {
      const std::string why = is_listed_ ? "no file is selected now" : "nothing could be listed";
      co_return Trial{Outcome::not_tried, {}, why};
    }
    if (io::Downloader* const downloader = store().downloader()) {
      FirstByte sink;
      co_await downloader->download(*first_, 0, 1, sink);
    } else {
      const io::File opened(first_->path, O_RDONLY);
    }
    co_return Trial{Outcome::passed, {}, store().display_name(first_->path)};
  }

  io::Async<Trial> write(std::string typed, bool is_backup) {
    if (typed.find("://") != std::string::npos && !is_lake_url(typed, environment_))
      co_return Trial{Outcome::not_tried, {}, "an endpoint could take any request for a page"};
    const std::string place = render(is_backup ? "--backup-container" : "--to", typed,
                                     parse::templates::Place::path, options_, run_);
    const bool is_container =
        is_backup && store().is_lake() && place.find('/') == std::string::npos;
    if (is_container) {
      targets_.push_back(
          io::open_container_beside(loop_, store(), place, options_.access, environment_));
    } else if (io::azure::is_url(place)) {
      targets_.push_back(io::open_target(loop_, place, options_.access, environment_));
    } else {
      require_writable(fs::is_regular_file(place) ? fs::absolute(place).parent_path()
                                                  : fs::path(place));
      co_return Trial{Outcome::passed, {}, place};
    }
    co_return co_await ask_in_vain(*targets_.back().store, targets_.back().directory,
                                   Operation::write);
  }

  io::Async<Trial> reach(std::string target) {
    const lookup::TargetTemplate place("the lookup", target, options_, run_);
    looked_up_ = io::open_source(loop_, place.location(), options_.access, environment_);
    const std::string name = looked_up_.store->display_name(looked_up_.path);
    try {
      const bool holds_files = co_await holds_anything(*looked_up_.store, looked_up_.path);
      co_return Trial{
          Outcome::passed, {}, holds_files ? name : name + ", where there is nothing now"};
    } catch (const io::StoreError& error) {
      // To read a named file takes no right to list.
      if (error.failure() == io::Failure::whole_run) throw;
      co_return Trial{Outcome::not_tried, {}, name + " cannot be listed: " + error.what()};
    }
  }

  io::Async<Trial> query_logs() {
    const FollowSettings& follow = options_.follow;
    log_.emplace(loop_, *io::azure::container_of(store()), follow.workspace,
                 follow.log_analytics_url, options_.access, environment_);
    const io::azure::WriteLog::Window last_day{run_.started.seconds - 86'400, std::nullopt};
    const io::azure::WriteLog::Reply reply = co_await log_->read(last_day, 1);
    const bool is_silent = reply.is_whole && reply.writes.empty();
    co_return Trial{
        Outcome::passed,
        {},
        follow.workspace + (is_silent ? ", which has no write to this container from the "
                                        "last day; if there were some, check the "
                                        "account's diagnostic setting"
                                      : "")};
  }

  io::Async<Trial> remove() {
    if (!is_listed_) co_return Trial{Outcome::not_tried, {}, "nothing could be listed"};
    const std::string path = first_ ? first_->path : selection_.root();
    const std::string directory = path.substr(0, path.rfind('/') + 1);
    if (store().is_lake()) co_return co_await ask_in_vain(store(), directory, Operation::remove);
    require_writable(directory);
    co_return Trial{Outcome::passed, {}, directory};
  }

  const Options& options_;
  const io::Environment& environment_;
  parse::templates::RunFacts run_;
  io::EventLoop loop_{1};
  Ledger ledger_;
  Selection selection_;
  std::vector<io::Target> targets_;
  std::optional<io::azure::WriteLog> log_;
  io::Source looked_up_;
  std::optional<io::FileEntry> first_;
  bool is_listed_ = false;
  std::vector<Trial> trials_;
};

}  // namespace

std::vector<Trial> try_access(const Options& options, const io::Environment& environment) {
  return Probe(options, environment).run();
}

}  // namespace sluice::engine::job_file
