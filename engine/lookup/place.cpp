#include "engine/lookup/place.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "engine/loop_job.h"
#include "engine/select/glob.h"
#include "engine/select/selection.h"
#include "io/azure/store.h"
#include "io/local/store.h"
#include "parse/file_type.h"
#include "parse/format_error.h"

namespace sluice::engine::lookup {
namespace {

namespace fs = std::filesystem;
using io::Failure;
using io::StoreError;

constexpr std::size_t max_query_connections = 256;
// Most directories that a record names are small, and hundreds are listed at once.
constexpr std::size_t page_bytes = 384 << 10;
constexpr std::size_t max_sorted_entries = 128;

// Looks only at the names from `begin` on, which is much quicker than resolving the whole path.
bool passes_a_link(const std::string& path, std::size_t begin) {
  for (std::size_t end = 0; begin < path.size(); begin = end + 1) {
    end = std::min(path.find('/', begin), path.size());
    if (std::error_code absent; fs::is_symlink(path.substr(0, end), absent)) return true;
  }
  return false;
}

}  // namespace

class PathResolver::Gatherer final : public Selection::Visitor {
 public:
  Gatherer(PathResolver& owner, const Room::Ticket& ticket, Matches& matches)
      : owner_(owner), context_(owner.context), ticket_(ticket), matches_(matches) {}

  io::Async<> visit(io::FileEntry file) override {
    if (context_.ledger.stopping()) throw io::Cancelled();
    owner_.refuse_link_outside(file.path);
    add(std::move(file));
    if (bytes_ < approved_bytes_) co_return;
    approved_bytes_ = bytes_ + page_bytes;
    co_await context_.room.reserve(ticket_, 0, page_bytes, Room::Purpose::to_go_on);
  }

  void visit_directory(const io::FileEntry& directory) override { add(directory); }

 private:
  void add(io::FileEntry entry) {
    bytes_ += sizeof entry + entry.path.size() + entry.etag.size();
    if (bytes_ > context_.max_result_bytes()) throw context_.result_too_large();
    matches_.hold.raise_to(2 * bytes_);
    matches_.entries.push_back(std::move(entry));
  }

