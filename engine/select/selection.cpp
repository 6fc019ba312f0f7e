#include "engine/select/selection.h"

#include <algorithm>
#include <filesystem>

#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include "engine/select/file_list.h"
#include "engine/select/ordered_walker.h"
#include "engine/select/sieve.h"
#include "engine/select/times.h"
#include "parse/file_type.h"

// GCC 12 takes Asio's pooled coroutine frames for a mismatch when it inlines only their release.
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"

namespace sluice::engine {
namespace {

constexpr std::size_t look_ups_at_once = 256;
constexpr std::size_t max_missing_steps_named = 10;
// Of the memory for listing. Most pages take a tenth of this.
constexpr std::size_t bytes_for_each_spent_page = 1024;

// Names that need no listing are looked up in pages too, so that the same budget holds them.
struct Slice {
  Slice(const std::string& continuation, std::size_t max_entries, std::size_t total)
      : first(continuation.empty() ? 0 : std::stoull(continuation)),
        count(std::min(max_entries, total - first)),
        next(first + count < total ? std::to_string(first + count) : "") {}

  std::size_t first;
  std::size_t count;
  std::string next;
};

// The base has no link in it, and one below it could lead anywhere.
bool passes_a_link(const std::string& path) {
  std::error_code missing;
  const std::filesystem::path real = std::filesystem::canonical(path, missing);
  return !missing && real != path;
}

}  // namespace

class Selection::Walk final : private WalkedTree {
 public:
  Walk(io::EventLoop& loop, const Options& options, OpenSource opened,
       const parse::templates::RunFacts& run, Ledger& ledger, Manner manner)
      : source(std::move(opened)),
        sieve(options.select, source, run, manner, ledger),
        loop_(loop),
        options_(options),
        selectors_(options.select),
        ledger_(ledger),
        manner_(manner) {
    if (!selectors_.files_from.empty()) read_file_list();
  }

  std::unique_ptr<Walk> renewed(const parse::templates::RunFacts& run) {
    const parse::templates::RunFacts zoned = in_chosen_zone(run, options_);
    source.renew(options_, zoned);
    return std::make_unique<Walk>(loop_, options_, std::move(source), zoned, ledger_, manner_);
  }

  io::Async<> run(Visitor& visitor, std::size_t memory_bytes, const ChangedPaths* only,
                  SpentPages& spent) {
    visitor_ = &visitor;
    only_ = only;
    // With these two, time alone can select a file.
    if (manner_.comes_again && only == nullptr && !source.is_backfill &&
        selectors_.modified_before.empty()) {
      spent.start_listing();
      spent_ = &spent;
      max_spent_pages_ = memory_bytes / bytes_for_each_spent_page;
    }
    const bool is_root_known = co_await settle_root();
    if (!is_root_known) co_return visitor.listed_all();
    std::string base = source.root;
    if (!base.empty() && !base.ends_with('/')) {
      std::optional<io::FileEntry> file = co_await look_up_root();
      if (file) co_return co_await visit_named_file(std::move(*file));
      base += '/';
    }
    sieve.start(base, visitor);
    WalkedTree& tree = *this;
    if (manner_.in_order) {
      OrderedWalker walker(loop_, {memory_bytes, !source.is_local(), manner_.max_sorted_entries},
                           tree);
      co_await walker.walk(base);
    } else {
      co_await walker_.emplace(loop_, memory_bytes, tree).walk(base);
    }
    if (only != nullptr) co_return;
    if (source.is_backfill) count_steps();
    if (!sieve.has_found() && !file_list) report_empty_source();
  }

  void cancel() {
    is_cancelled_ = true;
    store().cancel();
    if (walker_) walker_->cancel();
  }

  OpenSource source;
  Sieve sieve;
  std::optional<FileList> file_list;
  bool names_one_file = false;

 private:
  using Position = Sieve::Position;

  io::Store& store() const { return *source.store; }

  void check_not_stopped() const {
    if (is_cancelled_ || ledger_.stopping()) throw io::Cancelled();
  }

