#include "engine/select/selection.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/select/markers.h"
#include "engine/select/walker.h"
#include "parse/file_type.h"

namespace sluice::engine {

class Selection::Walk final : private Walker::Visitor {
 public:
  Walk(io::EventLoop& loop, const Options& options, io::Source opened, Ledger& ledger,
       Manner manner)
      : source(std::move(opened)),
        loop_(loop),
        options_(options),
        ledger_(ledger),
        manner_(manner) {}

  io::Async<> run(Selection::Visitor& visitor, std::size_t memory_bytes) {
    visitor_ = &visitor;
    base = source.path;
    if (!base.empty() && !base.ends_with('/')) {
      std::optional<io::FileEntry> file = co_await look_up_as_file();
      if (file) co_return co_await visit_named_file(std::move(*file));
      base += '/';
    }
    walker.emplace(loop_, store(), memory_bytes, static_cast<Walker::Visitor&>(*this));
    const bool found = co_await walker->walk(base);
    if (!found) report_empty_source();
  }

  io::Source source;
  std::string base;
  bool names_one_file = false;
  std::vector<std::string> own_places;
  std::optional<Walker> walker;

 private:
  io::Store& store() const { return *source.store; }

  // A credential may cover what is below a directory and not the directory's own properties.
  io::Async<std::optional<io::FileEntry>> look_up_as_file() {
    try {
      co_return co_await store().stat(source.path);
    } catch (const io::StoreError& error) {
      if (error.failure() == io::Failure::whole_run) throw;
      refusal_as_file_ = error.what();
    }
    co_return std::nullopt;
  }

  // A file that is named is read even if its name is a marker's.
  io::Async<> visit_named_file(io::FileEntry file) {
    names_one_file = true;
    base.resize(base.rfind('/') + 1);
    ledger_.update([](Summary& summary) { ++summary.files.listed; });
    const bool is_wanted = visitor_->wants(file);
    listed_all();
    if (is_wanted) co_await visitor_->visit(std::move(file));
  }

  void report_empty_source() {
    const std::string name = store().display_name(source.path);
    if (!refusal_as_file_.empty()) {
      ledger_.stop(fmt::format("{}: {}", name, refusal_as_file_));
    } else if (source.path.find('*') != std::string::npos) {
      ledger_.stop(name + " does not exist; wildcards are not expanded, so name the directory");
    } else if (parse::has_data_extension(source.path)) {
      ledger_.stop(name + " does not exist; check the name, whose letter case matters");
    } else {
      ledger_.update([](Summary& summary) { summary.source_is_empty = true; });
    }
  }

  bool is_own(const std::string& path) const {
    return std::ranges::count(own_places, store().identity(path)) > 0;
  }

  void passed_over_links(std::size_t count) override {
    ledger_.update([&](Summary& summary) { summary.links_passed_over += count; });
  }

  bool enters(const std::string& directory) override {
    if ((manner_.passes_over_markers && is_marker_directory(directory)) || is_own(directory))
      return false;
    visitor_->met_directory(directory);
    if (!options_.select.recursive)
      ledger_.update([](Summary& summary) { ++summary.directories.passed_over; });
    return options_.select.recursive;
  }

  bool selects(const io::FileEntry& file) override {
    if (is_own(file.path)) return false;
    const bool is_marker = manner_.passes_over_markers && is_marker_file(file.path);
    ledger_.update([&](Summary& summary) {
      ++summary.files.listed;
      if (is_marker) ++summary.files.markers;
    });
    return !is_marker && visitor_->wants(file);
  }

  io::Async<> visit(io::FileEntry file) override { return visitor_->visit(std::move(file)); }

  void listed_all() override { visitor_->listed_all(); }

  void failed(const std::string& directory, const io::StoreError& error) override {
    if (directory == source.path + '/' && error.failure() != io::Failure::whole_run) {
      const std::string as_file = refusal_as_file_.empty() ? "there is none" : refusal_as_file_;
      ledger_.fail({store().display_name(source.path), std::nullopt,
                    as_file == error.what()
                        ? as_file
                        : fmt::format("as a file: {}; as a directory: {}", as_file, error.what())},
                   true);
      return;
    }
    ledger_.fail_or_stop(store().display_name(directory), error, true);
  }

  io::EventLoop& loop_;
  const Options& options_;
  Ledger& ledger_;
  Manner manner_;
  Selection::Visitor* visitor_ = nullptr;
  std::string refusal_as_file_;
};

Selection::Selection(io::EventLoop& loop, const Options& options, const io::Access& access,
                     const io::Environment& environment, const parse::templates::RunFacts& /*run*/,
                     Ledger& ledger, Manner manner)
    : walk_(std::make_unique<Walk>(loop, options,
                                   io::open_source(loop, options.source, access, environment),
                                   ledger, manner)) {}

Selection::~Selection() = default;

io::Store& Selection::store() const {
  return *walk_->source.store;
}

const std::string& Selection::root() const {
  return walk_->source.path;
}

bool Selection::names_one_file() const {
  return walk_->names_one_file;
}

std::string_view Selection::relative(std::string_view path) const {
  return path.substr(walk_->base.size());
}

bool Selection::is_narrowed() const {
  return false;
}

void Selection::leave_out(std::string identity) {
  walk_->own_places.push_back(std::move(identity));
}

io::Async<> Selection::walk(Visitor& visitor, std::size_t memory_bytes) {
  return walk_->run(visitor, memory_bytes);
}

void Selection::cancel() {
  store().cancel();
  if (walk_->walker) walk_->walker->cancel();
}

}  // namespace sluice::engine
