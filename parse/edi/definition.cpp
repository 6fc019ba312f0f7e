// Reads a definition file.
#include "parse/edi/definition.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "parse/json_text.h"

namespace sluice::parse::edi {
namespace {

using YAML::Node;

// Loops can use each other and YAML has aliases, so a short file could describe a vast tree.
constexpr std::size_t max_depth = 16;
constexpr std::size_t max_names = 50'000;

constexpr std::string_view others_name = "other_segments";
constexpr std::string_view children_name = "children";

Key key_of(std::string_view name) {
  std::string text;
  append_json_string(text, name);
  return Key(text + ':');
}

// A list of any length.
Entry list_named(std::string_view name) {
  Entry entry;
  entry.name = name;
  entry.key = key_of(name);
  entry.max = Entry::none;
  return entry;
}

// The value under `name`, if `map` is a map that has one.
std::optional<Node> member(const std::optional<Node>& map, const std::string& name) {
  if (!map || !map->IsMap()) return std::nullopt;
  const Node found = (*map)[name];
  return found.IsDefined() ? std::optional(found) : std::nullopt;
}

class Compiler {
 public:
  explicit Compiler(std::string_view text) : file_(YAML::Load(std::string(text))) {}

  std::shared_ptr<const Definition> compile() {
    check_keys(file_, "a definition", {"standard", "type", "message", "loops", "segments"});
    const Node standard = required(file_, "standard");
    for (const Standard* const known : {&x12, &edifact}) {
      if (boost::iequals(text_in(standard), known->name)) result_->standard = known;
    }
    if (result_->standard == nullptr) fail(standard, "the standard must be x12 or edifact");
    result_->type = text_in(required(file_, "type"));
    result_->others = list_named(others_name);
    shared_ = YAML::Load(std::string(shared_descriptions(*result_->standard)));

    if (const auto loops = member(file_, "loops")) check_keys(*loops, "loops");
    if (const auto segments = member(file_, "segments")) {
      check_keys(*segments, "segments");
      for (const auto& segment : *segments) describe(tag_in(segment.first), segment.second);
    }
    read_message(required(file_, "message"));
    return std::move(result_);
  }

 private:
  using Names = std::set<std::string, std::less<>>;

  [[noreturn]] void fail(const Node& at, std::string_view cause) const {
    // A fault that shows in a shared loop was caused by the line that uses it.
    const int line = shared_user_.value_or(at.Mark()).line;
    throw std::invalid_argument(fmt::format("line {}: {}", std::max(line, 0) + 1, cause));
  }

  // Any keys are allowed if none are listed.
  void check_keys(const Node& map, std::string_view what,
                  std::initializer_list<std::string_view> allowed = {}) const {
    if (!map.IsMap()) fail(map, fmt::format("{} must be a map of names to values", what));
    Names seen;
    for (const auto& pair : map) {
      const std::string key = text_in(pair.first);
      if (allowed.size() != 0 && std::ranges::count(allowed, key) == 0) {
        fail(pair.first, fmt::format("{} has no key {}; its keys are {}", what, shown(key),
                                     fmt::join(allowed, ", ")));
      }
      if (!seen.insert(key).second) fail(pair.first, fmt::format("{} is given twice", shown(key)));
      if (pair.second.IsNull()) fail(pair.first, fmt::format("{} has no value", shown(key)));
    }
  }

  Node required(const Node& map, const std::string& name) const {
    const auto found = member(map, name);
    if (!found) fail(map, fmt::format("the key {} is missing", shown(name)));
    return *found;
  }

  std::string text_in(const Node& node) const {
    if (!node.IsScalar() || node.Scalar().empty()) fail(node, "a word is expected here");
    if (!is_utf8(node.Scalar())) fail(node, "the text is not UTF-8");
    return node.Scalar();
  }