  void read_file_list() {
    const bool is_open_ended = !source.root.empty() && !source.root.ends_with('/');
    if (!source.globs.empty() || (is_open_ended && source.is_local())) {
      throw io::UsageError(
          "--files-from needs a source that is one directory, without wildcards or --backfill");
    }
    if (is_open_ended) source.root += '/';
    file_list.emplace(selectors_.files_from, store(), source.root);
  }

  // Returns whether it is known what the source means.
  io::Async<bool> settle_root() {
    const std::size_t size = source.root.size();
    try {
      co_await source.prefer_literal_names();
    } catch (const io::StoreError& error) {
      ledger_.fail_or_stop(store().display_name(source.root + source.globs.front()), error, true);
      co_return false;
    }
    if (source.root.size() == size) co_return true;
    refuse_literal_name_if_deleting(options_);
    sieve.rules() = PathRules(selectors_, source);
    co_return true;
  }

  // A credential may cover what is below a directory and not the directory's own properties.
  io::Async<std::optional<io::FileEntry>> look_up_root() {
    try {
      co_return co_await store().stat(source.root);
    } catch (const io::StoreError& error) {
      if (error.failure() == io::Failure::whole_run || (manner_.comes_again && error.is_passing()))
        throw;
      refusal_as_file_ = error.what();
    }
    co_return std::nullopt;
  }

  io::Async<> visit_named_file(io::FileEntry file) {
    names_one_file = true;
    sieve.start(source.root.substr(0, source.root.rfind('/') + 1), *visitor_);
    const bool is_wanted = sieve.takes_named_file(file);
    listed_all();
    if (is_wanted) co_await visit(std::move(file));
  }

  io::Async<io::ListPage> fetch(std::string directory, std::string continuation,
                                std::size_t max_entries) override {
    // A local listing never waits, and what its visits have finished would pile up unreleased.
    if (source.is_local()) co_await boost::asio::post(loop_, boost::asio::use_awaitable);
    check_not_stopped();
    if (file_list) {
      const Slice slice(continuation, max_entries, file_list->size());
      co_return co_await look_up_listed(slice);
    }
    const Position position = sieve.position_of(directory);
    const bool is_spared = sieve.rules().spares_listing(position);
    io::ListPage page;
    std::optional<io::PageDigest> digest;
    if (continuation.empty() && visitor_->postpones(directory)) co_return page;
    try {
      if (only_ != nullptr && !only_->covers(directory)) {
        page = co_await look_up_changed(directory, continuation, max_entries);
      } else if (is_spared) {
        page = co_await look_up_candidates(directory, position, continuation, max_entries);
      } else if (spent_ != nullptr) {
        io::Store::DigestedPage listed =
            co_await store().list_unless_known(directory, continuation, max_entries, *spent_);
        page = std::move(listed.page);
        if (page.directories.empty() && !page.files.empty()) digest = listed.digest;
      } else {
        page = co_await store().list(directory, continuation, max_entries);
      }
    } catch (const io::StoreError& error) {
      // One that a listing showed may have been renamed to where the walk has been.
      const bool may_be_absent =
          manner_.comes_again ||
          (continuation.empty() && (position.is_guessed || directory == sieve.base()));
      if (error.failure() != io::Failure::missing || !may_be_absent)
        fail(directory, position, error);
      co_return page;
    }
    const bool is_shown_to_exist = !page.files.empty() || (!is_spared && !page.directories.empty());
    if (position.is_guessed && continuation.empty() && is_shown_to_exist)
      visitor_->met_directory(directory);
    const std::uint64_t put_off = visitor_->files_put_off();
    sieve.sift(directory, position, page);
    if (digest && page.files.empty() && visitor_->files_put_off() == put_off)
      spent_->add(*digest, page.continuation, max_spent_pages_);
    co_return page;
  }

