#include "parse/xml/path.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

namespace sluice::parse::xml {
namespace {

class PathParser {
 public:
  PathParser(std::string_view option, std::string_view path)
      : option_(option), path_(path), rest_(trimmed(path)) {}

  void append_to(Steps& steps, Roles role) {
    // With no slash before it, the path to a record may start anywhere.
    bool at_any_depth = take("//") || (!take("/") && role == role::record);
    while (true) {
      Step& step = steps.emplace_back();
      step.role = role;
      step.at_any_depth = at_any_depth;
      step.is_attribute = (role == role::included || role == role::excluded) && take("@");
      step.name = read_name();
      while (!step.is_attribute && take("[")) {
        do {
          step.predicates.push_back(read_predicate());
        } while (take("and"));
        if (!take("]")) fail("]");
      }
      at_any_depth = take("//");
      if (step.is_attribute && at_any_depth) fail("nothing after an attribute");
      if (!at_any_depth && (step.is_attribute || !take("/") || rest_.empty())) break;
    }
    if (!rest_.empty()) fail(steps.back().is_attribute ? "nothing after an attribute" : "/");
    steps.back().is_last = true;
  }

 private:
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_ = trimmed(rest_.substr(text.size()));
    return true;
  }

  std::string read_name() {
    if (take("*")) return "*";
    const std::string name(rest_.begin(), std::ranges::find_if(rest_, [](char byte) {
                             return (byte & 0x80) == 0 && ascii_in_name(byte) == InName::never;
                           }));
    if (name.empty() || ascii_in_name(name.front()) == InName::not_first ||
        name.find("::") != std::string::npos) {
      fail("a name");
    }
    take(name);
    return name;
  }

  Predicate read_predicate() {
    if (!take("@")) fail("@ and the name of an attribute");
    Predicate predicate{read_name(), std::nullopt, !take("!=")};
    if (predicate.wants_equal && !take("=")) return predicate;
    const bool is_quoted = rest_.starts_with('"') || rest_.starts_with('\'');
    // A shell removes quotes that are not themselves quoted.
    const std::size_t end = is_quoted ? rest_.find(rest_.front(), 1) : rest_.find_first_of("] ");
    if (end == std::string_view::npos || end == 0) fail("a value in quotes, and ]");
    predicate.value = is_quoted ? rest_.substr(1, end - 1) : rest_.substr(0, end);
    take(rest_.substr(0, is_quoted ? end + 1 : end));
    return predicate;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw std::invalid_argument(fmt::format(
        "{} '{}': expected {} at {}; write a path such as {}", option_, path_, expected,
        rest_.empty() ? "the end" : fmt::format("'{}'", rest_),
        option_ == "--resource-path" ? "/orders/order, //order or //order[@status='open']"
                                     : "lines/line or //line"));
  }

  std::string_view option_;
  std::string_view path_;
  std::string_view rest_;
};

// A name without a prefix stands for that name under any prefix.
bool matches(std::string_view pattern, std::string_view name) {
  return pattern == name || pattern == "*" || pattern == local_name(name);
}

bool holds(const Predicate& predicate, const Tag& tag) {
  return std::ranges::any_of(tag.attributes, [&](const Attribute& attribute) {
    return matches(predicate.attribute, attribute.name) &&
           (!predicate.value ||
            (decoded(attribute.value) == *predicate.value) == predicate.wants_equal);
  });
}

bool matches(const Step& step, const Tag& tag) {
  return !step.is_attribute && matches(step.name, tag.name) &&
         std::ranges::all_of(step.predicates,
                             [&](const Predicate& predicate) { return holds(predicate, tag); });
}

}  // namespace

Steps record_steps(const Options& options) {
  Steps steps;
  const std::string_view path = options.resource_path;
  PathParser("--resource-path", path.empty() ? "/*/*" : path).append_to(steps, role::record);
  return steps;
}

Steps node_steps(const Options& options) {
  Steps steps;
  const auto add = [&](std::string_view option, const auto& paths, Roles role) {
    for (const std::string& path : paths) {
      // Taken for a path from the root it would match nothing, and leave in what was to go.
      if (path.starts_with('/') && !path.starts_with("//")) {
        throw std::invalid_argument(fmt::format(
            "{} {}: this path starts below the record, as in lines/line or //line", option, path));
      }
      PathParser(option, path).append_to(steps, role);
    }
  };
  add("--xml-list", options.lists, role::list);
  add("--xml-include", options.include, role::included);
  add("--xml-exclude", options.exclude, role::excluded);
  return steps;
}

void check(const Options& options) {
  record_steps(options);
  node_steps(options);
}

PathMatcher::PathMatcher(const Steps& steps) : steps_(steps) {
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    if (index == 0 || steps[index - 1].is_last) awaited_.push_back(index);
  }
}

PathMatcher::Match PathMatcher::enter(const Tag& tag) {
  const std::size_t begin = starts_.back();
  const std::size_t end = awaited_.size();
  starts_.push_back(end);
  Match match;
  const auto await = [&](std::uint32_t index) {
    if (awaited_.size() == end || awaited_.back() != index) awaited_.push_back(index);
    match.pending |= steps_[index].role;
  };
  for (std::size_t position = begin; position < end; ++position) {
    const std::uint32_t index = awaited_[position];
    const Step& step = steps_[index];
    if (step.at_any_depth) await(index);
    if (!matches(step, tag)) continue;
    if (step.is_last) {
      match.reached |= step.role;
    } else {
      await(index + 1);
    }
  }
  return match;
}

void PathMatcher::leave() {
  awaited_.resize(starts_.back());
  starts_.pop_back();
}

Roles PathMatcher::match_attribute(std::string_view name) const {
  Roles roles = 0;
  for (const std::uint32_t index : std::span(awaited_).subspan(starts_.back())) {
    const Step& step = steps_[index];
    if (step.is_attribute && matches(step.name, name)) roles |= step.role;
  }
  return roles;
}

}  // namespace sluice::parse::xml
