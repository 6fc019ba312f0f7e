#include "engine/select/path_rules.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "io/error.h"

namespace sluice::engine {
namespace {

using Depth = PatternTree::Depth;
using Kind = GlobSegment::Kind;

// An --exclude that repeats the source's own path would match nothing, and so protect nothing.
void refuse_if_not_relative(std::string_view pattern, std::string_view root) {
  bool repeats_root = pattern.find("://") != std::string_view::npos;
  const std::string directory = fmt::format("{}{}", root, root.ends_with('/') ? "" : "/");
  for (std::size_t at = 0; at + 1 < directory.size(); at = directory.find('/', at) + 1)
    repeats_root = repeats_root || (pattern.starts_with(directory.substr(at)) &&
                                    pattern.size() > directory.size() - at);
  if (!repeats_root) return;
  throw std::invalid_argument(
      "it starts with the source's own path, but is matched against what follows that; leave that "
      "part out, or put ./ in front if the source has such a directory in it");
}

void add_patterns(PatternTree& tree, const std::vector<std::string>& patterns, bool excludes,
                  std::string_view root) {
  const GlobSegment any_name = parse_glob("*").front().segments.front();
  for (const std::string& pattern : patterns) {
    try {
      refuse_if_not_relative(pattern, root);
      refuse_doubtful_syntax(pattern);
      for (GlobPath& path : parse_glob(pattern)) {
        std::vector<GlobSegment>& segments = path.segments;
        if (segments.empty()) throw std::invalid_argument("it names nothing below the source");
        const bool is_anchored = segments.size() > 1 || pattern.starts_with('/') ||
                                 pattern.starts_with("./") || (path.is_directory && !excludes);
        // With all that is in a directory excluded, it need not be listed.
        if (excludes && !path.is_directory && segments.back().kind == Kind::wild &&
            segments.back().text == any_name.text)
          segments.back().kind = Kind::any_depth;
        if (!is_anchored) segments.insert(segments.begin(), {Kind::any_depth, {}, {}});
        tree.add(path, excludes || path.is_directory ? Depth::everything : Depth::nothing);
      }
    } catch (const std::invalid_argument& fault) {
      throw io::UsageError(io::redact(
          fmt::format("--{} '{}': {}", excludes ? "exclude" : "include", pattern, fault.what())));
    }
  }
}

// A name that is spelled out stands for its directory's files, as a source without wildcards does.
Depth depth_of(const GlobPath& path, bool is_recursive) {
  if (is_recursive) return Depth::everything;
  const bool ends_wild =
      !path.is_directory && !path.segments.empty() && path.segments.back().kind != Kind::literal;
  return ends_wild ? Depth::nothing : Depth::its_files;
}

}  // namespace

PathRules::PathRules(const Selectors& selectors, const OpenSource& source)
    : looks_up_(!source.is_local()) {
  const GlobPath whole{{}, true};
  if (source.globs.empty()) source_.add(whole, depth_of(whole, selectors.recursive));
  for (const std::string& glob : source.globs) {
    glob_ends_.emplace_back();
    try {
      for (const GlobPath& path : parse_glob(glob))
        glob_ends_.back().push_back(source_.add(path, depth_of(path, selectors.recursive)));
    } catch (const std::invalid_argument& fault) {
      throw io::UsageError(fmt::format("the source's pattern '{}': {}", glob, fault.what()));
    }
  }
  if (selectors.includes.empty()) included_.add(whole, Depth::everything);
  const std::string root = source.store->display_name(source.root);
  add_patterns(included_, selectors.includes, false, root);
  add_patterns(excluded_, selectors.excludes, true, root);
}

PathRules::Position PathRules::at(std::string_view directory) const {
  Position position{source_.start(), included_.start(), excluded_.start()};
  for (std::size_t begin = 0, end = 0; begin < directory.size(); begin = end + 1) {
    end = directory.find('/', begin);
    position = below(position, directory.substr(begin, end - begin));
  }
  return position;
}

PathRules::Position PathRules::below(const Position& parent, std::string_view name) const {
  return {source_.enter(parent.source, name), included_.enter(parent.included, name),
          excluded_.enter(parent.excluded, name), spares_listing(parent)};
}

bool PathRules::admits_file(const Position& directory, std::string_view name) {
  return included_.match(directory.included, name) != PatternTree::Match::none &&
         excluded_.match(directory.excluded, name) == PatternTree::Match::none;
}

bool PathRules::admits_below(const Position& directory) {
  return !directory.included.is_dead() && directory.excluded.taken != Depth::everything;
}

// A local listing costs little, and tells which names are links.
const PatternTree* PathRules::speller(const Position& directory) const {
  if (!looks_up_) return nullptr;
  if (!source_.needs_listing(directory.source)) return &source_;
  const bool is_up_to_includes = directory.source.taken == Depth::everything;
  return is_up_to_includes && !included_.needs_listing(directory.included) ? &included_ : nullptr;
}

std::vector<PatternTree::Candidate> PathRules::candidates(const Position& directory) const {
  const PatternTree* const tree = speller(directory);
  return tree->candidates(tree == &source_ ? directory.source : directory.included);
}

bool PathRules::has_found(std::size_t glob) const {
  return std::ranges::any_of(glob_ends_[glob],
                             [&](PatternTree::NodeId end) { return source_.has_found(end); });
}

}  // namespace sluice::engine
