#include <fcntl.h>

#include <algorithm>
#include <set>

#include <boost/asio/co_spawn.hpp>
#include <fmt/core.h>

#include "engine/deliver/line_file.h"
#include "engine/deliver/remote.h"
#include "engine/deliver/stopping.h"
#include "engine/fingerprint.h"
#include "io/error.h"
#include "io/random_id.h"
#include "io/writer.h"

namespace sluice::engine {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// Its TLS buffers, and one piece of a part.
constexpr std::size_t connection_bytes = 2 * io::Content::piece_bytes;
constexpr std::size_t max_connections = 128;
// A listing page then takes about as much memory as an upload.
constexpr std::size_t listing_entries = 500;

io::Access within_memory(const RemoteSettings& settings) {
  io::Access access = settings.access;
  io::http::Settings& http = access.http;
  const std::size_t wanted =
      http.adaptive ? std::min(http.max_connections, max_connections) : http.max_connections;
  http.max_connections =
      std::max<std::size_t>(1, std::min(wanted, settings.memory_bytes / connection_bytes));
  return access;
}

class LakeFolder final : public Folder {
 public:
  LakeFolder(const RemoteSettings& settings, const io::Environment& environment)
      : stopping_(settings.stopping),
        access_(within_memory(settings)),
        target_(io::open_target(loop_, settings.url, access_, environment)) {}

  // A token may be being renewed, and its coroutine must end before the store does.
  ~LakeFolder() override {
    target_.store->cancel();
    loop_.restart();
    loop_.run();
  }

  std::string name() const override { return target_.store->display_name(target_.directory); }

  bool claim(const fs::path& state, bool takes_over) override {
    run(claim_for(state, takes_over), "open");
    return true;
  }

  std::uint64_t highest_part() override {
    Survey survey;
    run(walk(survey), "list");
    return survey.highest_part;
  }

  void publish(std::span<const Move> moves) override {
    // Half, since each part holds a descriptor besides those of the connections.
    const std::size_t width = (access_.http.max_connections + 1) / 2;
    run(io::for_each_index(loop_, moves.size(), width,
                           [&](std::size_t index) { return publish_one(moves[index]); }),
        "write to");
    std::set<fs::path> emptied;
    for (const Move& move : moves) emptied.insert(move.staged.parent_path());
    for (const fs::path& directory : emptied) io::sync_directory(directory);
  }

  void remove_parts() override { run(remove_all(), "delete the parts in"); }

 private:
  // A walk through the folder and its partitions.
  struct Survey {
    bool removes = false;
    std::uint64_t highest_part = 0;
    std::vector<std::string> directories;  // Each comes before those below it.
  };

  // Runs the loop on the caller's thread until `task` has ended.
  void run(io::Async<> task, std::string_view action) {
    std::optional<std::exception_ptr> outcome;
    loop_.restart();
    boost::asio::co_spawn(loop_, std::move(task),
                          [&](const std::exception_ptr& error) { outcome = error; });
    for (auto last_wanted = Clock::now(); !outcome;) {
      loop_.run_one_for(stop_check_interval);
      if (stopping_ == nullptr || !*stopping_) last_wanted = Clock::now();
      if (Clock::now() - last_wanted > stop_grace) target_.store->cancel();
    }
    try {
      if (*outcome) std::rethrow_exception(*outcome);
    } catch (const io::StoreError& error) {
      throw io::StoreError(io::Failure::whole_run,
                           fmt::format("cannot {} {}: {}", action, name(), error.what()),
                           error.is_passing());
    }
  }

  // The same id is kept in the state directory and in the folder.
  io::Async<> claim_for(fs::path state, bool takes_over) {
    const fs::path id_file = state / "owner";
    const bool has_id = fs::exists(id_file);
    id_ = has_id ? read_line_file(id_file) : io::random_id(32);
    const io::Content id(id_);
    const std::string owner_path = target_.directory + "_sluice/owner";

    co_await target_.writer->prepare(target_.directory);
    const auto owner = co_await target_.store->stat(owner_path);
    if (owner) {
      const bool is_ours = co_await io::holds(*target_.store, *owner, id);
      if (is_ours) co_return;
    }
    if (owner ? !takes_over : !has_id) {
      Survey survey;
      co_await walk(survey);
      if (survey.highest_part > 0) throw not_ours(state);
    }
    if (!has_id) {
      io::create_directories_durably(fs::absolute(state));
      write_line_file(id_file, id_);
      io::sync_directory(state);
    }
    const bool is_written = co_await upload(owner_path, id, owner.has_value());
    if (!is_written) throw io::UsageError(fmt::format("another run is starting on {}", name()));
  }

