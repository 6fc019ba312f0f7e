#include "parse/xml/census.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "parse/xml/reader.h"

namespace sluice::parse::xml {
namespace {

constexpr std::size_t max_paths = 1000;
constexpr std::size_t max_path_bytes = 128 << 10;

}  // namespace

void Census::enter(const Tag& tag) {
  const std::size_t parent = open_.back();
  open_.push_back(unnoted);
  if (parent == unnoted) return;
  const auto known = nodes_[parent].children.find(tag.name);
  if (known != nodes_[parent].children.end()) {
    open_.back() = known->second;
  } else {
    const std::size_t bytes = nodes_[parent].path.size() + 1 + tag.name.size();
    if (nodes_.size() > max_paths || path_bytes_ + bytes > max_path_bytes) return;
    path_bytes_ += bytes;
    open_.back() = nodes_.size();
    nodes_[parent].children.emplace(tag.name, nodes_.size());
    nodes_.push_back({.path = nodes_[parent].path + '/' + std::string(tag.name), .parent = parent});
  }
  ++nodes_[open_.back()].count;
  nodes_[open_.back()].fields += tag.attributes.size();
}

std::vector<std::pair<std::string, std::uint64_t>> Census::ranked() const {
  std::vector<std::uint64_t> fields(nodes_.size());
  for (std::size_t index = nodes_.size() - 1; index > 0; --index) {
    const Node& node = nodes_[index];
    fields[index] += node.fields;
    fields[node.parent] += fields[index] + node.count;
  }
  // Records repeat within their parent, have fields, and hold most of the document.
  const auto likelihood = [&](std::size_t index) {
    const Node& node = nodes_[index];
    const bool repeats = node.parent != 0 && node.count > nodes_[node.parent].count;
    return std::tuple(repeats && fields[index] > 0, repeats, fields[index] + node.count);
  };
  std::vector<std::size_t> order(nodes_.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::stable_sort(order, std::greater(), likelihood);

  std::vector<std::pair<std::string, std::uint64_t>> paths;
  paths.reserve(order.size());
  for (const std::size_t index : order) paths.emplace_back(nodes_[index].path, nodes_[index].count);
  return paths;
}

std::vector<std::pair<std::string, std::uint64_t>> candidate_paths(std::string_view sample) {
  PaddedBuffer text(sample);
  text.append({"\0", 1});
  const std::string_view view = text.view().substr(0, sample.size());
  Tokenizer tokens;
  tokens.reset(view);
  Census census;
  std::size_t depth = 0;
  // Only tags matter here, and whatever is not understood, such as a DOCTYPE, is passed over.
  constexpr std::size_t max_faults = 5000;
  for (std::size_t offset = view.find('<'), faults = 0;
       offset != std::string_view::npos && faults < max_faults; offset = view.find('<', offset)) {
    tokens.seek(view.data() + offset++);
    try {
      const Token token = tokens.peek();
      if (token == Token::start_tag) {
        census.enter(tokens.read_start_tag());
        ++depth;
      } else if (token == Token::characters) {
        tokens.read_characters();
      } else if (token == Token::other) {
        tokens.skip_other();
      }
      const bool closes =
          token == Token::end_tag || (token == Token::start_tag && tokens.at()[-2] == '/');
      if (closes && depth > 0) {
        census.leave();
        --depth;
      }
      offset = std::max(offset, static_cast<std::size_t>(tokens.at() - view.data()));
    } catch (const Malformed& fault) {
      offset = std::max(offset, static_cast<std::size_t>(fault.where - view.data()));
      ++faults;
    }
  }
  return census.ranked();
}

}  // namespace sluice::parse::xml