  Tag tag_in(const Node& node) const {
    const std::string text = text_in(node);
    if (text.size() < 2 || text.size() > 3 ||
        text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") != std::string::npos) {
      fail(node,
           fmt::format("{} is not a tag, which has two or three capitals or digits", shown(text)));
    }
    return tag_of(text);
  }

  // Takes a name for a member of the object that already has `names`.
  Key claim(const Node& at, const std::string& name, Names& names) {
    if (name == others_name || name == nesting_name || name.starts_with(unnamed_prefix)) {
      fail(at, fmt::format("the name {} is kept for what a definition leaves out; choose another",
                           shown(name)));
    }
    if (!names.insert(name).second) {
      fail(at, fmt::format("the name {} is used twice in one object; choose another", shown(name)));
    }
    if (++name_count_ > max_names) fail(at, fmt::format("there are over {} names", max_names));
    return key_of(name);
  }

  Key claim(const Node& name, Names& names) {
    return name.IsNull() ? Key() : claim(name, text_in(name), names);
  }

  std::vector<Key> components_in(const Node& list, Names& names) {
    if (!list.IsSequence() || list.size() == 0) fail(list, "a list of component names is expected");
    std::vector<Key> keys;
    for (const Node& name : list) keys.push_back(claim(name, names));
    return keys;
  }

  void describe(Tag tag, const Node& elements) {
    if (!elements.IsSequence()) fail(elements, "a list of element names is expected");
    Names& names = element_names_[tag];
    SegmentKeys& keys = result_->segments[tag];
    for (const Node& element : elements) {
      if (element.IsSequence()) {
        keys.push_back({{}, components_in(element, names)});
      } else if (element.IsMap() && element.size() == 1) {
        Names inner;
        const auto pair = *element.begin();
        keys.push_back(
            {claim(pair.first, text_in(pair.first), names), components_in(pair.second, inner)});
      } else {
        keys.push_back({claim(element, names), {}});
      }
    }
  }

  void set_segment(Entry& entry, Tag tag, const Node& at) {
    if (!result_->segments.contains(tag)) {
      const auto shared = member(member(shared_, "segments"), text_of(tag));
      if (!shared) {
        fail(at, fmt::format("the segment {0} is not described; list the names of its elements "
                             "under segments, as in {0}: [qualifier, value]",
                             text_of(tag)));
      }
      describe(tag, *shared);
    }
    entry.tag = tag;
    entry.elements = &result_->segments[tag];
  }

  Entry read_entry(const Node& name, const Node& value, Names& names, std::size_t depth) {
    Entry entry;
    entry.name = text_in(name);
    entry.key = claim(name, names);
    if (value.IsScalar()) {
      set_segment(entry, tag_in(value), value);
      return entry;
    }
    check_keys(value, shown(entry.name), {"segment", "required", "max", "loop", "hierarchy"});
    const Node segment = required(value, "segment");
    set_segment(entry, tag_in(segment), segment);
    if (const auto flag = member(value, "required");
        flag && !YAML::convert<bool>::decode(*flag, entry.is_required)) {
      fail(*flag, "required must be true or false");
    }
    if (const auto max = member(value, "max")) {
      const auto count = text_in(*max) == "many" ? Entry::none : number_in(text_in(*max));
      if (!count || count == 0U) fail(*max, "max must be a number from 1 up, or many");
      entry.max = static_cast<std::uint32_t>(std::min<std::uint64_t>(*count, Entry::none));
    }
    Names inner = element_names_[entry.tag];
    if (const auto hierarchy = member(value, "hierarchy")) {
      if (depth > 0 || entry.max == 1 || !hierarchy_name_.empty()) {
        fail(*hierarchy, "a hierarchy must repeat, be directly in the message and be its only one");
      }
      read_hierarchy(*hierarchy, entry, inner);
    }
    if (const auto loop = member(value, "loop")) read_members(*loop, entry, inner, depth + 1);
    index_members(entry);
    return entry;
  }