  // As a listing would show them, except that the directories are only guesses.
  io::Async<io::ListPage> look_up_candidates(const std::string& directory, const Position& position,
                                             const std::string& continuation,
                                             std::size_t max_entries) {
    // The includes chose these names, so what else the source has here stays unknown.
    if (position.source.taken != PatternTree::Depth::nothing) sieve.count_as_found(position);
    const std::vector<PatternTree::Candidate> candidates = sieve.rules().candidates(position);
    const Slice slice(continuation, max_entries, candidates.size());
    io::ListPage page;
    page.continuation = slice.next;
    const std::function<io::Async<>(std::size_t)> look_up = [&](std::size_t index) {
      return look_up_candidate(directory, position, candidates[slice.first + index], page);
    };
    co_await io::for_each_index(loop_, slice.count, look_ups_at_once, look_up);
    co_return page;
  }

  io::Async<> look_up_candidate(const std::string& directory, const Position& position,
                                const PatternTree::Candidate& candidate, io::ListPage& page) {
    const std::string path = directory + std::string(candidate.name);
    std::optional<io::FileEntry> file;
    try {
      if (candidate.may_be_file) file = co_await store().stat(path);
    } catch (const io::StoreError& error) {
      sieve.rules().source_names(position, candidate.name);
      sieve.fail(path, error);
      co_return;
    }
    if (!file || candidate.leads_further) page.directories.push_back(path + '/');
    if (file) page.files.push_back(std::move(*file));
  }

  // As a listing would show them, if nothing else were there.
  io::Async<io::ListPage> look_up_changed(const std::string& directory,
                                          const std::string& continuation,
                                          std::size_t max_entries) {
    io::ListPage page = only_->list(directory, continuation, max_entries);
    const std::vector<io::FileEntry> named = std::exchange(page.files, {});
    const std::function<io::Async<>(std::size_t)> look_up = [&](std::size_t index) {
      return look_up_changed_file(named[index].path, page);
    };
    co_await io::for_each_index(loop_, named.size(), look_ups_at_once, look_up);
    co_return page;
  }

  io::Async<> look_up_changed_file(const std::string& path, io::ListPage& page) {
    if (!sieve.might_take(path)) co_return;
    try {
      std::optional<io::FileEntry> file = co_await store().stat(path);
      if (file) page.files.push_back(std::move(*file));
    } catch (const io::StoreError& error) {
      sieve.fail(path, error);
    }
  }

  io::Async<io::ListPage> look_up_listed(const Slice& slice) {
    io::ListPage page;
    page.continuation = slice.next;
    const std::function<io::Async<>(std::size_t)> look_up = [&](std::size_t index) {
      return look_up_listed_file(source.root + std::string((*file_list)[slice.first + index]),
                                 page);
    };
    co_await io::for_each_index(loop_, slice.count, look_ups_at_once, look_up);
    co_return page;
  }

  io::Async<> look_up_listed_file(std::string path, io::ListPage& page) {
    check_not_stopped();
    if (!sieve.takes_listed_path(path)) co_return;
    std::optional<io::Properties> found;
    try {
      found = co_await store().properties(path);
    } catch (const io::StoreError& error) {
      co_return sieve.fail(path, error);
    }
    const char* fault = nullptr;
    if (!found) {
      const bool is_done = co_await visitor_->has_taken(path);
      if (is_done) co_return sieve.count_as_done();
      fault =
          "--files-from names it, but there is no such file; check the source and the letter case";
    } else if (found->is_directory || found->file.is_stream) {
      fault = "--files-from names it, but it is a directory or a device; list only files";
    } else if (source.is_local() && passes_a_link(path)) {
      fault = "a link leads to it, perhaps out of the source; list the file by its real path";
    }
    if (fault != nullptr) co_return sieve.fail(path, {io::Failure::this_path, fault});
    if (sieve.takes_by_facts(found->file)) page.files.push_back(std::move(found->file));
  }

  io::Async<> visit(io::FileEntry file) override {
    check_not_stopped();
    return visitor_->visit(std::move(file));
  }

  void visit_directory(const io::FileEntry& directory) override {
    check_not_stopped();
    visitor_->visit_directory(directory);
  }

  void listed_all() override { visitor_->listed_all(); }