  io::UsageError not_ours(const fs::path& state) const {
    return io::UsageError{fmt::format(
        "{} holds parts that were not written with the state directory {}; name the right one with "
        "--state, choose another folder, or delete those parts. --fresh does that if Sluice wrote "
        "them",
        name(), state.native())};
  }

  io::Async<> publish_one(const Move& move) {
    const io::File staged(move.staged, O_RDONLY);
    const io::Content content(staged);
    const bool is_written = co_await upload(target_.directory + move.name, content, false);
    if (!is_written) {
      throw io::StoreError(
          io::Failure::whole_run,
          fmt::format("{} is there already, with other content, and was left alone; move it away "
                      "and run again",
                      move.name));
    }
    // At once, since a reader may take the part away, and recovery would then send it again.
    fs::remove(move.staged);
  }

  io::Async<bool> upload(const std::string& path, io::Content content, bool replaces) {
    // The same after a crash, so that what was left there is used up.
    const std::string scratch =
        fmt::format("{}_sluice/upload-{}", target_.directory, fingerprint({id_, path}).hex());
    return io::upload(loop_, target_, {path, scratch, replaces}, content,
                      access_.http.max_connections);
  }

  io::Async<> walk(Survey& survey) {
    survey.directories.push_back(target_.directory);
    for (std::size_t done = 0; done < survey.directories.size();) {
      const std::size_t first = std::exchange(done, survey.directories.size());
      co_await io::for_each_index(
          loop_, done - first, (access_.http.max_connections + 3) / 4,
          [&](std::size_t index) { return visit(survey.directories[first + index], survey); });
    }
  }

  io::Async<> visit(std::string directory, Survey& survey) {
    io::ListPage page;
    do {
      try {
        page = co_await target_.store->list(directory, page.continuation, listing_entries);
      } catch (const io::StoreError& error) {
        if (error.failure() != io::Failure::missing) throw;
        co_return;
      }
      for (std::string& below : page.directories) {
        if (is_partition_name(std::string_view(below).substr(directory.size()))) {
          survey.directories.push_back(std::move(below));
        }
      }
      std::erase_if(page.files, [](const auto& file) { return part_number(file.path) == 0; });
      for (const io::FileEntry& file : page.files) {
        survey.highest_part = std::max(survey.highest_part, part_number(file.path));
      }
      if (!survey.removes) continue;
      co_await io::for_each_index(
          loop_, page.files.size(), access_.http.max_connections,
          [&](std::size_t index) { return target_.writer->remove(page.files[index]); });
    } while (!page.continuation.empty());
  }

  io::Async<> remove_all() {
    Survey survey;
    survey.removes = true;
    co_await walk(survey);
    // The emptied partitions go too, a level at a time from the deepest.
    const auto depth = [](const std::string& path) { return std::ranges::count(path, '/'); };
    for (std::span<const std::string> left = survey.directories; left.size() > 1;) {
      const std::span<const std::string> level(
          std::ranges::lower_bound(left, depth(left.back()), {}, depth), left.end());
      left = left.first(left.size() - level.size());
      co_await io::for_each_index(
          loop_, level.size(), access_.http.max_connections,
          [&](std::size_t index) { return target_.writer->remove_directory(level[index]); });
    }
  }

  const std::atomic<bool>* stopping_;
  io::Access access_;
  io::EventLoop loop_{1};
  io::Target target_;
  std::string id_;
};

}  // namespace

std::unique_ptr<Folder> open_lake_folder(const RemoteSettings& settings,
                                         const io::Environment& environment) {
  return std::make_unique<LakeFolder>(settings, environment);
}

}  // namespace sluice::engine
