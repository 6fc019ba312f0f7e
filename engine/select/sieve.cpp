#include "engine/select/sieve.h"

#include "engine/select/markers.h"

namespace sluice::engine {
namespace {

using Match = PatternTree::Match;

std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view directory_name(std::string_view path) {
  return file_name(path.substr(0, path.size() - 1));
}

bool is_unfinished(std::string_view name) {
  return name.starts_with(".sluice-");
}

}  // namespace

Sieve::Sieve(const Selectors& selectors, const OpenSource& source,
             const parse::templates::RunFacts& run, Selection::Manner manner, Ledger& ledger)
    : selectors_(selectors),
      source_(source),
      manner_(manner),
      ledger_(ledger),
      tests_(selectors, run, manner.usual_settle),
      rules_(selectors, source) {}

void Sieve::start(std::string base, Selection::Visitor& visitor) {
  base_ = std::move(base);
  visitor_ = &visitor;
}

// An identity is the store's own, followed by a path.
void Sieve::leave_out(std::string identity) {
  const std::string store = source_.store->identity({});
  if (identity.starts_with(store)) own_places_.insert(std::move(identity.erase(0, store.size())));
}

Sieve::Position Sieve::position_of(std::string_view path) const {
  path.remove_prefix(base_.size());
  return rules_.at(path.substr(0, path.rfind('/') + 1));
}

bool Sieve::narrows() const {
  return tests_.narrows() || !selectors_.includes.empty() || !selectors_.excludes.empty();
}

void Sieve::count_as_found(const Position& directory) {
  rules_.count_as_found(directory);
  has_found_ = true;
}

// The directories at and above the base do not count: a source may lie within its destination.
bool Sieve::is_own(std::string_view path) const {
  for (std::size_t begin = base_.size(), end = 0; begin < path.size(); begin = end) {
    end = std::min(path.find('/', begin), path.size() - 1) + 1;
    if (is_unfinished(path.substr(begin)) || own_places_.contains(path.substr(0, end))) return true;
  }
  return false;
}

void Sieve::count(std::uint64_t Summary::Files::* outcome) {
  ledger_.update([&](Summary& summary) {
    ++summary.files.listed;
    if (outcome != nullptr) ++(summary.files.*outcome);
  });
}

void Sieve::fail(const std::string& path, const io::StoreError& error) {
  has_found_ = true;
  count(nullptr);
  visitor_->failed_to_see(path);
  ledger_.fail_or_stop(source_.store->display_name(path), error, false);
}

bool Sieve::takes_path(const Position& directory, const std::string& path, bool is_marker) {
  if (is_marker && manner_.passes_over_markers) {
    count(&Summary::Files::markers);
    return false;
  }
  if (rules_.admits_file(directory, file_name(path)) &&
      tests_.matches(std::string_view(path).substr(base_.size())))
    return true;
  count(&Summary::Files::left_out);
  return false;
}

bool Sieve::takes_by_facts(const io::FileEntry& file) {
  using Verdict = FileTests::Verdict;
  Verdict verdict = Verdict::selected;
  try {
    verdict = tests_.judge(file, std::string_view(file.path).substr(base_.size()));
  } catch (const io::StoreError& error) {
    fail(file.path, error);
    return false;
  }
  if (verdict != Verdict::selected) {
    count(verdict == Verdict::left_out ? &Summary::Files::left_out : &Summary::Files::unsettled);
    if (verdict == Verdict::unsettled) visitor_->left_unsettled(file);
    return false;
  }
  count(nullptr);
  return visitor_->wants(file);
}

// A file whose name is spelled out is read even if that is a marker's.
bool Sieve::takes_named_file(const io::FileEntry& file) {
  return !is_unfinished(file_name(file.path)) && takes_path(rules_.at({}), file.path, false) &&
         takes_by_facts(file);
}

bool Sieve::might_take(const std::string& path) {
  const Position directory = position_of(path);
  return !is_own(path) && rules_.source_names(directory, file_name(path)) != Match::none &&
         rules_.admits_file(directory, file_name(path)) &&
         tests_.matches(std::string_view(path).substr(base_.size()));
}

bool Sieve::takes_listed_path(const std::string& path) {
  return !is_own(path) &&
         takes_path(position_of(path), path, is_marker_member(path.substr(base_.size())));
}

bool Sieve::takes_file(const Position& directory, const io::FileEntry& file) {
  if (is_own(file.path)) return false;
  const Match named = rules_.source_names(directory, file_name(file.path));
  if (named == Match::none) return false;
  has_found_ = true;
  const bool is_marker =
      manner_.passes_over_markers && named == Match::wild && is_marker_file(file.path);
  return takes_path(directory, file.path, is_marker) && takes_by_facts(file);
}

bool Sieve::enters(const Position& parent, const std::string& directory) {
  const std::string_view name = directory_name(directory);
  const Position position = rules_.below(parent, name);
  const bool is_named = !position.is_guessed && rules_.source_names(parent, name) == Match::wild;
  has_found_ = has_found_ || is_named;
  if (is_own(directory) || (manner_.passes_over_markers && !position.source.is_spelled_out &&
                            is_marker_directory(directory)))
    return false;
  if (!position.is_guessed) visitor_->met_directory(directory);
  if (!PathRules::admits_below(position)) {
    if (!position.source.is_dead()) count_as_found(position);
    return false;
  }
  if (!position.source.is_dead()) return true;
  if (is_named) ledger_.update([](Summary& summary) { ++summary.directories.passed_over; });
  return false;
}

// Where files are picked by what they are, the directories around them are not of interest.
bool Sieve::shows(const Position& parent, const std::string& directory) {
  const std::string_view name = directory_name(directory);
  if (tests_.narrows() || !selectors_.includes.empty() || is_own(directory) ||
      rules_.source_names(parent, name) != Match::wild)
    return false;
  has_found_ = true;
  return PathRules::admits_below(rules_.below(parent, name));
}

void Sieve::sift(const std::string& directory, const Position& position, io::ListPage& page) {
  // Asked to list a file, the service answers with that file.
  const auto is_outside = [&](const std::string& path) { return !path.starts_with(directory); };
  std::erase_if(page.files, [&](const io::FileEntry& file) { return is_outside(file.path); });
  std::erase_if(page.directories,
                [&](const std::string& path) { return is_outside(path) || path == directory; });

  if (page.links_passed_over > 0) {
    has_found_ = true;
    ledger_.update([&](Summary& summary) { summary.links_passed_over += page.links_passed_over; });
  }
  if (manner_.visits_directories && !rules_.spares_listing(position)) {
    for (const std::string& path : page.directories)
      page.directory_records.push_back({.path = path, .etag = {}});
    std::erase_if(page.directory_records, [&](const io::FileEntry& record) {
      return record.path == directory || !shows(position, record.path);
    });
  } else {
    page.directory_records = {};
  }
  std::erase_if(page.directories, [&](const std::string& path) { return !enters(position, path); });
  std::erase_if(page.files, [&](const io::FileEntry& file) { return !takes_file(position, file); });
}

}  // namespace sluice::engine