  void fail(const std::string& directory, const Position& position, const io::StoreError& error) {
    sieve.count_as_found(position);
    // To come again and again to a source that cannot be listed would look like health.
    if (manner_.comes_again && directory == sieve.base()) {
      return ledger_.stop(fmt::format("{}: {}", store().display_name(directory), error.what()),
                          error.is_passing());
    }
    visitor_->failed_to_see(directory);
    if (directory != source.root + '/' || error.failure() == io::Failure::whole_run)
      return ledger_.fail_or_stop(store().display_name(directory), error, true);
    const std::string as_file = refusal_as_file_.empty() ? "there is none" : refusal_as_file_;
    ledger_.fail({store().display_name(source.root), std::nullopt,
                  as_file == error.what()
                      ? as_file
                      : fmt::format("as a file: {}; as a directory: {}", as_file, error.what())},
                 true);
  }

  void count_steps() {
    Summary::Steps steps;
    steps.total = source.globs.size();
    for (std::size_t step = 0; step < source.globs.size(); ++step) {
      if (sieve.rules().has_found(step) || ++steps.missing > max_missing_steps_named) continue;
      steps.first_missing.push_back(
          store().display_name(source.root + unescape_glob(source.globs[step])));
    }
    ledger_.update([&](Summary& summary) { summary.steps = std::move(steps); });
  }

  void report_empty_source() {
    const std::string name = store().display_name(source.root);
    if (!refusal_as_file_.empty()) {
      ledger_.stop(fmt::format("{}: {}", name, refusal_as_file_));
    } else if (!manner_.comes_again && source.globs.empty() &&
               parse::has_data_extension(source.root)) {
      ledger_.stop(name + " does not exist; check the name, whose letter case matters");
    } else {
      ledger_.update([](Summary& summary) { summary.source_is_empty = true; });
    }
  }

  io::EventLoop& loop_;
  const Options& options_;
  const Selectors& selectors_;
  Ledger& ledger_;
  Manner manner_;
  Visitor* visitor_ = nullptr;
  const ChangedPaths* only_ = nullptr;
  SpentPages* spent_ = nullptr;
  std::size_t max_spent_pages_ = 0;
  std::optional<Walker> walker_;
  std::string refusal_as_file_;
  bool is_cancelled_ = false;
};

Selection::Selection(io::EventLoop& loop, const Options& options, const io::Access& access,
                     const io::Environment& environment, const parse::templates::RunFacts& run,
                     Ledger& ledger, Manner manner) {
  const parse::templates::RunFacts zoned = in_chosen_zone(run, options);
  walk_ = std::make_unique<Walk>(loop, options,
                                 open_selected_source(loop, options, access, environment, zoned),
                                 zoned, ledger, manner);
}

Selection::Selection(io::EventLoop& loop, const Options& options, OpenSource source,
                     const parse::templates::RunFacts& run, Ledger& ledger, Manner manner)
    : walk_(std::make_unique<Walk>(loop, options, std::move(source), run, ledger, manner)) {}

Selection::~Selection() = default;

io::Store& Selection::store() const {
  return *walk_->source.store;
}

const std::string& Selection::root() const {
  return walk_->source.root;
}

bool Selection::names_one_file() const {
  return walk_->names_one_file;
}

std::string_view Selection::relative(std::string_view path) const {
  return path.substr(walk_->sieve.base().size());
}

bool Selection::is_narrowed() const {
  return !walk_->source.globs.empty() || walk_->file_list || walk_->sieve.narrows();
}

void Selection::leave_out(std::string identity) {
  walk_->sieve.leave_out(own_places_.emplace_back(std::move(identity)));
}

io::Async<> Selection::walk(Visitor& visitor, std::size_t memory_bytes, const ChangedPaths* only) {
  return walk_->run(visitor, memory_bytes, only, spent_pages_);
}

void Selection::renew(const parse::templates::RunFacts& run) {
  walk_ = walk_->renewed(run);
  for (const std::string& own : own_places_) walk_->sieve.leave_out(own);
}

void Selection::cancel() {
  walk_->cancel();
}

}  // namespace sluice::engine
