#include "engine/job_file/document.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <map>
#include <optional>
#include <sstream>
#include <system_error>

#include "parse/json_text.h"
#include "parse/values/text.h"

namespace sluice::engine::job_file {
namespace {

constexpr std::size_t max_bytes = 1 << 20;
constexpr std::size_t max_values = 10'000;
constexpr std::size_t max_depth = 32;

constexpr std::string_view quote_templates = "a value that starts with {{ needs quotes around it";

// yaml-cpp's own tree keeps neither repeated keys nor a bound on what aliases expand to.
class Builder final : public YAML::EventHandler {
 public:
  Builder(std::string file, Findings& findings) : file_(std::move(file)), findings_(findings) {}

  Place place_of(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }

  std::optional<YamlNode> root;

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key{};
  };

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (root) throw Fault(place_of(mark), "a second document starts here; a file holds only one");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(counted({YamlNode::Kind::nothing, place_of(mark)}), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Fault(place_of(mark), "this alias is inside its own anchor");
    add(counted(found->second), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    refuse_tag(mark, tag);
    if (value.find('\0') != std::string::npos)
      throw Fault(place_of(mark), "a value cannot hold a zero byte");
    if (!parse::is_utf8(value))
      throw Fault(place_of(mark), "this is not UTF-8; save the file in that encoding");
    add(counted({YamlNode::Kind::scalar, place_of(mark), value, tag == "?"}), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::list, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(YamlNode::Kind::map, mark, tag, anchor);
  }
  void OnMapEnd() override { close(); }

  void refuse_tag(const YAML::Mark& mark, const std::string& tag) const {
    if (tag.size() > 1 && tag != "tag:yaml.org,2002:str")
      throw Fault(place_of(mark), "a value that starts with ! needs quotes around it");
  }

  void count(const YamlNode& node, std::size_t depth) {
    bytes_ += node.text.size() + node.key.size();
    if (++values_ > max_values || bytes_ > max_bytes)
      throw Fault(node.place, "a file may hold 10,000 values and 1 MiB, with its aliases expanded");
    if (depth > max_depth) throw Fault(node.place, "this is nested more than 32 deep");
    for (const YamlNode& item : node.items) count(item, depth + 1);
  }

  YamlNode counted(YamlNode node) {
    count(node, open_.size());
    return node;
  }

  void open(YamlNode::Kind kind, const YAML::Mark& mark, const std::string& tag,
            YAML::anchor_t anchor) {
    refuse_tag(mark, tag);
    open_.push_back({counted({kind, place_of(mark)}), anchor});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      root = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.is_list()) {
      parent.node.items.push_back(std::move(node));
    } else if (parent.key) {
      add_member(parent.node, *parent.key, std::move(node));
      parent.key.reset();
    } else {
      parent.key = std::move(node);
    }
  }

  void add_member(YamlNode& map, const YamlNode& key, YamlNode value) {
    if (key.is_map()) throw Fault(map.place, quote_templates);
    if (!key.is_scalar()) throw Fault(key.place, "a key must be text; put it in quotes");
    if (key.is_plain && key.text == "<<")
      throw Fault(key.place, "<< merges nothing here; write the keys out");
    if (const YamlNode* const earlier = map.find(key.text)) {
      findings_.faults.emplace_back(
          key.place, fmt::format("{} is given on line {} too; keep one, or make a list", key.text,
                                 earlier->key_place.line));
      return;
    }
    // The mark of an empty value is that of whatever follows it.
    if (value.kind == YamlNode::Kind::nothing) value.place = key.place;
    value.key = key.text;
    value.key_place = key.place;
    map.items.push_back(std::move(value));
  }

  std::string file_;
  Findings& findings_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

// The line itself is never shown, since it may hold a secret.
std::string explain(const YAML::Exception& error, const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  for (int number = 0; number <= error.mark.line; ++number) std::getline(lines, line);
  if (line.starts_with('\t')) return "YAML is indented with spaces, and not with tabs";
  if (line.find(": {{") != std::string::npos || line.find("- {{") != std::string::npos)
    return std::string(quote_templates);
  if (error.msg.find("anchor") != std::string::npos || error.msg.find("alias") != std::string::npos)
    return "a value that starts with * or & needs quotes around it";
  if (error.msg.find("escape") != std::string::npos)
    return "between double quotes a backslash is an escape; double it, or use single quotes";
  if (error.msg.starts_with(YAML::ErrorMsg::INVALID_UNICODE))
    return "a pair of \\u escapes is not read; write the character itself";
  return fmt::format(
      "this is not valid YAML or JSON ({}); check the indentation, and quote a value that holds "
      "': ' or starts with a mark",
      error.msg);
}

// yaml-cpp takes the end of the input for a closing quote if a line break comes before it, and
// would lose every key after the opening one. It does object when a comment comes last.
std::string with_last_comment(const std::string& text) {
  const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  return is_utf16 ? text : text + "\n#";
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &YamlNode::key);
  return is_map() && found != items.end() ? &*found : nullptr;
}

const std::string& YamlNode::scalar(std::string_view what) const {
  if (kind == Kind::nothing) {
    throw Fault(place, fmt::format("{} has no value; give one or leave it out. The word null, and "
                                   "text that starts with #, need quotes",
                                   what));
  }
  if (!is_scalar()) {
    throw Fault(place, fmt::format("{} takes one value, not a {}; text that starts with {} needs "
                                   "quotes",
                                   what, is_list() ? "list" : "map", is_list() ? '[' : '{'));
  }
  return text;
}

bool YamlNode::boolean(std::string_view what) const {
  const auto is = [&](std::string_view word) {
    return parse::values::equals_in_any_case(text, word);
  };
  if (is("true") || is("yes") || is("on")) return true;
  if (is("false") || is("no") || is("off")) return false;
  throw Fault(place, fmt::format("{} takes true or false", what));
}

std::string read_text_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(max_bytes + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (file) throw Fault({path}, "the file is larger than 1 MiB");
  if (!file.eof()) throw Fault({path}, "cannot read it: " + std::generic_category().message(errno));
  text.resize(static_cast<std::size_t>(file.gcount()));
  return text;
}

YamlNode parse_document(const std::string& text, const std::string& file, Findings& findings) {
  Builder builder(file, findings);
  std::istringstream stream(with_last_comment(text));
  try {
    YAML::Parser parser(stream);
    if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      throw Fault({file}, "a quote is opened and never closed");
    throw Fault(builder.place_of(error.mark), explain(error, text));
  }
  if (!builder.root || !builder.root->is_map())
    throw Fault({file, 1, 1}, "the file must hold keys and their values, as in 'key: value'");
  return std::move(*builder.root);
}

}  // namespace sluice::engine::job_file