  PathResolver& owner_;
  Context& context_;
  const Room::Ticket& ticket_;
  Matches& matches_;
  std::size_t bytes_ = 0;
  std::size_t approved_bytes_ = page_bytes;
};

io::Access access_for_queries(const Context& context) {
  io::Access access = access_within(
      context.options, std::min(context.budget.connections,
                                context.options.connections.value_or(max_query_connections)));
  access.http.adaptive = false;
  return access;
}

PathResolver::PathResolver(Context& run_context, std::string_view option, const std::string& text,
                           Traffic traffic)
    : context(run_context),
      target_(option, text, context.options, context.run),
      fixed_(io::open_source(context.loop, target_.location(),
                             traffic == Traffic::queries
                                 ? access_for_queries(context)
                                 : access_within(context.options, context.budget.connections),
                             context.environment)),
      listings_(context.loop, context.budget.listing_bytes, context.options.lookup.cache_time) {
  selecting_.select.recursive = context.options.select.recursive;
  if (!store().is_lake() && !fs::is_directory(root()))
    throw io::UsageError(fmt::format("{}: there is no folder {}", option, root()));
}

std::optional<std::string> PathResolver::plain_path(const Question& question) const {
  if (first_wildcard(question.glob) != std::string::npos) return std::nullopt;
  std::string path = root() + unescape_glob(question.glob);
  refuse_link_outside(path);
  return path;
}

void PathResolver::refuse_link_outside(const std::string& path) const {
  if (store().is_lake() || !passes_a_link(path, root().size())) return;
  std::error_code error;
  const std::string real = fs::weakly_canonical(path, error);
  if (!error && (real + '/').starts_with(root())) return;
  throw StoreError(
      Failure::this_path,
      error ? fmt::format("{}: {}", path, error.message())
            : fmt::format("{}: a symbolic link leads from there out of {}, the fixed part of the "
                          "template",
                          path, root()));
}

OpenSource PathResolver::share(std::string directory) const {
  OpenSource source;
  source.store = store().is_lake() ? io::azure::make_store(io::azure::container_of(store()))
                                   : io::local::open_source(directory).store;
  source.root = std::move(directory);
  return source;
}

io::Async<PathResolver::Matches> PathResolver::find(const Question& question,
                                                    const Room::Ticket& ticket, Wanted wanted) {
  const std::size_t wild = first_wildcard(question.glob);
  const std::size_t plain =
      wild == std::string::npos ? question.glob.size() : question.glob.rfind('/', wild) + 1;
  const std::string glob = question.glob.substr(plain);
  std::string base = root() + unescape_glob(question.glob.substr(0, plain));
  if (!base.empty() && !base.ends_with('/')) base += '/';
  refuse_link_outside(base);
  if (std::error_code absent; !store().is_lake() && !fs::is_directory(base, absent))
    throw nothing_at(question);

  const Room::Hold page =
      co_await context.room.reserve(ticket, 0, page_bytes / 2, Room::Purpose::to_begin);
  OpenSource source = share(base);
  if (!glob.empty()) source.globs.push_back(glob);
  if (!glob.empty() && target_.shares_listings())
    source.store = co_await listings_.narrow(std::move(source.store), base, glob);
  Ledger ledger(std::nullopt, nullptr);
  const Selection::Manner manner{.passes_over_markers = wanted == Wanted::data_files,
                                 .in_order = true,
                                 .max_sorted_entries = max_sorted_entries,
                                 .visits_directories = wanted == Wanted::files_and_directories};
  Selection selection(context.loop, selecting_, std::move(source), context.run, ledger, manner);
  if (!own_place_.empty()) selection.leave_out(own_place_);
  Matches matches{{}, base.size(), Room::Hold(context.room)};
  Gatherer gatherer(*this, ticket, matches);
  const std::exception_ptr failure = co_await io::failure_of(selection.walk(gatherer, page_bytes));

  const Summary seen = ledger.summary();
  if (!seen.stopped_because.empty())
    throw StoreError(Failure::whole_run, seen.stopped_because, seen.is_outage);
  if (failure) std::rethrow_exception(failure);
  // A credential that may not list is enough to say that there is no a.csv.
  const bool means_file = glob.empty() && !question.glob.ends_with('/') &&
                          !parse::last_extension(question.glob).empty();
  const bool is_surely_missing = means_file && store().is_lake() && seen.files.listed == 0;
  if (!seen.failures.empty() && !is_surely_missing) {
    const Problem& first = seen.failures.front();
    throw StoreError(Failure::this_path, fmt::format("{}: {}", first.path, first.cause));
  }
  if (seen.source_is_empty) throw nothing_at(question);
  if (wanted != Wanted::files_and_directories) {
    context.ledger.update([&](Summary& summary) {
      summary.directories.passed_over += seen.directories.passed_over;
      summary.links_passed_over += seen.links_passed_over;
    });
  }
  if (matches.entries.empty()) throw nothing_at(question);
  std::ranges::sort(matches.entries, {}, &io::FileEntry::path);
  const auto repeated = std::ranges::unique(matches.entries, {}, &io::FileEntry::path);
  matches.entries.erase(repeated.begin(), repeated.end());
  co_return matches;
}

StoreError PathResolver::nothing_at(const Question& question) const {
  return {Failure::missing,
          "there is no file at " + store().display_name(root() + unescape_glob(question.glob))};
}

void PathResolver::blame(std::string_view path, const std::exception_ptr& error) {
  const auto named = [&](Failure failure, const std::exception& fault) {
    return StoreError(failure, fmt::format("{}: {}", store().display_name(path), fault.what()));
  };
  try {
    std::rethrow_exception(error);
  } catch (const parse::FormatError& fault) {
    throw named(Failure::this_path, fault);
  } catch (const StoreError& fault) {
    if (fault.failure() == Failure::whole_run) throw;
    if (fault.failure() == Failure::this_path) throw named(Failure::this_path, fault);
    // It has changed or gone since it was seen, which is a reason to look again.
    listings_.doubt(path);
    throw named(Failure::changed, fault);
  }
}

}  // namespace sluice::engine::lookup
