#include "tools/lake/listing.h"

#include <algorithm>

#include <fmt/core.h>

#include "tools/lake/crypto.h"
#include "tools/lake/errors.h"
#include "tools/lake/text.h"

namespace sluice::lake {
namespace {

// A token is Base64 of this mark, a page number, ':', the next name and NUL padding. The mark
// and the padding put '+' and '=' in every token, which a client must percent-encode.
constexpr std::string_view token_mark = "\xFB\xEF\xBE";

struct Position {
  std::uint64_t page = 0;  // Keeps a token from repeating after an empty page.
  std::string name;
};

std::string_view token_prefix(Api api) {
  return api == Api::blob ? "2!" : "";
}

std::string to_token(const Position& position, Api api) {
  std::string bytes = fmt::format("{}{}:{}", token_mark, position.page, position.name);
  if (bytes.size() % 3 == 0) bytes += '\0';
  return fmt::format("{}{}", token_prefix(api), to_base64(bytes));
}

Position requested_position(const Call& call) {
  const std::string_view parameter = call.api == Api::blob ? "marker" : "continuation";
  const std::string_view token = call.parameter(parameter);
  if (token.empty()) return {};
  const std::string_view prefix = token_prefix(call.api);
  const auto bytes =
      token.starts_with(prefix) ? from_base64(token.substr(prefix.size())) : std::nullopt;
  if (bytes && bytes->starts_with(token_mark)) {
    const auto [page, name] = split(std::string_view(*bytes).substr(token_mark.size()), ':');
    if (const auto number = parse_number(page)) {
      return {*number, std::string(split(name, '\0').first)};
    }
  }
  throw bad_parameter(parameter, token);
}

// Gathers one page from names offered in order.
class Pager {
 public:
  Pager(const Account& account, const Call& call)
      : api_(call.api), start_(requested_position(call)), limit_(account.settings.page_size) {
    if (const std::string_view text = call.parameter("maxresults"); !text.empty()) {
      const std::uint64_t wanted = parse_number(text).value_or(0);
      if (wanted == 0) throw bad_parameter("maxresults", text);
      limit_ = std::min(limit_, wanted);
    }
    if (call.wants_empty_page) end_before(start_.name);
  }

  std::string_view start() const { return start_.name; }
  bool is_full() const { return !page_.next.empty(); }
  Page take() { return std::move(page_); }

  // `position` is the name that a later page would start from to meet `entry` first.
  void offer(Entry entry, const std::string& position) {
    if (entry.is_prefix && !page_.entries.empty() && page_.entries.back().name == entry.name)
      return;
    if (page_.entries.size() == limit_) {
      end_before(position);
    } else {
      page_.entries.push_back(std::move(entry));
    }
  }

 private:
  void end_before(const std::string& name) { page_.next = to_token({start_.page + 1, name}, api_); }

  Api api_;
  Position start_;
  std::size_t limit_;
  Page page_;
};

// Visits a container depth first. With siblings sorted by name, that is the order of a
// hierarchical account; with the slash that Folder adds, the byte order of a flat one.
struct Walk {
  void visit(const std::string& directory, std::string_view name_prefix, std::string_view start) {
    account.refuse_if_denied(container + directory);
    auto [start_name, start_below] = split(start, '/');
    if (account.settings.flat) start_name = start.substr(0, start_name.size() + 1);

    const auto children = account.folder.children(container + directory);
    auto child =
        std::ranges::lower_bound(*children, std::max(start_name, name_prefix), {}, &Child::name);
    for (; child != children->end() && child->name.starts_with(name_prefix); ++child) {
      if (pager.is_full()) return;
      const std::string name = directory + child->name;
      const std::string_view below = child->name == start_name ? start_below : "";
      if (below.empty()) offer(name, child->is_directory);
      if (child->is_directory && delimiter != "/" && !pager.is_full()) {
        visit(account.settings.flat ? name : name + '/', "", below);
      }
    }
  }

  void offer(const std::string& name, bool is_directory) {
    if (account.settings.flat && is_directory && (delimiter != "/" || !holds_a_file(name))) return;
    const std::string path = container + name;
    const auto properties = account.folder.properties(path);
    if (!properties) return;
    Entry entry{name, *properties, &account.attributes_of(path, *properties)};
    if (is_directory && !account.settings.flat) entry.name += delimiter;
    if (!delimiter.empty()) {
      const auto position = entry.name.find(delimiter, prefix.size());
      entry.is_prefix = position != std::string::npos;
      if (entry.is_prefix) entry.name.resize(position + delimiter.size());
    }
    pager.offer(std::move(entry), name);
  }

  bool holds_a_file(const std::string& directory) {
    const auto children = account.folder.children(container + directory);
    return std::ranges::any_of(*children, [&](const Child& child) {
      return !child.is_directory || holds_a_file(directory + child.name);
    });
  }

  Account& account;
  Pager& pager;
  std::string container;  // Ends in '/'.
  std::string_view prefix;
  std::string_view delimiter;
};

}  // namespace

Page list_containers(Account& account, const Call& call) {
  Pager pager(account, call);
  const auto children = account.folder.children("");
  std::vector<std::string> names;
  for (const Child& child : *children) {
    if (child.is_directory) names.emplace_back(trim_slashes(child.name));
  }
  std::ranges::sort(names);
  for (const std::string& name : names) {
    if (pager.is_full()) break;
    if (name < pager.start() || !name.starts_with(call.parameter("prefix"))) continue;
    if (const auto found = account.folder.properties(name)) pager.offer({name, *found}, name);
  }
  return pager.take();
}

Page list_names(Account& account, const Call& call, std::string_view prefix,
                std::string_view delimiter) {
  Pager pager(account, call);
  const std::string directory(prefix.substr(0, prefix.rfind('/') + 1));
  std::string_view start = pager.start();
  if (!start.empty()) {
    if (!start.starts_with(directory)) throw bad_parameter("marker", call.parameter("marker"));
    start.remove_prefix(directory.size());
  }
  Walk walk{account, pager, call.container + '/', prefix, delimiter};
  walk.visit(directory, prefix.substr(directory.size()), start);
  return pager.take();
}

}  // namespace sluice::lake
