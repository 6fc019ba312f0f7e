#pragma once

#include <memory>

#include "engine/ledger.h"
#include "engine/options.h"
#include "engine/select/changed_paths.h"
#include "engine/select/spent_pages.h"
#include "io/store.h"
#include "parse/template/template.h"

namespace sluice::engine {

struct OpenSource;

// The files that a command's SOURCE and selectors name. It counts in the ledger every file that it
// lists and each that it leaves out, and reports there what it cannot list.
class Selection {
 public:
  struct Manner {
    bool passes_over_markers = false;
    bool in_order = false;     // One visit at a time, in the order of the paths.
    bool comes_again = false;  // So what is not there, or is there no longer, is no fault.
    // Files changed this recently are left for a later run, unless --settle says otherwise.
    std::chrono::milliseconds usual_settle{};
    // The rest apply only in order. A directory of more entries than this is not held whole, and
    // so is in order only within each batch of them.
    std::size_t max_sorted_entries = SIZE_MAX;
    bool visits_directories = false;
  };

  class Visitor {
   public:
    virtual ~Visitor() = default;

    // Asked of each selected file as soon as it is listed, which may be long before its visit.
    virtual bool wants(const io::FileEntry& /*file*/) { return true; }
    // The listing waits for visits, and so stays within its memory.
    virtual io::Async<> visit(io::FileEntry file) = 0;
    // Of a listed path that is not there: whether an earlier run has delivered and deleted it.
    virtual io::Async<bool> has_taken(std::string /*path*/) { co_return false; }
    // A directory below the base, whether or not it is entered.
    virtual void met_directory(const std::string& /*directory*/) {}
    // One that the source names, just before what is in it. Its time may be unknown.
    virtual void visit_directory(const io::FileEntry& /*directory*/) {}
    virtual void listed_all() {}

    // For a selection that comes again. The paths of directories end in a slash.
    virtual void left_unsettled(const io::FileEntry& /*file*/) {}
    virtual void failed_to_see(const std::string& /*path*/) {}
    // It rises whenever a file is passed over that a later walk might take as it is.
    virtual std::uint64_t files_put_off() const { return 0; }
    virtual bool postpones(const std::string& /*directory*/) { return false; }
  };

  // Checks the selectors and opens the source, without the network. Throws UsageError.
  Selection(io::EventLoop& loop, const Options& options, const io::Access& access,
            const io::Environment& environment, const parse::templates::RunFacts& run,
            Ledger& ledger, Manner manner);
  // The same, of a source that is open already.
  Selection(io::EventLoop& loop, const Options& options, OpenSource source,
            const parse::templates::RunFacts& run, Ledger& ledger, Manner manner);
  ~Selection();

  io::Store& store() const;

  // SOURCE as a path in the store, as far as it is free of wildcards and of a backfill's dates.
  // It ends in a slash if it is known to be a directory. The walk lengthens it if a name with
  // brackets or braces turns out to exist as it is written.
  const std::string& root() const;

  // These two hold from the first call of the visitor. `relative` is a selected path without the
  // base: the directory at `root`, or the one that holds the named file.
  bool names_one_file() const;
  std::string_view relative(std::string_view path) const;

  // Whether any option or wildcard picks among the files below the root. --settle does not.
  bool is_narrowed() const;

  // Something that this run writes, by its identity. A directory's ends in a slash, and has no
  // effect unless it lies below the base.
  void leave_out(std::string identity);

  // Call it once, or once after each `renew`. With `only`, nothing else is looked at. Throws
  // Cancelled, and whatever the visitor does.
  io::Async<> walk(Visitor& visitor, std::size_t memory_bytes, const ChangedPaths* only = nullptr);

  // Selects as a run that starts now would, through the same connections.
  void renew(const parse::templates::RunFacts& run);

  // Also cancels the store.
  void cancel();

 private:
  class Walk;
  std::unique_ptr<Walk> walk_;
  std::vector<std::string> own_places_;
  SpentPages spent_pages_;
};

}  // namespace sluice::engine