  void read_hierarchy(const Node& node, const Entry& loop, Names& names) {
    check_keys(node, "a hierarchy", {"id", "parent"});
    const auto element_named = [&](const Node& name) {
      const Key key = key_of(text_in(name));
      const auto found = std::ranges::find_if(*loop.elements, [&](const ElementKeys& element) {
        return element.key.view() == key.view();
      });
      if (found == loop.elements->end()) {
        fail(name, fmt::format("{} has no element {}", text_of(loop.tag), shown(name.Scalar())));
      }
      return static_cast<std::size_t>(found - loop.elements->begin()) + 1;
    };
    Hierarchy& hierarchy = result_->hierarchy;
    hierarchy.id_element = element_named(required(node, "id"));
    hierarchy.parent_element = element_named(required(node, "parent"));
    claim(node, std::string(children_name), names);
    hierarchy.children = list_named(children_name);
    hierarchy.children.elements = loop.elements;
    hierarchy_name_ = loop.name;
  }

  // `node` holds the members, or the name of a loop that does.
  void read_members(const Node& node, Entry& loop, Names& names, std::size_t depth) {
    if (depth > max_depth) fail(node, fmt::format("loops are nested over {} deep", max_depth));
    const std::optional<YAML::Mark> user = shared_user_;
    std::optional<Node> members =
        node.IsScalar() ? member(member(file_, "loops"), node.Scalar()) : node;
    if (!members) {
      const auto shared = member(member(shared_, "loops"), node.Scalar());
      if (!shared) fail(node, fmt::format("there is no {} under loops", shown(node.Scalar())));
      members.emplace(*shared);
      if (!user) shared_user_ = node.Mark();
    }
    check_keys(*members, depth == 0 ? "the message" : "a loop");
    for (const auto& pair : *members) {
      loop.members.push_back(read_entry(pair.first, pair.second, names, depth));
    }
    shared_user_ = user;
  }

  void read_message(const Node& members) {
    Entry& message = result_->message;
    Names names;
    read_members(members, message, names, 0);
    const auto supply = [&](Tag tag, const std::string& name, std::size_t place) {
      if (std::ranges::count(message.members, tag, &Entry::tag) != 0) return;
      Entry entry;
      entry.name = name;
      entry.key = claim(members, name, names);
      set_segment(entry, tag, members);
      message.members.insert(message.members.begin() + std::ptrdiff_t(place), std::move(entry));
    };
    supply(result_->standard->message.header, "header", 0);
    supply(result_->standard->message.trailer, "trailer", message.members.size());
    index_members(message);
    for (const Entry& entry : message.members) {
      if (entry.name == hierarchy_name_) result_->hierarchy.loop = &entry;
    }
  }

  static void index_members(Entry& loop) {
    for (auto index = static_cast<std::uint32_t>(loop.members.size()); index-- > 0;) {
      Entry& entry = loop.members[index];
      const auto [first, is_new] = loop.first_with_tag.try_emplace(entry.tag, index);
      if (!is_new) entry.next_with_tag = std::exchange(first->second, index);
      loop.required_members += entry.is_required ? 1 : 0;
      loop.has_loops = loop.has_loops || !entry.members.empty();
    }
  }

  Node file_;
  std::optional<Node> shared_;
  std::optional<YAML::Mark> shared_user_;
  std::shared_ptr<Definition> result_ = std::make_shared<Definition>();
  std::map<Tag, Names> element_names_;
  std::string hierarchy_name_;
  std::size_t name_count_ = 0;
};

}  // namespace

std::shared_ptr<const Definition> parse_definition(std::string_view text) {
  try {
    return Compiler(text).compile();
  } catch (const YAML::Exception& error) {
    throw std::invalid_argument(fmt::format("line {}: this is not valid YAML: {}",
                                            std::max(error.mark.line, 0) + 1, error.msg));
  }
}

}  // namespace sluice::parse::edi
