#pragma once

#include <set>

#include "engine/select/file_tests.h"
#include "engine/select/path_rules.h"
#include "engine/select/selection.h"

namespace sluice::engine {

// Decides what becomes of each file and directory that a selection meets, and counts it. It makes
// no request.
class Sieve {
 public:
  using Position = PathRules::Position;

  // Throws UsageError.
  Sieve(const Selectors& selectors, const OpenSource& source, const parse::templates::RunFacts& run,
        Selection::Manner manner, Ledger& ledger);

  // Before anything is sifted. `base` is empty or ends in a slash.
  void start(std::string base, Selection::Visitor& visitor);
  void leave_out(std::string identity);

  const std::string& base() const { return base_; }
  PathRules& rules() { return rules_; }
  Position position_of(std::string_view path) const;  // Of the directory that it is or is in.
  bool narrows() const;

  // Whether the source names anything that was met.
  bool has_found() const { return has_found_; }
  void count_as_found(const Position& directory);

  // Leaves in a page what is to be entered or visited.
  void sift(const std::string& directory, const Position& position, io::ListPage& page);

  bool takes_named_file(const io::FileEntry& file);

  // Whether a path below a directory that is entered is worth looking up. It counts nothing.
  bool might_take(const std::string& path);

  // A file in --files-from is judged by its path before it is looked up, and then by the rest.
  bool takes_listed_path(const std::string& path);
  bool takes_by_facts(const io::FileEntry& file);

  // Counts a file that is no more than a name as listed and failed.
  void count_as_done() { count(&Summary::Files::already_done); }
  void fail(const std::string& path, const io::StoreError& error);

 private:
  bool is_own(std::string_view path) const;
  bool takes_path(const Position& directory, const std::string& path, bool is_marker);
  bool takes_file(const Position& directory, const io::FileEntry& file);
  bool enters(const Position& parent, const std::string& directory);
  bool shows(const Position& parent, const std::string& directory);
  void count(std::uint64_t Summary::Files::* outcome);

  const Selectors& selectors_;
  const OpenSource& source_;
  Selection::Manner manner_;
  Ledger& ledger_;
  FileTests tests_;
  PathRules rules_;
  std::string base_;
  Selection::Visitor* visitor_ = nullptr;
  std::set<std::string, std::less<>> own_places_;
  bool has_found_ = false;
};

}  // namespace sluice::engine
