#include "engine/browse/listing.h"

#include <sys/stat.h>

#include <algorithm>

#include <boost/asio/post.hpp>

#include "engine/select/selection.h"
#include "engine/select/times.h"
#include "engine/templating.h"
#include "io/azure/container_list.h"
#include "parse/json_text.h"

namespace sluice::engine {
namespace {

// An entry with its path and ETag, and room for its vector to grow.
constexpr std::size_t bytes_per_sorted_entry = 512;
// The shares of --memory for the pages that are listed ahead, and for one directory on the way
// down.
constexpr std::size_t share_ahead = 2;
constexpr std::size_t share_sorted = 4;

// A listing has no transfers to learn the best number of connections from, and its pages are
// small, so it uses them all from the start.
io::Access access_for(const Options& options) {
  io::Access access = options.access;
  access.http.max_connections = options.connections.value_or(
      std::min(access.http.max_connections, options.memory_bytes >> 21));
  access.http.adaptive = false;
  return access;
}

std::string_view without_slash(std::string_view directory) {
  return directory.substr(0, directory.size() - 1);
}

// Runs `task`, and keeps the reason if it does not get to its end.
io::Async<> attempt(io::Async<> task, Ledger& ledger, std::function<void()> close) {
  try {
    co_await std::move(task);
  } catch (const std::exception& error) {
    // After a stop this is Cancelled, and the first reason stands.
    ledger.stop(error.what());
  }
  close();
}

class PathLister final : private Selection::Visitor {
 public:
  PathLister(io::EventLoop& loop, const Options& options, const io::Environment& environment,
             Ledger& ledger, ListingReader& reader, Listing& listing)
      : loop_(loop),
        memory_bytes_(options.memory_bytes),
        reader_(reader),
        listing_(listing),
        selection_(loop, options, access_for(options), environment, facts_of_run(options), ledger,
                   {.in_order = true,
                    .max_sorted_entries = memory_bytes_ / share_sorted / bytes_per_sorted_entry,
                    .visits_directories = true}) {}

  io::Async<> run() { return selection_.walk(*this, memory_bytes_ / share_ahead); }
  void cancel() { selection_.cancel(); }

 private:
  io::Async<> visit(io::FileEntry file) override {
    ++listing_.files;
    listing_.bytes += file.size;
    show(PathType::file, selection_.relative(file.path), file);
    co_return;
  }

  void visit_directory(const io::FileEntry& directory) override {
    ++listing_.directories;
    io::FileEntry dated = directory;
    if (struct stat status{};
        !selection_.store().is_lake() && ::stat(dated.path.c_str(), &status) == 0)
      dated.modified = status.st_mtim.tv_sec;
    show(PathType::directory, without_slash(selection_.relative(dated.path)), dated);
  }

  void show(PathType type, std::string_view path, const io::FileEntry& entry) {
    reader_.take(type, path, entry);
    if (std::exchange(is_pause_due_, true)) return;
    boost::asio::post(loop_, [this] {
      is_pause_due_ = false;
      reader_.pause();
    });
  }

  io::EventLoop& loop_;
  std::size_t memory_bytes_;
  ListingReader& reader_;
  Listing& listing_;
  Selection selection_;
  bool is_pause_due_ = false;
};

io::Async<> list_containers(io::azure::ContainerList& containers, ListingReader& reader,
                            Listing& listing) {
  std::string continuation;
  do {
    std::optional<io::ListPage> page = co_await containers.page(continuation);
    listing.is_forbidden = !page;
    if (!page) break;
    listing.directories += page->directory_records.size();
    for (const io::FileEntry& entry : page->directory_records)
      reader.take(PathType::container, without_slash(entry.path), entry);
    continuation = std::move(page->continuation);
  } while (!continuation.empty());
}

}  // namespace

void append_json(std::string& out, PathType type, std::string_view path,
                 const io::FileEntry& entry) {
  const bool is_file = type == PathType::file;
  out += R"({"path":)";
  parse::append_json_string(out, path);
  fmt::format_to(std::back_inserter(out), R"(,"type":"{}","size":{},"modified":{},"etag":{}}})",
                 name_of(type), is_file ? std::to_string(entry.size) : "null",
                 entry.modified ? '"' + utc_text(*entry.modified) + '"' : "null",
                 is_file ? parse::json_string(entry.etag) : "null");
}

Listing list(const Options& options, const io::Environment& environment, ListingReader& reader) {
  check_options(options);
  io::EventLoop loop{1};
  Ledger ledger(std::nullopt, [&](const Problem& problem) { reader.report(problem); });
  Listing listing;
  listing.is_of_containers = io::azure::names_an_account(options.source);
  if (listing.is_of_containers) {
    if (options.select != Selectors{})
      throw io::UsageError(
          "-r and the selectors need a container, as in sluice ls az://CONTAINER/ -r");
    io::azure::ContainerList containers(loop, options.source, options.access, environment);
    io::spawn(loop, attempt(list_containers(containers, reader, listing), ledger,
                            [&] { containers.cancel(); }));
    loop.run();
  } else {
    PathLister lister(loop, options, environment, ledger, reader, listing);
    ledger.on_stop([&] { boost::asio::post(loop, [&] { lister.cancel(); }); });
    io::spawn(loop, attempt(lister.run(), ledger, [&] { lister.cancel(); }));
    loop.run();
    ledger.on_stop(nullptr);
  }
  listing.summary = ledger.summary();
  return listing;
}

}  // namespace sluice::engine
